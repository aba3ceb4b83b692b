"""disclose and keep-events."""

from pathlib import Path

import click

from host.api import disclosure, log
from host.api.site import Site
from host.cli.options import file_argument, with_site
from host.cli.output import counted, json_option, note, print_json, say
from host.errors import BadInput
from host.model.zones import today


@click.command()
@click.argument("name")
@file_argument
@click.option("--templates", is_flag=True, help="Add their templates, from which a finger could be forged.")
@click.option("--earlier", is_flag=True, help="Removed people of this name are the same person: add them.")
@click.option("--force", is_flag=True, help="Replace FILE, if it is an earlier disclosure.")
@with_site
def disclose(site: Site, name: str, file: Path, templates: bool, earlier: bool, force: bool) -> None:
    """Write all that the site holds on NAME, with their entries, to a JSON FILE that only you can read.

    Run `ridgelatch log` first, to collect their latest entries from the doors.
    """
    found = disclosure.gather(site, name, templates, earlier)
    disclosure.save(found, file, replace=force)
    say(f"Wrote what is held on {found.title}, with {counted(found.events, 'event')}, to {file}.")
    if found.earlier_left_out:
        others = counted(found.earlier_left_out, "removed person", "removed people")
        note(f"Left out: {others} of the same name. If that is the same person, add --earlier --force.")


@click.command("keep-events")
@click.argument("period", nargs=-1)
@click.option("--erase", type=int, metavar="N", help="Confirm that this many events are to go at once.")
@json_option
@with_site
def keep_events(site: Site, period: tuple[str, ...], erase: int | None, as_json: bool) -> None:
    """Show or set how long the site keeps events: a PERIOD such as 90 days, 6 months or 2 years, or forever.

    Older ones are erased for good, each day. If some must go at once, it says how many and stops.
    """
    if erase is not None and not period:
        raise BadInput("--erase confirms a new PERIOD: give that too.")
    erased = log.keep_for(site, " ".join(period), erase) if period else 0
    length, held_up = log.keeping(site)
    first_day = length and length.first_day(today(site.settings.zone))
    if as_json:
        print_json(
            {"period": str(length or "forever"), "first_day": first_day, "erased": erased, "held_up": held_up}
        )
        return
    if erased:
        say(f"Erased {counted(erased, 'event')}.")
    say(
        f"Events are kept for {length}: today, those from {first_day} on."
        if length
        else "Events are kept forever."
    )
    if length and period:
        note("Backups keep the events that they hold, and each door its latest 2,048 at most.")
    remark_on_clock(held_up)


def remark_on_clock(held_up: int) -> None:
    if held_up:
        note(
            f"Not erased yet: {counted(held_up, 'event')} past the time for keeping them. This computer's"
            " date has leapt by months: if it is right, give `ridgelatch keep-events` the period again."
        )
