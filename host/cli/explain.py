"""explain."""

import sys

import click

from host.api import explaining
from host.api.site import Site
from host.cli.main import EXIT_NO_MATCH
from host.cli.options import once, with_site
from host.cli.output import json_option, print_json, say


@click.command()
@click.argument("name")
@once("--door", "DOOR", "The door that they try.", required=True)
@once("--at", "TIME", 'Such as "2031-03-08 09:30", in the site\'s time zone. Default: now.')
@json_option
@with_site
def explain(site: Site, name: str, door: str, at: str | None, as_json: bool) -> None:
    """Say whether a door lets NAME in, and why. This runs the door's own code on what `flash` would send it.

    Exit status: 0 if they are admitted, 1 if not.
    """
    found = explaining.explain(site, name, door, at)
    if as_json:
        facts = {"name": found.person.name, "id": found.person.member_id, **found._asdict()}
        del facts["person"]
        grants = [
            {"group": group, **grant._asdict(), "covers": covers} for group, grant, covers in found.grants
        ]
        print_json(facts | {"at": found.at.isoformat(), "grants": grants})
    else:
        verdict = "admitted" if found.admitted else "refused"
        say(f"{found.person.title} is {verdict} at {found.door} on {found.at:%A %Y-%m-%d at %H:%M}.")
        for line in found.reason, *found.remarks:
            say(line)
    if not found.admitted:
        sys.exit(EXIT_NO_MATCH)
