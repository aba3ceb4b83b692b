"""install."""

from pathlib import Path

import click

from host.cli.options import with_site
from host.cli.output import note, progress, say
from host.errors import RidgelatchError
from host.site.door_config import read_config
from host.site.site import Site


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--port", metavar="PORT", help="The board's USB port. Default: the one used last time.")
@click.option("--replace", is_flag=True, help="Erase the board and make it this door, with a new key.")
@with_site
def install(site: Site, file: Path, port: str | None, replace: bool) -> None:
    """Put the firmware and the door that FILE describes on a board that runs MicroPython.

    Run it again to upgrade, or after changing FILE: the door keeps its fingers and its log. An interrupted
    upgrade leaves the old firmware working. `ridgelatch door new NAME` writes a FILE to start from.
    """
    from host.firmware.install import install as install_door

    config = read_config(file)
    known = site.doors.configured_as(config.name)
    port = port or (known.port if known else None)
    if not port:
        raise RidgelatchError("Give the board's USB port with --port: `mpremote devs` lists them.")
    if known and known.simulated and port == known.port:
        raise RidgelatchError(
            f"A simulated door needs no install: restart `ridgelatch simulate door {file}`."
        )
    with progress(f"Installing {config.name}") as advance:
        is_upgrade = install_door(site, config, port, replace, advance)
    say(
        f"{'Upgraded' if is_upgrade else 'Installed'} door {config.name} on the"
        f" {config.board.title} at {port}."
    )
    if known and known.people and not known.simulated and not is_upgrade:
        note("Its old board keeps the templates it had: if you still have it, erase its flash.")
    note("Next: `ridgelatch flash`, which also sets its clock.")
