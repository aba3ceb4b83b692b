"""install."""

from pathlib import Path

import click

from host.cli.options import with_site
from host.cli.output import note, progress, say
from host.config.door_file import read_config
from host.database.site import Site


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
    from host.api.install import install as install_door
    from host.fleet.topics import follow_install

    config = read_config(file)
    with progress(f"Installing {config.name}") as advance:
        door, known, is_upgrade = install_door(site, config, port, replace, advance)
    say(
        f"{'Upgraded' if is_upgrade else 'Installed'} door {door.name} on the"
        f" {config.board.title} at {door.port}."
    )
    if known and (left_undone := follow_install(known, door)):
        note(left_undone)
    if known and known.people and not known.simulated and not is_upgrade:
        note("Its old board keeps the templates it had: if you still have it, erase its flash.")
    note("Next: `ridgelatch flash`, which also sets its clock.")
