"""One door: unlocking, open hours and lockdown, and what the keeper will not do unasked."""

from collections.abc import Callable, Sequence

from flask import Blueprint, flash, redirect, render_template, request, url_for

from host.api import doors, modes, open_hours
from host.api.keeping import DoorState
from host.api.modes import Mode, Ordered
from host.errors import BadInput, NotFound, Unconfirmed
from host.model.hours import DAYS, EXAMPLE
from host.model.roles import Role
from host.web.filters import options, some_of
from host.web.pages import attention
from host.web.pages.delays import narrowed
from host.web.views import Page, about, attempt, confirmation, done, is_confirmed, keeper, needs, posted, site

blueprint = Blueprint("doors", __name__, url_prefix="/door")

WEEKDAYS = options(day[:3].title() for day in DAYS)
# For each field of `Names`.
GAINS = (
    "{} would get in",
    "Another finger of {} would get in",
    "The hours or dates of {} may widen",
    "Another card or PIN of {} would get in",
    "The door's {} may widen",
)
LOSSES = (
    "{} would lose entry",
    "{} would lose a finger",
    "The hours or dates of {} may narrow",
    "{} would lose a card or PIN",
    "The door's {} may narrow",
)


@blueprint.get("")
@needs(Role.VIEWER)
def index() -> Page:
    door = _chosen()
    hours = open_hours.listed(site(), door.standing.door)
    return render_template("door.html", door=door, items=attention.of_door(door), hours=hours, days=WEEKDAYS)


@blueprint.get("/live")
@needs(Role.VIEWER, polled=True)
def live() -> Page:
    door = _chosen()
    return render_template("door_live.html", door=door, items=attention.of_door(door))


@blueprint.route("/release", methods=["GET", "POST"])
@needs(Role.OWNER)
def release() -> Page:
    """It asks, since the live page may have moved another door's button under the finger."""
    if is_confirmed():
        return _obeyed([modes.unlock(site(), _name())], "Released for a moment")
    effects = ["The door is released for a few seconds, for whoever stands there."]
    return confirmation(f"Let somebody in at {_name()}?", effects, "Let in", _back(), grave=False)


@blueprint.post("/unlock")
@needs(Role.OWNER)
def unlock() -> Page:
    def act() -> Page:
        until = posted("until")
        return _obeyed(
            [modes.unlock(site(), _name(), until, confirmed=is_confirmed())], f"Unlocked until {until}"
        )

    return _unless_a_slip("until", act, "Unlock")


@blueprint.post("/lock")
@needs(Role.OWNER)
def lock() -> Page:
    return _obeyed(modes.lock(site(), [_name()]), "Locked")


@blueprint.post("/resume")
@needs(Role.OWNER)
def resume() -> Page:
    return _obeyed([modes.resume(site(), _name())], "Open hours resumed")


@blueprint.post("/clear-lockout")
@needs(Role.OWNER)
def clear_lockout() -> Page:
    return _obeyed([modes.clear_lockout(site(), _name())], "Lockout cleared")


@blueprint.route("/lockdown", methods=["GET", "POST"])
@needs(Role.OWNER)
def lock_down() -> Page:
    names = _names()
    if is_confirmed():
        return _obeyed(modes.lock_down(site(), names), "Locked down")
    effects = [
        "No finger, card or PIN gets anybody in until an owner ends the lockdown. Open hours stop too.",
        "People can still leave. A door that does not answer now is locked down as soon as it does.",
    ]
    return confirmation(f"Lock down {some_of(names) or 'every door'}?", effects, "Lock down", _back())


@blueprint.route("/end-lockdown", methods=["GET", "POST"])
@needs(Role.OWNER)
def end_lockdown() -> Page:
    names = _names()
    if is_confirmed():
        return _obeyed(modes.end_lockdown(site(), names), "Lockdown ended")
    question = f"End the lockdown of {some_of(names) or 'every door'}?"
    return confirmation(question, ["People get in as usual again."], "End lockdown", _back(), grave=False)


@blueprint.post("/hours")
@needs(Role.OWNER)
def add_hours() -> Page:
    def act() -> Page:
        days, day = request.form.getlist("days"), posted("day") or None
        with about("days"):
            if bool(days) == bool(day):
                raise BadInput("Choose either some weekdays or one date.")
        words = f"{','.join(days)} {posted('opens')}-{posted('closes')}".strip()
        try:
            added = open_hours.add(site(), _name(), words, day, bool(posted("after_entry")), is_confirmed())
        except BadInput as error:
            error.args = (str(error).replace(f"; {EXAMPLE}", ""),)  # these fields take no written hours
            raise
        return done(f"{added.hours.door} will be open to all on {added.hours.text}.", _back())

    return _unless_a_slip("closes", act, "Add open hours")


@blueprint.route("/hours/remove", methods=["GET", "POST"])
@needs(Role.OWNER)
def remove_hours() -> Page:
    number = request.args.get("number", 0, int)
    listed = {each.number: each for each in open_hours.listed(site(), _name())}
    if not (hours := listed.get(number)):
        raise NotFound("Those open hours are over, or have been removed.")
    if is_confirmed():
        open_hours.remove(site(), hours.number)
        return narrowed("The open hours are removed.", _back())
    effects = [f"The door {hours.door} will stay locked on {hours.text}. Members still get in."]
    return confirmation("Remove these open hours?", effects, "Remove open hours", _back())


@blueprint.route("/overwrite", methods=["GET", "POST"])
@needs(Role.OWNER)
def overwrite() -> Page:
    door = _chosen().standing
    if is_confirmed():
        was_seen = posted("seen") == door.digest.hex()
        (flashed,) = doors.flash(site(), [door.door], force=was_seen and door.digest)
        if flashed.problem or not flashed.is_foreign:
            return _obeyed([Ordered(door.door, flashed.modes, flashed.problem)], "Updated")
        flash("The door's roster has changed since, so nothing was overwritten: review it again.", "warn")
        keeper().refresh([door.door])
        return redirect(request.full_path, 303)
    effects = [
        "The door's roster may be newer than this site's. If another computer wrote it, go on there instead.",
        *(attention.phrases(GAINS, door.lacking, most=None) or ["Nobody would get back in"]),
        *attention.phrases(LOSSES, door.surplus, most=None),
    ]
    question = f"Overwrite the roster of {door.door}?"
    return confirmation(question, effects, "Overwrite", _back(), more={"seen": door.digest.hex()})


@blueprint.route("/clock", methods=["GET", "POST"])
@needs(Role.OWNER)
def set_clock() -> Page:
    door = _chosen().standing
    if not door.clock_doubt:
        return done("The door's clock is no longer in doubt.", _back())
    if is_confirmed():
        (visited,) = doors.set_clocks(site(), [door.door])
        return _obeyed([Ordered(door.door, visited.modes, visited.problem)], "Clock set")
    effects = [
        attention.clocks(door.clock_doubt),
        "A wrong clock lets people in outside their hours. If the computer is wrong, correct it instead.",
    ]
    return confirmation("Is this computer's time right?", effects, "Yes, set the door's clock", _back())


def _unless_a_slip(field: str, act: Callable[[], Page], button: str) -> Page:
    with attempt(field):
        try:
            return act()
        except Unconfirmed as doubt:
            return confirmation(
                "Is this what you mean?", [str(doubt).partition(": correct it")[0]], button, _back()
            )
    return index()


def _obeyed(answers: Sequence[Ordered], words: str) -> Page:
    """Only a door that confirmed it is said to have obeyed."""
    if obeyed := [each.door for each in answers if not each.problem]:
        flash(f"{words}: {some_of(obeyed)}.", "good")
    if failed := [each for each in answers if each.problem]:
        flash(
            f"Not confirmed by {some_of([each.door for each in failed])}: {failed[0].problem}."[:800], "bad"
        )
    if waiting := [each.door for each in failed if each.modes.mode == Mode.LOCKDOWN_PENDING]:
        flash(f"The lockdown waits for {some_of(waiting)}, and is delivered as soon as it can be.", "warn")
    keeper().refresh([each.door for each in answers])
    return redirect(_back(), 303)


def _chosen() -> DoorState:
    for door in keeper().doors():
        if door.standing.door == request.args.get("name"):
            return door
    raise NotFound("There is no such door. It may have been retired.")


def _name() -> str:
    return _chosen().standing.door


def _names() -> list[str]:
    """An empty list stands for every door."""
    return [_name()] if "name" in request.args else []


def _back() -> str:
    is_at_door = "name" in request.args and "overview" not in request.args
    return url_for(".index", name=request.args["name"]) if is_at_door else url_for("overview.index")
