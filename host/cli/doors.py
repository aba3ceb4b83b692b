"""flash and status."""

import sys
import time
from collections.abc import Iterator, Sequence
from typing import Any

import click

from host.cli.main import EXIT_ERROR
from host.cli.options import chosen_doors, port_option, with_site
from host.cli.output import counted, json_option, note, print_json, progress, say
from host.cli.people import some_of
from host.sensors.advice import ADVICE
from host.site.fleet import Report, ask_doors, flash_doors, recall_doors
from host.site.site import Site
from host.site.zones import local_time

CLOCK_TOLERANCE_S = 120
PARITY_BITS = 2


@click.command()
@click.argument("names", nargs=-1, metavar="[DOOR]...")
@port_option
@click.option("--force", is_flag=True, help="Flash a door that holds a newer roster, as after a restore.")
@json_option
@with_site
def flash(site: Site, names: tuple[str, ...], port: str | None, force: bool, as_json: bool) -> None:
    """Send each DOOR what changed in the roster, and set its clock. Default: every door, side by side.

    Exits 2 if a door stays behind; the others are still updated.
    """
    doors = chosen_doors(site, names, port, needed=True)
    counts: dict[str, tuple[int, int]] = {}
    with progress("Flashing") as advance:

        def on_message(door: str, done: int, total: int) -> None:
            counts[door] = done, total
            advance(total=sum(total for _, total in list(counts.values())))

        reports = flash_doors(site, doors, port, force, on_message)
    failed = [report for report in reports if report.problem]
    if as_json:
        print_json([_as_json(report, site) for report in reports])
    for report in reports:
        if report.problem:
            admits = f". It still admits {some_of(report.still_admits)}" if report.still_admits else ""
            note(f"Error: {report.door.name} was not flashed: {report.problem}{admits}.")
        elif not as_json:
            say(f"{report.door.name}: {_changes(report)}")
            for line in _warnings(report):
                say(f"  {line}")
    if failed:
        sys.exit(EXIT_ERROR)


@click.command()
@click.argument("names", nargs=-1, metavar="[DOOR]...")
@port_option
@click.option("--offline", is_flag=True, help="Ask no door: go by what each last said.")
@json_option
@with_site
def status(site: Site, names: tuple[str, ...], port: str | None, offline: bool, as_json: bool) -> None:
    """Show which doors are behind the roster: first those that still admit someone who was removed.

    A door that cannot be reached is judged by what it last said.
    """
    doors = chosen_doors(site, names, port)
    with progress("Asking the doors"):
        reports = recall_doors(site, doors) if offline else ask_doors(site, doors, port)
    reports.sort(key=lambda report: (not report.still_admits, not report.is_behind))
    if as_json:
        print_json([_as_json(report, site) for report in reports])
    else:
        _show(reports, site.settings.zone)


def _show(reports: Sequence[Report], zone: str) -> None:
    if not reports:
        say("There are no doors yet: add one with `ridgelatch install`.")
    for report in reports:
        door = report.door
        say(f"{door.name}: {'BEHIND' if report.is_behind else 'up to date'}{_holding(report)}")
        if report.still_admits:
            say(f"  STILL ADMITS {some_of(report.still_admits)}")
        if report.not_yet_admits:
            say(f"  Does not yet admit {some_of(report.not_yet_admits)}")
        if not report.status:
            seen = f"{local_time(door.seen_at, zone):%Y-%m-%d %H:%M}" if door.seen_at else "never"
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
        return f"already up to date{_holding(report)}"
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
    if not status:
        return
    if not status.sensor_ok:
        yield "Sensor fault: " + ADVICE.get(status.sensor_health, "try `ridgelatch sensor doctor` on it.")
    if status.time is None:
        yield "It does not know the time, so people with hours or an expiry date are refused: flash it."
    elif abs(status.time - time.time()) > CLOCK_TOLERANCE_S:
        yield f"Its clock is {abs(status.time - time.time()) / 60:,.0f} minutes out: flash it."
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


def _as_json(report: Report, site: Site) -> dict[str, Any]:
    door, status, flashed = report.door, report.status, report.flashed
    result = {
        "door": door.name,
        "reached": bool(status),
        "problem": report.problem,
        "behind": report.is_behind,
        "still_admits": report.still_admits,
        "not_yet_admits": report.not_yet_admits,
        "last_heard": local_time(door.seen_at, site.settings.zone).isoformat() if door.seen_at else None,
        "warnings": list(_warnings(report)),
    }
    if status:
        shown = "fingers capacity threshold sensor_ok erasing lockout_s unlocked door_open tampered".split()
        result |= {name: getattr(status, name) for name in shown} | {"time_known": status.time is not None}
    if flashed:
        result |= {"sent": flashed.sent, "changed": flashed.updated, "removed": flashed.removed}
    return result
