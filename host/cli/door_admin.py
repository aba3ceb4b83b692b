"""door new, door check, door retire and door claim."""

from pathlib import Path
from typing import Any

import click

from host.cli.options import port_option, with_site
from host.cli.output import json_option, note, print_json, print_table, progress, say
from host.config.boards import BOARDS
from host.config.door_file import door_name, example, read_config
from host.database.site import Site
from host.private import write_private

SECRETS = ("wifi_password", "password", "authority")


@click.group()
def door() -> None:
    """Write or check a door's configuration, retire it, or give it its topic."""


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
    """Collect a door's log, erase its templates and passwords, take it off the broker, and forget its key."""
    from host.api import retiring

    with progress(f"Retiring {name}"):
        retired = retiring.retire(site, name, port, lost)
    say(f"Retired door {retired.name}." + ("" if lost else " It admits nobody now."))
    for line in retired.left_undone:
        say(line)


@door.command()
@click.argument("name")
@with_site
def claim(site: Site, name: str) -> None:
    """Give a door its MQTT topic, which another door has claimed.

    Do it only if that door is gone for good, or commands meant for it will open this one. If it belongs to
    another site on the same broker, set topic_prefix in this door's file and install it again.
    """
    from host.fleet import topics

    claiming = site.doors.get(name)
    say(f"{topics.claim(claiming)} is now door {claiming.name}'s. The door connects within a minute.")
