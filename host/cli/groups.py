"""group."""

import click

from host.api import groups
from host.api.site import Site
from host.cli.options import once, with_site
from host.cli.output import counted, json_option, note, print_json, print_table, say, some_of
from host.cli.reminders import remind_to_flash
from host.model.grants import ALWAYS, CLOSED, doors_in_words


@click.group()
def group() -> None:
    """Give groups their doors and hours. Put people in them with `ridgelatch access NAME --groups`."""


@group.command()
@click.argument("name", metavar="GROUP")
@once("--doors", "NAMES", "With commas between, or all.", required=True)
@once("--hours", "HOURS", 'Such as "Mon-Fri 08:00-18:00", or always.', required=True)
@once("--holiday-hours", "TIMES", "Such as 10:00-14:00. Default: closed, unless the hours are always.")
@click.option("--replace", is_flag=True, help="Revoke the group's other grants.")
@with_site
def grant(site: Site, name: str, doors: str, hours: str, holiday_hours: str | None, replace: bool) -> None:
    """Add a grant to GROUP, and make the group if it is new. Any one of its grants is enough to enter."""
    granted = groups.grant(
        site, name, doors, hours, CLOSED if holiday_hours is None else holiday_hours, replace
    )
    if granted.is_new:
        say(f"Made the group {granted.group.name}, with no members yet.")
    _show([granted.group])
    if granted.group.members:
        remind_to_flash(site)


@group.command("list")
@click.argument("name", metavar="[GROUP]", required=False)
@json_option
@with_site
def list_groups(site: Site, name: str | None, as_json: bool) -> None:
    """Show each group's grants. With a GROUP, its members too."""
    listed = groups.listed(site) if name is None else [groups.get(site, name)]
    if as_json:
        print_json(
            [
                {
                    "name": each.name,
                    "grants": [grant._asdict() for grant in each.grants],
                    "members": [{"name": person.name, "id": person.member_id} for person in each.members],
                }
                for each in listed
            ]
        )
    elif not listed:
        say("There are no groups: make one with `ridgelatch group grant`.")
    else:
        _show(listed)
        for person in listed[0].members if name else ():
            say(person.title)


@group.command()
@click.argument("name", metavar="GROUP")
@click.argument("number", type=int)
@with_site
def revoke(site: Site, name: str, number: int) -> None:
    """Take away one of GROUP's grants. `group list` shows its NUMBER."""
    _show([groups.revoke(site, name, number)])
    remind_to_flash(site)


@group.command()
@click.argument("name", metavar="GROUP")
@click.argument("new_name")
@with_site
def rename(site: Site, name: str, new_name: str) -> None:
    """Give GROUP another name. It keeps its grants and members."""
    say(f"The group is now called {groups.rename(site, name, new_name).name}.")


@group.command()
@click.argument("name", metavar="GROUP")
@click.option("--force", is_flag=True, help="Remove it although it has members.")
@with_site
def remove(site: Site, name: str, force: bool) -> None:
    """Remove GROUP. Its members keep only their other grants."""
    removed, doorless = groups.remove(site, name, force)
    say(f"Removed the group {removed.name}, which had {counted(len(removed.members), 'member')}.")
    if doorless:
        note(f"Left with no door: {some_of([person.title for person in doorless])}.")
    if removed.members:
        remind_to_flash(site)


def _show(listed: list[groups.GroupListing]) -> None:
    rows: list[tuple[object, ...]] = []
    for name, grants, members in listed:
        rows += [
            (name, len(members), number, doors_in_words(doors), hours, ALWAYS if hours == ALWAYS else holiday)
            for number, (doors, hours, holiday) in enumerate(grants, 1)
        ] or [(name, len(members), "", "none", "", "")]
    print_table(("Group", "Members", "Grant", "Doors", "Hours", "On holidays"), rows)
