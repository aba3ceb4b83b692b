"""Import a spreadsheet, after a preview. The file rides in the form, so the service keeps no copy."""

from base64 import urlsafe_b64decode, urlsafe_b64encode
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from flask import Blueprint, render_template, request, url_for

from host.api import importing
from host.api.importing import IGNORED, Imported, Reading, SheetRefused
from host.errors import BadInput, Conflict
from host.model.dates import ORDERS
from host.model.roles import Role
from host.web.filters import counted
from host.web.pages.delays import narrowed
from host.web.views import Page, attempt, needs, posted, site

blueprint = Blueprint("importing", __name__, url_prefix="/import")

REQUEST_BYTES = 14_000_000  # the largest sheet, in Base64
MEANINGS = {
    "name": "Name",
    "first": "First name",
    "last": "Last name",
    "id": "Member ID",
    "groups": "Groups",
    "doors": "Doors",
    "hours": "Hours",
    "starts": "First day",
    "expires": "Last day",
    "suspended": "Suspended",
    "active": "Active (no suspends)",
    "cards": "Cards that open doors",
    "card": "Number for a panel",
    IGNORED: "Skip this column",
}


@blueprint.route("", methods=["GET", "POST"])
@needs(Role.STAFF, most_bytes=REQUEST_BYTES)
def index() -> Page:
    if request.method == "POST":
        with attempt("file"):
            return _review(*_upload())
    return render_template("import.html")


def _review(name: str, content: bytes) -> Page:
    reading, result, refusal = _reading(), None, None
    if posted("preview"):
        with attempt():
            count = len(_import(name, content, reading, posted("preview")).changes)
            return narrowed(f"Imported {counted(count, 'change')}.", url_for("people.index"))
    with attempt():
        try:
            result = _import(name, content, reading, None)
        except SheetRefused as error:
            refusal = error
            raise BadInput(
                f"The sheet has {counted(len(error.problems), 'problem')}. Nothing was imported."
            ) from None
    return render_template(
        "import_preview.html",
        name=name,
        content=urlsafe_b64encode(content).decode(),
        reading=reading,
        result=result,
        problems=(refusal.listed or refusal.problems) if refusal else [],
        unlisted=len(refusal.problems[len(refusal.listed) or 1 :]) if refusal else 0,
        columns=found.meanings if (found := result or refusal) else {},
        meanings=MEANINGS,
        column_options=_column_options,
    )


def _column_options(heading: str, meaning: str | None) -> list[tuple[str, str]]:
    """The first is how it is read now. Unless that was chosen here, it sends nothing to be remembered."""
    options = {f"{heading}={each}": words for each, words in MEANINGS.items()}
    now = f"{heading}={meaning}"
    return [(now if now in _chosen_columns() else "", options.pop(now, "Choose one")), *options.items()]


def _chosen_columns() -> list[str]:
    return [text for field, text in request.form.items() if field.startswith("column-") and text]


def _import(name: str, content: bytes, reading: Reading, preview: str | None) -> Imported:
    """A dry run, unless it is given one's `preview`."""
    with TemporaryDirectory() as folder:
        path = Path(folder, "sheet")
        path.write_bytes(content)
        try:
            return importing.import_sheet(site(), path, reading, not preview, preview)
        except (BadInput, Conflict) as error:
            error.args = (str(error).replace(str(path), f'"{name}"'),)
            raise


def _upload() -> tuple[str, bytes]:
    file = request.files.get("file")
    with suppress(ValueError):
        if content := file.read() if file else urlsafe_b64decode(posted("content")):
            return ((file and file.filename) or posted("filename"))[:100], content
    raise BadInput("Choose a .csv, .xlsx or .ods file that is not empty.")


def _reading() -> Reading:
    chosen = _chosen_columns()
    return Reading(
        mapped=tuple(text for text in chosen if not text.endswith(f"={IGNORED}")),
        ignored=tuple(text.rpartition("=")[0] for text in chosen if text.endswith(f"={IGNORED}")),
        new=tuple(request.form.getlist("new")),
        renamed=tuple(request.form.getlist("renamed")),
        date_order=posted("date_order") if posted("date_order") in ORDERS else None,
        encoding=posted("encoding") or Reading().encoding,
        sheet=posted("sheet").strip() or None,
        resume=posted("resume") == "yes",
    )
