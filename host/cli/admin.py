"""admin and changes."""

import sys

import click

from host.api import admins
from host.api.site import Site
from host.cli.options import is_interactive, with_site
from host.cli.output import json_option, note, print_json, print_table, say
from host.errors import BadInput
from host.model.roles import Role

ROLES = click.Choice([role.value for role in reversed(Role)], case_sensitive=False)

password_option = click.option(
    "--password-stdin", "from_stdin", is_flag=True, help="Read the password from standard input."
)


@click.group()
def admin() -> None:
    """Say who may log in to the page of `ridgelatch serve`.

    A viewer only looks. Staff also look after people. An owner also runs doors, admins and settings.
    """


@admin.command()
@click.argument("name")
@click.option("--role", type=ROLES, help="Default: owner for the first admin, and viewer for any other.")
@password_option
@with_site
def add(site: Site, name: str, role: str | None, from_stdin: bool) -> None:
    """Make an account."""
    added = admins.add(site, name, _password(from_stdin), role)
    say(f"Added {added.name} as {added.role}.")
    if not role and added.role == Role.VIEWER:
        note("A viewer changes nothing: `ridgelatch admin role` gives more.")


@admin.command("list")
@json_option
@with_site
def list_admins(site: Site, as_json: bool) -> None:
    """Show the accounts and their roles."""
    rows = [(each.name, each.role) for each in admins.everyone(site)]
    if as_json:
        print_json([{"name": name, "role": role} for name, role in rows])
    elif rows:
        print_table(("Name", "Role"), rows)
    else:
        say("There are no admins yet: make one with `ridgelatch admin add NAME`.")


@admin.command("role")
@click.argument("name")
@click.argument("role", type=ROLES)
@with_site
def set_role(site: Site, name: str, role: str) -> None:
    """Change what an admin may do."""
    changed = admins.set_role(site, name, role)
    say(f"{changed.name} is now {changed.role}.")


@admin.command()
@click.argument("name")
@password_option
@with_site
def password(site: Site, name: str, from_stdin: bool) -> None:
    """Set a new password, and log the admin out."""
    say(f"{admins.set_password(site, name, _password(from_stdin)).name} has a new password.")


@admin.command()
@click.argument("name")
@with_site
def remove(site: Site, name: str) -> None:
    """Delete an account, and log it out."""
    say(f"Removed the admin {admins.remove(site, name).name}.")


@click.command()
@click.option("--last", type=int, default=50, show_default=True, metavar="N", help="How many to show.")
@json_option
@with_site
def changes(site: Site, last: int, as_json: bool) -> None:
    """Show who changed what and when, by a command or on the page. The newest comes last."""
    from host.api.changes import latest

    found = latest(site, last)[::-1]
    if as_json:
        print_json([each._asdict() | {"time": each.time.isoformat()} for each in found])
    elif found:
        print_table(
            ("Time", "Who", "What"),
            [
                ("", "", line) if index else (f"{each.time:%Y-%m-%d %H:%M:%S}", each.author, line)
                for each in found
                for index, line in enumerate(each.lines)
            ],
        )
    else:
        say("Nothing has been changed yet.")


def _password(from_stdin: bool) -> str:
    if from_stdin:
        given = sys.stdin.buffer.read(8 * admins.LONGEST_PASSWORD)
        return given.decode("utf-8-sig", "surrogateescape")
    if not is_interactive():
        raise BadInput("No terminal to ask for the password: pipe it in, with --password-stdin.")
    return str(click.prompt("Password", hide_input=True, confirmation_prompt=True, err=True))
