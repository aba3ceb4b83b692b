"""enroll."""

import time
from pathlib import Path
from typing import TYPE_CHECKING

import click

from host.api.enrollee import NewFinger, UnclearName, settled
from host.cli.options import access_options, is_interactive, with_site
from host.cli.output import json_option, note, print_json, printable, say
from host.cli.people import remind_to_flash
from host.database.people import MODULE
from host.database.site import Site
from host.errors import RidgelatchError
from host.model.access import Access, amended, in_words
from host.model.zones import local_time

if TYPE_CHECKING:
    from host.api.enrolling import Enrolled, Impression

MAX_CONSENT_LENGTH = 200
NOT_STATED = "not stated"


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
    name: str,
    images: tuple[Path, ...],
    port: str | None,
    door_name: str | None,
    label: str | None,
    new: bool,
    replace: bool,
    duress: bool,
    consent: str | None,
    dpi: float | None,
    as_json: bool,
    **words: str | None,
) -> None:
    """Enrol one finger of NAME, from three or so impressions. No image is kept.

    \b
      ridgelatch enroll Ada one.png two.png three.png
      ridgelatch enroll Ada --port /dev/ttyUSB0
      ridgelatch enroll Ada --door front --hours "Mon-Fri 08:00-18:00"

    Run it again for another finger. A new person may open every door at any time, unless you say otherwise.
    A name that may be a slip for somebody else's needs --new.
    """
    # Whatever can be refused is refused before anyone presses a finger.
    if bool(images) == bool(port or door_name):
        raise RidgelatchError("Give either image files, or --port for a desk sensor, or --door for a door's.")
    amended(Access(), words, site.doors.names())
    finger = _whose(site, NewFinger(name, "", label, duress, replace, new))
    finger = finger._replace(consent=_consent(finger.name, consent))

    from host.api import enrolling

    enrolling.warm_up(site)
    impressions = _from_files(images, dpi) if images else _from_sensor(site, door_name, port)
    templates = enrolling.make_templates(impressions, note, site.settings.one_in)
    enrolled = enrolling.save(site, finger, impressions, templates, words)
    if finger.consent == NOT_STATED:
        note(f'Consent is recorded as "{NOT_STATED}". Next time, say how it was given with --consent.')
    _report(site, enrolled, MODULE in templates.by_kind, as_json)


def _whose(site: Site, finger: NewFinger) -> NewFinger:
    try:
        return settled(site.people, finger)
    except UnclearName as unclear:
        if not is_interactive():
            raise
        note(unclear.doubt)
        answers = {
            str(number): finger._replace(name=name) for number, name in enumerate(unclear.candidates, 1)
        }
    for number, each in answers.items():
        note(f"  {number}    {each.name} ({_access_line(site, site.people.get(each.name).access)})")
    note(f'  new  a new person called "{finger.name}"')
    answers["new"] = finger._replace(new=True)
    answer = click.prompt("Who is it? Press Enter to stop", "", show_default=False, err=True).strip().lower()
    if answer not in answers:
        raise RidgelatchError(f"Nobody was enrolled: run it again, and answer {' or '.join(answers)}.")
    return settled(site.people, answers[answer])


def _report(site: Site, enrolled: "Enrolled", fast_path: bool, as_json: bool) -> None:
    name, access = enrolled.person.name, enrolled.person.access
    if as_json:
        print_json(
            {
                "name": name,
                "new": enrolled.is_new,
                "finger": enrolled.label,
                "fast_path": fast_path,
                **access._asdict(),
                "expires": access.expires and access.expires.isoformat(),
                "expired": _has_expired(site, access),
            }
        )
        return
    say(f"Enrolled {name} ({enrolled.label}){', a new person' if enrolled.is_new else ''}.")
    say(f"Access: {_access_line(site, access)}.")
    remind_to_flash(site)


def _access_line(site: Site, access: Access) -> str:
    words = in_words(access)
    doors = "all doors" if access.doors is None else f"doors {words['doors']}"
    ending = f"expired on {access.expires}" if _has_expired(site, access) else f"expires {words['expires']}"
    return f"{doors}; hours {words['hours']}; {ending}" + (f"; card {access.card}" if access.card else "")


def _has_expired(site: Site, access: Access) -> bool:
    today = local_time(int(time.time()), site.settings.zone).date()
    return access.expires is not None and access.expires < today


def _consent(name: str, given: str | None) -> str:
    if given and given.strip():
        if len(given) > MAX_CONSENT_LENGTH:
            raise RidgelatchError(f"--consent is longer than {MAX_CONSENT_LENGTH} characters: shorten it.")
        return printable(given.strip())
    if not is_interactive():
        return NOT_STATED
    question = (
        f"Has {name} agreed to a fingerprint template being kept for opening doors, until they withdraw?"
    )
    if not click.confirm(printable(question), err=True):
        raise RidgelatchError("Nobody is enrolled without consent: offer them a key instead.")
    return "confirmed at the terminal"


def _from_files(paths: tuple[Path, ...], dpi: float | None) -> list["Impression"]:
    from host.api.enrolling import Impression
    from host.prints.enrolment import MAX_IMPRESSIONS
    from host.prints.reading import read_source

    if len(paths) > MAX_IMPRESSIONS:
        raise RidgelatchError(
            f"{len(paths):,} images are too many: give up to {MAX_IMPRESSIONS}, of one finger."
        )
    impressions = []
    for path in dict.fromkeys(paths):
        source = read_source(path, dpi)
        if source.note:
            note(source.note)
        impressions.append(Impression(str(path), source.print))
    return impressions


def _from_sensor(site: Site, door_name: str | None, port: str | None) -> list["Impression"]:
    from host.api.enrolling import at_desk, at_door, gather
    from host.fleet.reach import reach
    from host.sensors.desk import open_desk

    if door_name:
        with reach(site.doors.get(door_name), port) as door:
            door.status()  # ask for no touch that a silent door could not take
            with door.enrolling():
                return gather(at_door(door), note, site.settings.one_in)
    with open_desk(str(port)) as desk:
        return gather(at_desk(desk), note, site.settings.one_in)
