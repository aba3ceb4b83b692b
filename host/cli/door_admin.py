"""door new, door check and door retire."""

import time
from pathlib import Path
from typing import Any

import click

from host.cli.options import port_option, with_site
from host.cli.output import json_option, note, print_json, print_table, progress, say
from host.errors import RidgelatchError
from host.firmware.boards import BOARDS
from host.site.door_config import door_name, example, read_config
from host.site.doors import Door
from host.site.private import write_private
from host.site.site import Site

ERASE_TIMEOUT_S = 300
ERASE_POLL_S = 0.5
SECRETS = ("wifi_password", "password", "authority")


@click.group()
def door() -> None:
    """Write or check a door's configuration, or retire a door."""


@door.command()
@click.argument("name")
@click.option("--board", type=click.Choice(list(BOARDS)), default="pico", show_default=True)
def new(name: str, board: str) -> None:
    """Write NAME.toml, a commented configuration to edit and install."""
    path = Path(f"{door_name(name)}.toml")
    write_private(path, example(name, board).encode(), replace=False)
    say(f"Wrote {path}.")
    note("Edit it to match your wiring, then give it to `ridgelatch install` or `ridgelatch simulate door`.")


@door.command()
@click.argument("file", type=click.Path(path_type=Path))
@json_option
def check(file: Path, as_json: bool) -> None:
    """Check a door's FILE without a board, and show the settings that it gives."""
    config = read_config(file)
    settings: dict[str, Any] = {"board": config.board.title} | config.settings
    for title in ("network", "wiegand"):
        table = settings.pop(title) or {}
        settings |= {
            f"{title}_{key}": "(set)" if key in SECRETS and value else value for key, value in table.items()
        }
    if as_json:
        print_json(settings)
    else:
        print_table(("Setting", "Value"), [row for row in settings.items() if row[1] is not None])


@door.command()
@click.argument("name")
@port_option
@click.option("--lost", is_flag=True, help="The board is broken or gone: forget it without erasing it.")
@with_site
def retire(site: Site, name: str, port: str | None, lost: bool) -> None:
    """Collect a door's log, erase every template on it, and forget its key."""
    retiring = site.doors.get(name)
    if not lost:
        try:
            with progress(f"Erasing {retiring.name}"):
                _empty(site, retiring, port)
        except RidgelatchError as error:
            raise RidgelatchError(
                f"Not retired: {error}. If the board is gone for good, add --lost."
            ) from None
    with site.change(erasing=True):
        site.doors.remove(retiring)
        for person in site.people.all():  # or a later door of this name would admit them
            if person.access.doors and retiring.name in person.access.doors:
                others = tuple(door for door in person.access.doors if door != retiring.name)
                site.people.set_access(person, person.access._replace(doors=others))
    left = "Its board still holds whatever it held." if lost else "It admits nobody now."
    say(f"Retired door {retiring.name}. {left}")


def _empty(site: Site, retiring: Door, port: str | None) -> None:
    from host.doors.flashing import flash
    from host.doors.roster import Roster
    from host.site.fleet import reach

    with reach(retiring, port) as client:
        status = client.status()
        with site.record():
            site.doors.seen(retiring, None, retiring.people, status.capacity)
        flash(client, Roster([], status.revision))
        deadline = time.monotonic() + ERASE_TIMEOUT_S
        while client.status().erasing:
            if time.monotonic() > deadline:
                raise RidgelatchError("the door is still erasing its flash; repeat the command")
            time.sleep(ERASE_POLL_S)
        batch = client.events(retiring.log_id, retiring.log_next)
    with site.record():
        site.events.add(retiring.name, batch)
