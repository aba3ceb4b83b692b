"""Put a door's firmware, settings and key on a board."""

import ast
import json
import secrets
import time
from collections.abc import Callable
from typing import NamedTuple

from host.doors.client import DoorClient
from host.doors.transport import SerialTransport
from host.errors import RidgelatchError
from host.firmware import layout, steps
from host.firmware.boards import Board
from host.firmware.compile import compile_module
from host.firmware.repl import Run, prompt
from host.site.door_config import DoorConfig
from host.site.doors import Door
from host.site.site import Site

BOOT_TIMEOUT_S = 40
RETRY_S = 0.5
NATIVE_PROBE = "@micropython.viper\ndef probe():\n    pass\n"


class Survey(NamedTuple):
    machine: str
    mpy_format: int
    flash_bytes: int
    slot: str
    settings: bytes
    launcher: bytes

    def setting(self, name: str) -> object:
        try:
            return json.loads(self.settings).get(name)
        except ValueError:
            return None


def install(site: Site, config: DoorConfig, port: str, replace: bool, advance: Callable[..., None]) -> bool:
    """Returns whether it was an upgrade, which keeps the door's fingers and log."""
    with prompt(port) as run:
        board = _survey(run)
        _check_model(board, config.board, port)
        door = site.doors.configured_as(config.name)
        is_upgrade = bool(door and board.setting("key") == door.key.hex() and not replace)
        if not door or not is_upgrade:
            if not replace:
                _check_unclaimed(board, door, port)
            # The key is safe in the roster before any board depends on it.
            with site.change():
                door = site.doors.register(config.settings, port)
        salt = secrets.token_hex(8)
        settings = config.settings | {"key": door.key.hex(), "salt": salt}
        application = layout.application(settings, config.board.architecture)
        if is_upgrade:
            plan = list(steps.upgrade(board.slot, application))
        else:
            plan = list(
                steps.first_install(application, board.flash_bytes if replace and board.launcher else 0)
            )
        for step in plan:
            run(step)
            advance(total=len(plan))
    _await_door(door, port, salt)
    with site.change():
        site.doors.installed(door, config.settings, port)
    return is_upgrade


def _survey(run: Run) -> Survey:
    run(steps.HELPERS)
    return Survey(*ast.literal_eval(run(steps.SURVEY)))


def _check_model(found: Survey, expected: Board, port: str) -> None:
    is_pico_w = " W " in found.machine
    if not found.machine.endswith(expected.chip) or (
        expected.chip != "ESP32" and is_pico_w != expected.has_wifi
    ):
        raise RidgelatchError(
            f'The board on {port} is a "{found.machine}", not a {expected.title}:'
            " correct `board` in the file."
        )
    # A .mpy file's second and third bytes give its format and its kind of machine code.
    needed = int.from_bytes(compile_module("probe.py", NATIVE_PROBE, expected.architecture)[1:3], "little")
    if found.mpy_format & 0xFFFF != needed:
        raise RidgelatchError(
            f"The MicroPython on {port} cannot load this firmware: put on release 1.25 to 1.29 for the"
            f" {expected.title} (on a Pico 2, the Arm build)."
        )


def _check_unclaimed(board: Survey, door: Door | None, port: str) -> None:
    if board.slot:
        raise RidgelatchError(
            f'The board on {port} is a door called "{board.setting("name")}", with another key:'
            " check the port, or erase that door with --replace."
        )
    if board.launcher not in (b"", layout.launcher()):
        raise RidgelatchError(f"The board on {port} has a main.py of its own: overwrite it with --replace.")
    if door and door.installed and not door.simulated:
        raise RidgelatchError(
            f'Door "{door.name}" is on another board. If this one takes its place, add --replace;'
            " if it is a second door, give it another name."
        )


def _await_door(door: Door, port: str, salt: str) -> None:
    """The port goes away while the board restarts."""
    deadline = time.monotonic() + BOOT_TIMEOUT_S
    while time.monotonic() < deadline:
        time.sleep(RETRY_S)
        try:
            with SerialTransport(port) as transport:
                running = DoorClient(transport, door.key, door.name).status().install
        except RidgelatchError:
            continue
        if running and salt.startswith(running):
            return
        raise RidgelatchError(
            f'The new firmware did not start, so door "{door.name}" went back to the old:'
            " check the file's pins."
        )
    raise RidgelatchError(
        f'Door "{door.name}" was written but does not answer on {port}:'
        " plug it in again and repeat the command."
    )
