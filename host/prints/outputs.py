"""Files that are made from prints. None takes the place of a print, and none is for other users' eyes."""

import io
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from host.errors import BadInput, Conflict, Unconfirmed
from host.prints import images, iso
from host.prints.reading import why_unreadable
from host.private import write_private

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PICTURE_SUFFIXES = (".png", ".svg", ".pdf", ".jpg", ".jpeg")
NOT_ISO_SUFFIXES = (*images.SUFFIXES, *PICTURE_SUFFIXES, ".xyt", ".ansi", ".ansi378", ".rlt", ".csv", ".json")
MAKER = b"Matplotlib"  # which names itself in every kind of picture but JPEG
MAX_PICTURE_BYTES = 20_000_000


def check_target(target: Path, inputs: Iterable[Path]) -> None:
    """Files are compared and not names, since links and a disk that ignores case give a file several."""
    if not target.parent.is_dir():
        raise BadInput(f"{target.parent}: no such folder. Create it first.")
    if not target.exists():
        return
    if not target.is_file():
        raise BadInput(f"{target} is not an ordinary file. Give a file's name.")
    for path in inputs:
        if path.exists() and target.samefile(path):
            raise Conflict(f"Writing {target} would replace the print {path}. Choose another name.")


def check_record(target: Path, source: Path, force: bool) -> None:
    """A minutiae record replaces only an earlier record or an empty file, and only by force."""
    check_target(target, [source])
    if target.suffix.lower() in NOT_ISO_SUFFIXES:
        raise BadInput(f"{target}: only ISO/IEC 19794-2:2005 records are written. End the name with .iso.")
    if not target.exists():
        return
    with target.open("rb") as file:
        if file.read(len(iso.MAGIC)) not in (iso.MAGIC, b""):
            raise Conflict(f"{target} exists, and is no minutiae record. Choose another name, or delete it.")
    if not force:
        raise Unconfirmed(f"{target} exists. Choose another name, or replace it with --force.", "force")


def check_picture(target: Path, inputs: Iterable[Path] = ()) -> None:
    """A picture replaces only an earlier picture, or an empty file."""
    if target.suffix.lower() not in PICTURE_SUFFIXES:
        raise BadInput(f"{target}: end the name with one of {', '.join(PICTURE_SUFFIXES)}.")
    check_target(target, inputs)
    if not target.exists():
        return
    if why_unreadable(target) is None:
        raise Conflict(f"The picture would replace the print {target}. Choose another name.")
    with target.open("rb") as file:
        content = file.read(MAX_PICTURE_BYTES)
    if content and MAKER not in content:
        raise Conflict(f"{target} exists, and is no earlier picture. Choose another name, or delete it.")


def save_picture(figure: "Figure", target: Path) -> None:
    drawn = io.BytesIO()
    kind = target.suffix.lower()[1:]
    if kind in ("jpg", "jpeg"):
        figure.savefig(drawn, format=kind, pil_kwargs={"comment": MAKER})
    else:
        figure.savefig(drawn, format=kind)
    write_private(target, drawn.getvalue())
