"""log."""

import sys

import click

from host.api import log as api
from host.api.site import Site
from host.cli.main import EXIT_ERROR
from host.cli.options import port_option, with_site
from host.cli.output import counted, json_option, note, print_csv, print_json_rows, print_table, progress, say
from host.errors import BadInput, RidgelatchError
from host.model.dates import parse_date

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
    if as_csv and as_json:
        raise BadInput("Choose either --csv or --json.")
    if erase_before:
        if names or person or since or last:
            raise BadInput("--erase-before erases every door's and person's events: give it alone.")
        erased, kept = api.erase_before(site, parse_date(erase_before))
        say(f"Erased {counted(erased, 'event')} from the roster.")
        if kept:
            note(f"Kept {_new_alarms(kept)}, which nobody has seen: run `ridgelatch log`, then erase again.")
        return
    day = parse_date(since) if since else None
    api.events(site, names, person, last=1)  # refuse a mistyped name before any door is asked
    reached_all = offline or _collect(site, names, port)
    limit = last or (None if as_csv or as_json or since else USUAL_LAST)
    is_plain = not (as_csv or as_json or since or person or last)
    shown = api.events(site, names, person, day, limit, unread_too=is_plain)
    rows = ((event.time and event.time.isoformat(), *event[1:]) for event in shown.events)
    if as_json:
        print_json_rows(COLUMNS, rows)
    elif as_csv:
        print_csv(COLUMNS, rows, shown.names)
    elif table := [_for_reading(event) for event in shown.events]:
        print_table(("Time", "Door", "Event", "Person", "Score"), table)
        api.mark_read(site, shown)
    else:
        say("No events.")
    if shown.unread_elsewhere:
        note(f"Not shown here: {_new_alarms(shown.unread_elsewhere)}. Run `ridgelatch log`.")
    if not reached_all:
        sys.exit(EXIT_ERROR)


def _new_alarms(number: int) -> str:
    return counted(number, "new alarm or gap", "new alarms or gaps")


def _collect(site: Site, names: tuple[str, ...], port: str | None) -> bool:
    with progress("Collecting"):
        results = api.collect(site, names, port)
    failures = {name: result for name, result in results.items() if isinstance(result, RidgelatchError)}
    for name, error in sorted(failures.items()):
        note(f"Error: nothing was collected from {name}: {error}.")
    return not failures


def _for_reading(event: api.LoggedEvent) -> tuple[str, ...]:
    uptime = "" if event.uptime_s is None else f"{event.uptime_s} s after boot"
    time = f"{event.time:%Y-%m-%d %H:%M:%S}" if event.time else uptime
    fate = "overwritten" if event.kind == api.LOST else "dropped"
    kind = f"{counted(event.lost, 'event')} {fate}" if event.lost else event.kind.replace("_", " ")
    return time, event.door, kind, event.person or "", "" if event.score is None else f"{event.score:.1f}"
