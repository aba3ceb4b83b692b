"""flash and status."""

import sys
import time
from collections.abc import Iterator, Sequence
from typing import Any

import click

from host.api.fleet import ask_doors, flash_doors, recall_doors
from host.cli.main import EXIT_ERROR
from host.cli.options import chosen_doors, is_interactive, port_option, with_site
from host.cli.output import counted, json_option, note, print_json, progress, say
from host.cli.people import some_of
from host.database.site import Site
from host.fleet.standing import Names, Report
from host.link.clock import LAST_YEAR, ClockDoubt
from host.link.offsets import FIRST_YEAR
from host.model.zones import local_time
from host.sensors.advice import ADVICE

CLOCK_TOLERANCE_S = 120
PARITY_BITS = 2

# For each field of `Names`.
STILL_ADMITS = ("{}", "a removed finger of {}", "{} beyond their hours or last day")
WOULD_GAIN = ("{} would get in", "another finger of {} would get in", "the limits of {} may widen")
WOULD_LOSE = ("{} would lose entry", "{} would lose a finger", "the limits of {} may narrow")


@click.command()
@click.argument("names", nargs=-1, metavar="[DOOR]...")
@port_option
@click.option("--force", is_flag=True, help="Overwrite a roster that another copy of this site wrote.")
@click.option("--set-clock", is_flag=True, help="This computer's time is right, however far a door's is out.")
@json_option
@with_site
def flash(
    site: Site, names: tuple[str, ...], port: str | None, force: bool, set_clock: bool, as_json: bool
) -> None:
    """Send each DOOR what changed in the roster, and set its clock. Default: every door, side by side.

    Exits 2 if a door stays behind or its clock is not set; the others are still updated.
    """
    zone = site.settings.zone
    doors = chosen_doors(site, names, port, needed=True)
    counts: dict[str, tuple[int, int]] = {}
    with progress("Flashing") as advance:

        def on_message(door: str, done: int, total: int) -> None:
            counts[door] = done, total
            advance(total=sum(total for _, total in list(counts.values())))

        reports = flash_doors(site, doors, port, force, on_message, set_clock)
    if is_interactive():
        reports = [_ask_about_clock(site, report, port) for report in reports]
    if as_json:
        print_json([_as_json(report, zone, list(_failures(report, zone))) for report in reports])
    else:
        for report in filter(lambda report: report.flashed, reports):
            say(f"{report.door.name}: {_changes(report)}")
            for line in _warnings(report):
                say(f"  {line}")
    failures = [line for report in reports for line in _failures(report, zone)]
    for line in failures:
        note(f"Error: {line}.")
    if failures:
        sys.exit(EXIT_ERROR)


@click.command()
@click.argument("names", nargs=-1, metavar="[DOOR]...")
@port_option
@click.option("--offline", is_flag=True, help="Ask no door: go by what each last said.")
@json_option
@with_site
def status(site: Site, names: tuple[str, ...], port: str | None, offline: bool, as_json: bool) -> None:
    """Show which doors are behind the roster: first those that still admit someone who was removed.

    A door that cannot be reached is judged by what it last said. Exits 2 while a door admits a person or
    a finger that was removed, or admits someone beyond their hours or last day.
    """
    doors = chosen_doors(site, names, port)
    with progress("Asking the doors"):
        reports = recall_doors(site, doors) if offline else ask_doors(site, doors, port)
    reports.sort(key=lambda each: (not each.surplus.people, not each.admits_too_much, not each.is_behind))
    if as_json:
        print_json([_as_json(report, site.settings.zone) for report in reports])
    else:
        _show(reports, site.settings.zone)
    if any(report.admits_too_much for report in reports):
        sys.exit(EXIT_ERROR)


def _ask_about_clock(site: Site, report: Report, port: str | None) -> Report:
    doubt = report.clock_doubt
    if not doubt or doubt.is_impossible:
        return report
    note(f"{report.door.name}: {_clocks(doubt, site.settings.zone)}.")
    if not click.confirm("Is this computer right?", err=True):
        return report
    (again,) = flash_doors(site, [report.door], port, clock_confirmed=True)
    return again._replace(flashed=report.flashed)


def _failures(report: Report, zone: str) -> Iterator[str]:
    name = report.door.name
    if report.is_foreign:
        gains = _phrases(WOULD_GAIN, report.lacking) or ["nobody would get back in"]
        yield (
            f"{name} was not flashed: it holds a roster that this copy of the site did not write, perhaps a"
            f" newer roster. Flash from the copy that did, or overwrite it with --force, after which"
            f" {'; '.join(gains + _phrases(WOULD_LOSE, report.surplus))}"
        )
    elif report.problem:
        text = f"{name} was {'only partly' if report.flashed else 'not'} flashed: {report.problem}"
        if admits := _phrases(STILL_ADMITS, report.surplus):
            text += f". It still admits {'; '.join(admits)}"
        if report.flashed and report.lacking.people:
            text += f". It does not yet admit {some_of(report.lacking.people)}"
        yield text
    if doubt := report.clock_doubt:
        remedy = "" if doubt.is_impossible else ", or use --set-clock if it is right"
        yield f"{name}'s clock was not set: {_clocks(doubt, zone)}. Correct this computer's clock{remedy}"


def _clocks(doubt: ClockDoubt, zone: str) -> str:
    computer = f"this computer says {_moment(doubt.computer_time, zone)}"
    if doubt.is_impossible:
        return f"{computer}, and a door keeps only the years {FIRST_YEAR} to {LAST_YEAR}"
    if doubt.door_time is None:
        return (
            f"{computer}, but the last time that this site knows of is {_moment(doubt.lived_through, zone)}"
        )
    return f"{computer}, but the door says {_moment(doubt.door_time, zone)}"


def _moment(seconds: int, zone: str) -> str:
    return f"{local_time(seconds, zone):%Y-%m-%d %H:%M}"


def _phrases(forms: Sequence[str], names: Names) -> list[str]:
    return [form.format(some_of(some)) for form, some in zip(forms, names, strict=True) if some]


def _show(reports: Sequence[Report], zone: str) -> None:
    if not reports:
        say("There are no doors yet: add one with `ridgelatch install`.")
    for report in reports:
        door = report.door
        say(f"{door.name}: {'BEHIND' if report.is_behind else 'up to date'}{_holding(report)}")
        for phrase in _phrases(STILL_ADMITS, report.surplus):
            say(f"  STILL ADMITS {phrase}")
        if report.is_unsure:
            say("  MAY STILL ADMIT what was removed: it has not been asked since the restore or upgrade.")
        if report.lacking.people:
            say(f"  Does not yet admit {some_of(report.lacking.people)}")
        if not report.status:
            seen = _moment(door.seen_at, zone) if door.seen_at else "never"
            say(
                f"  Last heard from: {seen}"
                + (f". Not reached now: {report.problem}" if report.problem else "")
            )
        for line in _warnings(report):
            say(f"  {line}")
    if any(report.is_behind for report in reports):
        note("Run `ridgelatch flash` to bring the doors up to date.")


def _holding(report: Report) -> str:
    status = report.status
    return (
        f", {counted(status.fingers, 'template')} of the {status.capacity} it has room for" if status else ""
    )


def _changes(report: Report) -> str:
    flashed = report.flashed
    if not flashed or not flashed.steps:
        return f"{'unchanged' if report.is_behind else 'already up to date'}{_holding(report)}"
    return f"{flashed.sent} sent, {flashed.updated} changed, {flashed.removed} removed{_holding(report)}"


def _warnings(report: Report) -> Iterator[str]:
    door, status, wanted = report.door, report.status, report.wanted
    if door.settings.get("fast_path") and wanted.fingers and not wanted.fast_path:
        yield (
            "The fast path is off: nobody was enrolled at such a module,"
            " or both kinds of template do not fit."
        )
    if wiegand := door.settings["wiegand"]:
        cards = range(1, 2 ** (wiegand["bits"] - PARITY_BITS))
        if unsent := sorted({finger.name for finger in wanted.fingers if finger.card not in cards}):
            yield f"The panel hears nothing of {some_of(unsent)}: give a --card that fits, with `access`."
    if door.capacity is not None and len(wanted.fingers) > door.capacity:
        yield f"{len(wanted.fingers):,} fingers will not fit: give fewer people this door."
    if report.without_clock:
        cause, remedy = (
            ("Its clock chip does not keep the time", "check the chip's wires and battery")
            if status and status.clock_fault
            else ("It has no clock", "add [clock] or a time_server to its door file, and install it again")
        )
        people = some_of(report.without_clock)
        yield f"{cause}, so after a power cut it refuses {people} until flashed: {remedy}."
    if not status:
        return
    if report.is_foreign and report.is_behind:
        yield "Another copy of this site wrote its roster: `ridgelatch flash` says what would change."
    if not status.sensor_ok:
        yield "Sensor fault: " + ADVICE.get(status.sensor_health, "try `ridgelatch sensor doctor` on it.")
    if status.time is None and not report.clock_doubt:
        yield "It does not know the time, so people with hours or an expiry date are refused: flash it."
    elif status.time and not report.clock_doubt and abs(status.time - time.time()) > CLOCK_TOLERANCE_S:
        minutes = abs(status.time - time.time()) / 60
        yield f"Its clock is {minutes:,.0f} minutes from this computer's: check both, and flash it."
    for applies, line in (
        (status.damaged, "Its stored roster is damaged: flash it."),
        (status.erasing, "It is still erasing old templates from its flash: leave it powered."),
        (status.lockout_s, f"Locked out for another {status.lockout_s} s."),
        (status.tampered, "Its enclosure is open."),
        (status.door_open, "The door is open."),
        (status.network_trouble, f"Network: {status.network_trouble}"),
    ):
        if applies:
            yield line


def _as_json(report: Report, zone: str, failures: Sequence[str] = ()) -> dict[str, Any]:
    door, status, flashed = report.door, report.status, report.flashed
    result = {
        "door": door.name,
        "reached": bool(status),
        "problem": ". ".join(failures) if report.status and failures else report.problem,
        "behind": report.is_behind,
        "foreign": report.is_foreign,
        "unsure": report.is_unsure,
        "still_admits": report.surplus.people,
        "still_admits_finger_of": report.surplus.fingers,
        "still_admits_beyond_limits": report.surplus.limits,
        "not_yet_admits": report.lacking.people,
        "not_yet_admits_finger_of": report.lacking.fingers,
        "not_yet_admits_to_limits": report.lacking.limits,
        "without_clock": report.without_clock,
        "last_heard": local_time(door.seen_at, zone).isoformat() if door.seen_at else None,
        "warnings": list(_warnings(report)),
    }
    if status:
        shown = "fingers capacity threshold sensor_ok erasing lockout_s unlocked door_open tampered".split()
        result |= {name: getattr(status, name) for name in shown} | {"time_known": status.time is not None}
    if flashed:
        result |= {"sent": flashed.sent, "changed": flashed.updated, "removed": flashed.removed}
    return result
