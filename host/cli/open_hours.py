"""open add, open list, open remove and open resume."""

import click

from host.api import modes, open_hours
from host.api.open_hours import OpenHours
from host.api.site import Site
from host.cli.modes import NOT_HELD, NOT_KEPT, confirm_option, show
from host.cli.options import once, port_option, with_site
from host.cli.output import counted, json_option, note, print_json, print_table, say
from host.cli.reminders import remind_to_flash, until_sent
from host.model.zones import today


@click.group("open")
def open_() -> None:
    """Set the hours in which a door is open to all."""


@open_.command()
@click.argument("name", metavar="DOOR")
@once("--hours", "HOURS", 'Such as "Tue 18:00-22:00".', required=True)
@once("--on", "DATE", "On this day only, even if it is a holiday.")
@click.option("--after-entry", is_flag=True, help="Open only once a member has come in during these hours.")
@confirm_option
@with_site
def add(site: Site, name: str, hours: str, on: str | None, after_entry: bool, confirm: bool) -> None:
    """Open DOOR to all every week except on holidays, or on one day.

    Its door file must say may_open = true under [modes].
    """
    added = open_hours.add(site, name, hours, on, after_entry, confirm)
    new = added.hours
    say(f"{new.door} will be open to all on {new.text}, {_when(new, site)} (number {new.number}).")
    if not added.holds_strike:
        say(NOT_HELD)
    if not added.has_clock_chip:
        say("It has no clock chip, so after a power cut it stays locked until it is sure of the time.")
    remind_to_flash(site)


@open_.command("list")
@click.argument("name", metavar="[DOOR]", required=False)
@json_option
@with_site
def list_(site: Site, name: str | None, as_json: bool) -> None:
    """Show the open hours that are still to come."""
    listed = open_hours.listed(site, name)
    unkept = sorted(door for door in {each.door for each in listed} if not open_hours.are_kept(site, door))
    if as_json:
        print_json(
            [
                {"number": each.number, "door": each.door, "hours": each.text, "on": each.day}
                | {"after_entry": each.after_entry, "kept": each.door not in unkept}
                for each in listed
            ]
        )
    elif listed:
        rows = [(each.number, each.door, each.text, _when(each, site)) for each in listed]
        print_table(("Number", "Door", "Hours", "When"), rows)
        for door in unkept:
            note(f"{door}: {NOT_KEPT}")
    else:
        say("There are no open hours: set some with `ridgelatch open add`.")


@open_.command()
@click.argument("number", type=int)
@with_site
def remove(site: Site, number: int) -> None:
    """Remove the open hours that have this NUMBER in `open list`."""
    removed = open_hours.remove(site, number)
    say(f"Removed {removed.text} from {removed.door}.")
    note(f"The door keeps these hours {until_sent(site)}.")


@open_.command()
@click.argument("name", metavar="DOOR")
@port_option
@json_option
@with_site
def resume(site: Site, name: str, port: str | None, as_json: bool) -> None:
    """Let DOOR keep its open hours again. Use it after `lock`, or after its clock was set back."""
    show(site, [modes.resume(site, name, port)], "has not confirmed the order", as_json)


def _when(hours: OpenHours, site: Site) -> str:
    when = "every week except on holidays"
    if hours.day:
        days = (hours.day - today(site.settings.zone)).days
        when = f"in {counted(days, 'day')}" if days > 0 else "today"
    return when + ", once a member has come in" * hours.after_entry
