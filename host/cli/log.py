"""log."""

import sys
from typing import Any

import click

from host.cli.main import EXIT_ERROR
from host.cli.options import chosen_doors, port_option, with_site
from host.cli.output import counted, json_option, note, print_csv, print_json, print_table, progress, say
from host.database.doors import DoorRecord
from host.database.events import LOST, Entry
from host.database.site import Site
from host.errors import RidgelatchError
from host.model.dates import parse_date
from host.model.zones import local_time, start_of

USUAL_LAST = 50
COLUMNS = ("time", "door", "sequence", "event", "person", "score", "uptime_s", "lost")


@click.command()
@click.argument("names", nargs=-1, metavar="[DOOR]...")
@port_option
@click.option("--offline", is_flag=True, help="Ask no door: show what was collected before.")
@click.option("--since", metavar="DATE", help="Only events from this day on, such as 2030-12-31.")
@click.option("--person", metavar="NAME", help="Only this person's events.")
@click.option("--last", type=click.IntRange(1, 10**9), metavar="N", help="Only the latest N events.")
@click.option("--erase-before", metavar="DATE", help="Erase collected events older than this day, and stop.")
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV for a spreadsheet.")
@json_option
@with_site
def log(
    site: Site,
    names: tuple[str, ...],
    port: str | None,
    offline: bool,
    since: str | None,
    person: str | None,
    last: int | None,
    erase_before: str | None,
    as_csv: bool,
    as_json: bool,
) -> None:
    """Collect each DOOR's new events into the roster, and show the latest 50. Default: every door.

    Every alarm and gap that has not been shown yet comes too. --csv and --json print all events. Exits 2 if
    a door was not reached; the rest is still shown.
    """
    zone = site.settings.zone
    if as_csv and as_json:
        raise RidgelatchError("Choose either --csv or --json.")
    if erase_before:
        if names or person or since or last:
            raise RidgelatchError("--erase-before erases every door's and person's events: give it alone.")
        with site.change(erasing=True):
            erased = site.events.erase_before(start_of(parse_date(erase_before), zone))
        say(f"Erased {counted(erased, 'event')} from the roster.")
        return
    start = start_of(parse_date(since), zone) if since else 0
    people = site.people.numbers(person) or [site.people.get(person).number] if person else None
    doors = chosen_doors(site, names, port)
    reached_all = offline or not doors or _collect(site, doors, port)
    limit = last or (None if as_csv or as_json or since else USUAL_LAST)
    is_plain = not (as_csv or as_json or since or person or last)
    entries = site.events.select(
        [door.name for door in doors] if names else None, people, start, limit, unread_too=is_plain
    )
    known = site.people.names()
    rows = [_row(entry, known, zone) for entry in entries]
    if as_json:
        print_json(rows)
    elif as_csv:
        print_csv(COLUMNS, [list(row.values()) for row in rows])
    elif rows:
        print_table(("Time", "DoorRecord", "Event", "Person", "Score"), [_for_reading(row) for row in rows])
    else:
        say("No events.")
    if unread := set(site.events.unread()):
        if not (as_csv or as_json):
            with site.record():
                site.events.mark_read([entry for entry in entries if entry in unread])
        if hidden := len(unread.difference(entries)):
            alarms = counted(hidden, "new alarm or gap", "new alarms or gaps")
            note(f"Not shown here: {alarms}. Run `ridgelatch log`.")
    if not reached_all:
        sys.exit(EXIT_ERROR)


def _collect(site: Site, doors: list[DoorRecord], port: str | None) -> bool:
    from host.fleet.reach import collect_logs

    with progress("Collecting"):
        results = collect_logs(site, doors, port)
    failures = {name: result for name, result in results.items() if isinstance(result, RidgelatchError)}
    for name, error in sorted(failures.items()):
        note(f"Error: nothing was collected from {name}: {error}.")
    return not failures


def _row(entry: Entry, names: dict[int, str], zone: str) -> dict[str, Any]:
    time = entry.time and local_time(entry.time, zone).isoformat()
    person = entry.person and names.get(entry.person, f"person {entry.person}")
    values = time, entry.door, entry.sequence, entry.kind, person, entry.score, entry.uptime_s, entry.lost
    return dict(zip(COLUMNS, values, strict=True))


def _for_reading(row: dict[str, Any]) -> tuple[str, ...]:
    uptime = "" if row["uptime_s"] is None else f"{row['uptime_s']} s after boot"
    time = row["time"][:19].replace("T", " ") if row["time"] else uptime
    fate = "overwritten" if row["event"] == LOST else "dropped"
    event = f"{counted(row['lost'], 'event')} {fate}" if row["lost"] else row["event"].replace("_", " ")
    return (
        time,
        row["door"],
        event,
        row["person"] or "",
        "" if row["score"] is None else f"{row['score']:.1f}",
    )
