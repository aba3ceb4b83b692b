"""holiday."""

import click

from host.api import holidays
from host.api.site import Site
from host.cli.options import with_site
from host.cli.output import counted, json_option, print_json, print_table, say
from host.cli.reminders import remind_to_flash


@click.group()
def holiday() -> None:
    """Days on which a grant with hours is closed, unless it gives holiday hours.

    A grant whose hours are "always" opens on holidays too.
    """


@holiday.command()
@click.argument("days", metavar="DATE")
@click.option("--name", metavar="NAME", help="Such as Christmas.")
@with_site
def add(site: Site, days: str, name: str | None) -> None:
    """Make DATE a holiday. It may be a range of days, such as 2030-12-24..2030-12-26."""
    first, last, _ = holidays.add(site, days, name)
    say(f"{first:%a %Y-%m-%d} {'is a holiday' if first == last else f'to {last:%a %Y-%m-%d} are holidays'}.")
    remind_to_flash(site)


@holiday.command("list")
@click.option("--past", is_flag=True, help="Include those that are over.")
@json_option
@with_site
def list_holidays(site: Site, past: bool, as_json: bool) -> None:
    """Show the holidays to come."""
    listed = holidays.listed(site, past)
    if as_json:
        print_json([each._asdict() for each in listed])
    elif listed:
        print_table(("First day", "Last day", "Name"), listed)
    else:
        say("No holiday is to come: add one with `ridgelatch holiday add DATE`.")


@holiday.command()
@click.argument("days", metavar="DATE")
@with_site
def remove(site: Site, days: str) -> None:
    """Make DATE, or every day of a range, an ordinary day again."""
    say(f"Removed {counted(len(holidays.remove(site, days)), 'holiday')}.")
    remind_to_flash(site)
