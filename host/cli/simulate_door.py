"""simulate door."""

import secrets
import shlex
import signal
import sys
import zlib
from contextlib import suppress
from pathlib import Path

import click

from host.cli.options import runtime_option, site_option
from host.cli.output import note, say
from host.cli.site import start_site
from host.config.door_file import example, parse_config, read_config
from host.database.site import exists, open_site
from host.errors import RidgelatchError
from host.lab.simulation.board import SimulatedBoard
from host.lab.simulation.doorway import SimulatedDoor, simulated_door
from host.lab.simulation.fingers import impression
from host.lab.simulation.posix import require_terminals
from host.lab.simulation.sensors.models import MODELS
from host.lab.simulation.sensors.platen import Image
from host.lab.simulation.sensors.simulated_sensor import SimulatedSensor
from host.prints.images import read_image

USUAL_NAME = "simulated"
PATIENCE_S = 10
LONGEST_SKIP_S = 86_400
ACTIONS = """\
  touch WORD     press an invented finger: the same word is always the same finger
  touch FILE     press the print in an image file, once: the door refuses an exact repeat
  button         press the exit button
  open, close    move the door
  tamper, seal   open or shut the enclosure
  skip SECONDS   move the door's clock on
  power          cut the power and bring it back
  quit"""


@click.command(epilog=f"\b\nThen type, or pipe in:\n{ACTIONS}")
@click.argument("file", required=False, type=click.Path(path_type=Path))
@runtime_option
@click.option("--sensor", "model", type=click.Choice(list(MODELS)), default="r307", show_default=True)
@site_option
def simulate_door(file: Path | None, runtime: str, model: str, folder: Path) -> None:
    """Run the real firmware on a simulated board with a simulated sensor, as a door of your site.

    This takes the place of `ridgelatch install FILE`; without a FILE the door is called "simulated".
    While it runs, enroll --door, flash, status and log reach it from another terminal.
    """
    require_terminals("`simulate door`")
    config = read_config(file) if file else parse_config(example(USUAL_NAME), Path())
    if not exists(folder):
        start_site(folder)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    was_unlocked = False

    def on_strike(unlocked: bool) -> None:
        nonlocal was_unlocked
        if unlocked != was_unlocked:
            say("The strike is UNLOCKED." if unlocked else "The strike is locked.")
        was_unlocked = unlocked

    sensor = SimulatedSensor(model, pace=0)
    with open_site(folder) as site, simulated_door(site, config, runtime, sensor, on_strike) as door:
        say(f"Door {config.name} is on port {door.board.port}")
        note(f"In another terminal, try: ridgelatch enroll Ada --door {shlex.quote(config.name)}")
        click.echo(f"Here, type:\n{ACTIONS}", err=True)
        with suppress(KeyboardInterrupt):
            _obey(door)


def _obey(door: SimulatedDoor[SimulatedBoard]) -> None:
    for line in sys.stdin:
        action, _, argument = line.strip().partition(" ")
        if action in ("quit", "exit", "q"):
            return
        try:
            _act(door, action, argument.strip().strip("\"'"))
        except (RidgelatchError, OSError) as error:
            note(f"Error: {error}")
    while not sys.stdin.isatty():  # in the background, with nothing to read
        signal.pause()


def _act(door: SimulatedDoor[SimulatedBoard], action: str, argument: str) -> None:
    match action:
        case "touch" if argument:
            say(f"Touch by {argument}: {door.touch(_finger(argument), PATIENCE_S).value}.")
        case "button":
            door.switch("exit", True)
            door.switch("exit", False)
            say("The exit button was pressed.")
        case "open" | "close":
            door.switch("contact", action == "open")
            say(f"The door is {'open' if action == 'open' else 'shut'}.")
        case "tamper" | "seal":
            door.switch("tamper", action == "tamper")
            say(f"The enclosure is {'open' if action == 'tamper' else 'shut'}.")
        case "skip" if argument.isdecimal() and len(argument) < 9 and int(argument) <= LONGEST_SKIP_S:
            door.board.skip(int(argument) * 1000)
            say(f"{argument} s have passed at the door.")
        case "skip":
            raise RidgelatchError(f"Give a whole number of seconds, up to {LONGEST_SKIP_S}.")
        case "power":
            door.board.power_cycle()
            say("The door has restarted.")
        case _ if action:
            click.echo(f"Type one of:\n{ACTIONS}", err=True)


def _finger(word: str) -> Image:
    path = Path(word).expanduser()
    if path.suffix or len(path.parts) > 1:
        return read_image(path)
    return impression(zlib.crc32(word.casefold().encode(errors="replace")), secrets.randbits(32))
