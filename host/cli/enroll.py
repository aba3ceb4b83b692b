"""enroll."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from host.api import people
from host.api.site import Site
from host.cli.options import access_options, is_interactive, with_site
from host.cli.output import json_option, note, print_json, printable, say
from host.cli.people import remark_on, remark_on_newcomer
from host.cli.reminders import remind_to_flash
from host.errors import BadInput
from host.model.access import Access, AccessWords, in_words
from host.model.grants import CLOSED
from host.model.people import NOT_STATED, NewFinger, UnclearName
from host.model.zones import today

if TYPE_CHECKING:
    from host.api.enrolling import Enrolled, Progress

BAR_WIDTH = 10


@click.command()
@click.argument("name")
@click.argument("images", nargs=-1, type=click.Path(path_type=Path), metavar="[IMAGE]...")
@click.option(
    "--port", metavar="PORT", help="A desk sensor's serial port; with --door, that door's USB port."
)
@click.option("--door", "door_name", metavar="DOOR", help="Enrol at this door's own sensor.")
@click.option("--finger", "label", metavar="LABEL", help='Which finger it is, such as "right index".')
@click.option("--new", is_flag=True, help="NAME is a new person, however like another's it is.")
@click.option("--replace", is_flag=True, help="Enrol that finger anew.")
@click.option("--duress", is_flag=True, help="This finger opens as usual and raises a silent alarm.")
@click.option("--consent", metavar="HOW", help='How they agreed, such as "signed form". Default: ask.')
@click.option("--dpi", type=float, metavar="DPI", help="The images' resolution, if it is not 500.")
@access_options
@json_option
@with_site
def enroll(
    site: Site,
    images: tuple[Path, ...],
    port: str | None,
    door_name: str | None,
    dpi: float | None,
    as_json: bool,
    words: AccessWords,
    **about_finger: Any,
) -> None:
    """Enrol one finger of NAME, from three or so files, or from touches of a sensor. No image is kept.

    \b
      ridgelatch enroll Ada one.png two.png three.png
      ridgelatch enroll Ada --port /dev/ttyUSB0
      ridgelatch enroll Ada --door front --hours "Mon-Fri 08:00-18:00"

    Run it again for another finger. A new person may open every door at any time, unless you say otherwise
    or the site has groups. A name that may be a slip for somebody else's needs --new.
    """
    from host.api import enrolling

    if bool(images) == bool(port or door_name):
        raise BadInput("Give either image files, or --port for a desk sensor, or --door for a door's.")
    if dpi is not None and not images:
        raise BadInput("--dpi is for image files, since a sensor's resolution is known: leave it out.")
    consent = printable((about_finger.pop("consent") or "").strip())
    finger = NewFinger(**about_finger, consent=consent, access=words)
    with _outcome_if_interrupted(site):
        try:
            finger = enrolling.check(site, finger)
        except UnclearName as unclear:
            if not is_interactive():
                raise
            finger = enrolling.check(site, _ask_whose(site, finger, unclear))
        finger = finger._replace(consent=consent or _ask_consent(finger.name))
        if images:
            enrolled = enrolling.from_files(site, finger, images, dpi, note)
        elif door_name:
            enrolled = enrolling.at_door(site, finger, door_name, _show, port)
        else:
            enrolled = enrolling.at_desk(site, finger, str(port), _show)
    for line in filter(None, [*enrolled.notes, enrolled.weak]):
        note(line)
    if finger.consent == NOT_STATED:
        note(f'Consent is recorded as "{NOT_STATED}". Next time, say how it was given with --consent.')
    remark_on(enrolled.person, words)
    if enrolled.is_new:
        remark_on_newcomer(site, enrolled.person, words)
    _report(site, enrolled, as_json)


@contextmanager
def _outcome_if_interrupted(site: Site) -> Iterator[None]:
    """Ctrl-C may come just after the finger was saved, so this goes by whether the site has changed."""
    revision = site.settings.revision
    try:
        yield
    except (KeyboardInterrupt, click.Abort):
        if site.settings.revision == revision:
            raise click.Abort("Nothing was saved.") from None
        raise click.Abort("`ridgelatch list` shows whether the finger was saved.") from None


def _show(progress: "Progress") -> None:
    if progress.remark:
        note(progress.remark)
    bar = "#" * int(progress.covered * BAR_WIDTH)
    note(f"[{bar:.<{BAR_WIDTH}}] {int(progress.covered * 100):3}%  Touch {progress.touch}. {progress.words}")


def _ask_whose(site: Site, finger: NewFinger, unclear: UnclearName) -> NewFinger:
    note(unclear.doubt)
    everyone, answers = people.everyone(site), {}
    candidates = (
        each for name in dict.fromkeys(unclear.candidates) for each in everyone if each.name == name
    )
    for number, person in enumerate(candidates, 1):
        answers[str(number)] = finger._replace(name=person.key)
        note(f"  {number}    {person.title} ({_access_line(site, person.access)})")
    note(f'  new  a new person called "{finger.name}"')
    answers["new"] = finger._replace(new=True)
    answer = click.prompt("Who is it? Press Enter to stop", "", show_default=False, err=True).strip().lower()
    if answer not in answers:
        raise BadInput(f"Nobody was enrolled: run it again, and answer {' or '.join(answers)}.")
    return answers[answer]


def _report(site: Site, enrolled: "Enrolled", as_json: bool) -> None:
    person, finger, is_new = enrolled[:3]
    name, access = person.name, person.access
    if as_json:
        facts = {"name": name, "new": is_new, "finger": finger.label, "impressions": enrolled.impressions}
        facts |= {"weak": bool(enrolled.weak), "advice": enrolled.weak}
        print_json(facts | access._asdict() | {"expired": access.has_expired(today(site.settings.zone))})
    else:
        say(f"Enrolled {name} ({finger.label}){', a new person' if is_new else ''}.")
        say(f"Access: {_access_line(site, access)}.")
        remind_to_flash(site)


def _access_line(site: Site, access: Access) -> str:
    words = in_words(access)
    doors = "all doors" if access.doors is None else f"doors {words['doors']}"
    ends = "expired on" if access.has_expired(today(site.settings.zone)) else "expires"
    card = f"; card {access.card}" if access.card else ""
    parts = ["suspended"] * access.suspended + [f"groups {', '.join(access.groups)}"] * bool(access.groups)
    parts += [] if access.groups and access.doors == () else [doors, f"hours {words['hours']}"]
    parts += [f"holidays {access.holiday_hours}"] if access.holiday_hours != CLOSED else []
    parts += [f"starts {access.starts}"] if access.starts else []
    return f"{'; '.join(parts)}; {ends} {words['expires']}{card}"


def _ask_consent(name: str) -> str:
    if not is_interactive():
        return NOT_STATED
    question = (
        f"Has {name} agreed to a fingerprint template being kept for opening doors, until they withdraw?"
    )
    if not click.confirm(printable(question), err=True):
        raise BadInput("Nobody is enrolled without consent: offer them a key instead.")
    return "confirmed at the terminal"
