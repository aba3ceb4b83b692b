"""Find, add, change, suspend, remove and export people. A page names its person by number."""

from flask import Blueprint, render_template, request, url_for

from host.api import directory, disclosure, explaining, groups, people
from host.api.site import door_names
from host.errors import BadInput, NotFound, Unconfirmed
from host.model.access import NO_GROUP, Access, AccessWords, read_groups
from host.model.dates import parse_date
from host.model.grants import Grant, doors_in_words
from host.model.names import tidy_id, tidy_name
from host.model.people import Person, titled
from host.model.roles import Role
from host.model.rows import HEADINGS, as_row
from host.model.zones import today
from host.web.downloads import download, spreadsheet
from host.web.pages.delays import narrowed
from host.web.pages.grants import grant_fields, posted_grant
from host.web.views import Page, about, attempt, confirmation, done, is_confirmed, may, needs, posted, site

blueprint = Blueprint("people", __name__, url_prefix="/people")

ROWS = 50
STATES = {"suspended": "Suspended", "expired": "Past their last day", "unenrolled": "Not yet enrolled"}


@blueprint.get("")
@needs(Role.VIEWER)
def index() -> Page:
    asked = {part: value for part in ("text", "group", "state") if (value := request.args.get(part))}
    skip = max(request.args.get("skip", 0, int), 0)
    found = directory.search(
        site(), asked.get("text", ""), asked.get("group"), asked.get("state"), skip, ROWS, may("people.edit")
    )
    return render_template(
        "people.html",
        found=found,
        asked=asked,
        skip=skip,
        rows=ROWS,
        states=STATES,
        groups=groups.by_name(site()),
        today=today(site().settings.zone),
    )


@blueprint.get("/<int:number>")
@needs(Role.VIEWER)
def show(number: int) -> Page:
    person, explanation = directory.numbered(site(), number), None
    if door := request.args.get("door"):
        with attempt("at"):
            explanation = explaining.explain(site(), person.key, door, request.args.get("at") or None)
    return render_template(
        "person.html",
        person=person,
        explanation=explanation,
        groups=groups.by_name(site()),
        doors=door_names(site()),
        today=today(site().settings.zone),
    )


@blueprint.route("/add", methods=["GET", "POST"])
@needs(Role.STAFF)
def add() -> Page:
    return _form(None)


@blueprint.route("/<int:number>/edit", methods=["GET", "POST"])
@needs(Role.STAFF)
def edit(number: int) -> Page:
    return _form(directory.numbered(site(), number))


@blueprint.route("/<int:number>/suspend", methods=["GET", "POST"])
@needs(Role.STAFF)
def suspend(number: int) -> Page:
    person = directory.numbered(site(), number)
    if not is_confirmed():
        effects = [
            "The doors refuse them until you resume their access. Their fingers, cards and PINs are kept."
        ]
        return confirmation(f"Suspend {person.title}?", effects, "Suspend", page_of(person))
    people.set_access(site(), person.key, AccessWords(suspended=True))
    return narrowed(f"{person.title} is suspended.", page_of(person))


@blueprint.route("/<int:number>/resume", methods=["GET", "POST"])
@needs(Role.STAFF)
def resume(number: int) -> Page:
    person = directory.numbered(site(), number)
    if not is_confirmed():
        effects = ["They get in again at their doors, within their hours and days."]
        return confirmation(
            f"Resume the access of {person.title}?", effects, "Resume", page_of(person), False
        )
    people.set_access(site(), person.key, AccessWords(suspended=False))
    return done(f"{person.title} is no longer suspended.", page_of(person))


@blueprint.route("/<int:number>/remove", methods=["GET", "POST"])
@needs(Role.STAFF)
def remove(number: int) -> Page:
    person = directory.numbered(site(), number)
    if not is_confirmed():
        return render_template("person_remove.html", person=person)
    is_forgotten = posted("forget") == "yes"
    people.remove(site(), person.key, is_forgotten)
    return narrowed(f"Removed {'and forgot ' * is_forgotten}{person.title}.", url_for(".index"))


@blueprint.get("/removed")
@needs(Role.STAFF)
def removed() -> Page:
    found = directory.removed(site(), request.args.get("text", ""))
    return render_template("people_removed.html", found=found[:ROWS], total=len(found))


@blueprint.route("/removed/<int:number>/forget", methods=["GET", "POST"])
@needs(Role.STAFF)
def forget(number: int) -> Page:
    names = {each.number: titled(each.name, each.member_id) for each in directory.removed(site())}
    if number not in names:
        raise NotFound("That is nobody who was removed: they may have been forgotten already.")
    if not is_confirmed():
        effects = [
            "Their name is erased, and their past events name nobody. This cannot be undone.",
            "Earlier backups still hold a copy.",
        ]
        return confirmation(f"Forget {names[number]}?", effects, "Forget", url_for(".removed"))
    people.forget_removed(site(), number)
    return done(f"Forgot {names[number]}.", url_for(".removed"))


@blueprint.get("/export")
@needs(Role.STAFF)
def export() -> Page:
    return spreadsheet("people", HEADINGS, (as_row(each).values() for each in people.everyone(site())))


@blueprint.get("/<int:number>/export")
@needs(Role.STAFF)
def disclose(number: int) -> Page:
    """Never with their templates."""
    who = number if "removed" in request.args else directory.numbered(site(), number).key
    return download(f"person-{number}.json", disclosure.gather(site(), who).content, "application/json")


def page_of(person: Person) -> str:
    return url_for("people.show", number=person.number)


def _form(person: Person | None) -> Page:
    known, doubt = groups.by_name(site()), None
    if request.method == "POST":
        with attempt():
            try:
                return _save(person, list(known))
            except (people.Outdated, Unconfirmed) as error:
                doubt = "outdated" if isinstance(error, people.Outdated) else "overriding"
                raise
    grant = person.access.own_grant if person else Grant(()) if known else None
    return render_template(
        "person_form.html",
        person=person,
        access=person.access if person else Access(),
        seen=request.form.get("seen", person and people.stamp(person)),
        doubt=doubt,
        groups=known,
        grant=grant_fields(grant),
    )


def _save(person: Person | None, known: list[str]) -> Page:
    """The form has no say in a suspension."""
    with about("name"):
        name = tidy_name(posted("name"))
    with about("member_id"):
        member_id = tidy_id(posted("member_id")) if posted("member_id").strip() else None
    with about("groups"):
        joined = read_groups(", ".join(request.form.getlist("groups")) or NO_GROUP, known)
    grant = posted_grant()
    _check_days()
    if joined and grant == Grant() and not (is_confirmed() or (person and _overrides(person, joined))):
        with about("where"):
            raise Unconfirmed("With every door at any time, their groups would limit nothing.", "confirmed")
    words = AccessWords(
        doors=doors_in_words(grant.doors),
        hours=None if grant.doors == () else grant.hours,
        holiday_hours=grant.holiday_hours,
        starts=posted("starts") or "any",
        expires=posted("expires") or "never",
        groups=", ".join(joined) or NO_GROUP,
    )
    if person:
        saved = people.edit(site(), person.number, posted("seen"), name, member_id, words)
        return narrowed(f"Saved {saved.title}.", page_of(saved))
    with about("name"):
        saved = people.add(site(), name, words, member_id)
    return done(f"Added {saved.title}. Now give them a finger, a card or a PIN.", page_of(saved))


def _overrides(person: Person, joined: tuple[str, ...]) -> bool:
    """Whether that was so before, with these same groups."""
    return person.access.overrides_groups and person.access.groups == joined


def _check_days() -> None:
    with about("starts"):
        first = posted("starts") and parse_date(posted("starts"))
    with about("expires"):
        last = posted("expires") and parse_date(posted("expires"))
        if first and last and last < first:
            raise BadInput("The last day is before the first: change one of them.")
