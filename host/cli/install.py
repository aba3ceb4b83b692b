"""install."""

import shlex
from pathlib import Path

import click

from host.api import install as installing
from host.api.site import Site
from host.cli.options import with_site
from host.cli.output import note, progress, say


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--port", metavar="PORT", help="The board's USB port. Default: the one used last time.")
@click.option("--replace", is_flag=True, help="Erase the board and make it this door, with a new key.")
@with_site
def install(site: Site, file: Path, port: str | None, replace: bool) -> None:
    """Put the firmware and the door that FILE describes on a board that runs MicroPython.

    Run it again to upgrade, or after changing FILE: the door keeps its fingers and its log. An upgrade that
    is interrupted, or fails in its first seconds, leaves the old firmware working.
    `ridgelatch door new NAME` writes a FILE to start from.
    """
    with progress(f"Installing {file.stem}") as advance:
        done = installing.install(site, file, port, replace, lambda _, total: advance(total=total))
    verb = "Upgraded" if done.is_upgrade else "Installed"
    say(f"{verb} door {done.name} on the {done.board} at {done.port}.")
    for line in done.left_undone:
        note(line)
    note("Next: `ridgelatch flash`, which also sets its clock.")
    if not done.is_upgrade:
        note(f"Then check its wiring with `ridgelatch door test {shlex.quote(done.name)}`.")
