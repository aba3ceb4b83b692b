"""Put a door's firmware, settings and key on a board."""

import ast
import json
import secrets
import time
from collections.abc import Callable
from typing import NamedTuple

from host.config.boards import Board
from host.config.door_file import DoorConfig
from host.database.doors import DoorRecord, new_key
from host.database.site import Site
from host.errors import RidgelatchError
from host.firmware import contents, steps
from host.firmware.compile import compile_module
from host.firmware.repl import Run, prompt
from host.link.client import DoorClient
from host.link.transport import SerialTransport

BOOT_TIMEOUT_S = 60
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


class Installed(NamedTuple):
    door: DoorRecord
    before: DoorRecord | None
    is_upgrade: bool  # which keeps the door's fingers and log


def install(
    site: Site, config: DoorConfig, port: str | None, replace: bool, advance: Callable[..., None]
) -> Installed:
    """A door that works keeps its place in the site until the new firmware has passed its trial."""
    before = site.doors.configured_as(config.name)
    port = _port_for(before, port)
    # The prompt starts the board's watchdog, which would not wait for the compiler.
    firmware = contents.firmware(config.settings, config.board.architecture)
    mpy_format = _mpy_format(config.board)
    with prompt(port) as run:
        board = _survey(run)
        _check_model(board, config.board, mpy_format, port)
        _check_not_another_door(board, site, config.name, port)
        if before and board.setting("key") == before.key.hex() and not replace:
            is_upgrade, key = True, before.key
        else:
            is_upgrade, key = False, new_key()
            if not replace:
                _check_unclaimed(board, before, port)
            if not before or not before.installed:
                with site.change():  # so that repeating an interrupted command recognises the board
                    site.doors.register(config.settings, port, key=key)
        salt = secrets.token_hex(8)
        application = contents.with_settings(firmware, config.settings | {"key": key.hex(), "salt": salt})
        if is_upgrade:
            plan = list(steps.upgrade(board.slot, application))
        else:
            plan = list(
                steps.first_install(application, board.flash_bytes if replace and board.launcher else 0)
            )
        for step in plan:
            run(step)
            advance(total=len(plan))
    _await_trial(config.name, key, port, salt)
    with site.change():
        door = site.doors.find(config.name)
        if not door or door.key != key:
            door = site.doors.register(config.settings, port, key=key)
        site.doors.installed(door, config.settings, port, config.text)
    return Installed(site.doors.get(config.name), before, is_upgrade)


def _port_for(door: DoorRecord | None, port: str | None) -> str:
    port = port or (door.port if door else None)
    if not port:
        raise RidgelatchError("Give the board's USB port with --port: `mpremote devs` lists them.")
    if door and door.simulated and port == door.port:
        raise RidgelatchError("A simulated door needs no install: restart `ridgelatch simulate door`.")
    return port


def _mpy_format(board: Board) -> int:
    """A .mpy file's second and third bytes give its format and its kind of machine code."""
    return int.from_bytes(compile_module("probe.py", NATIVE_PROBE, board.architecture)[1:3], "little")


def _survey(run: Run) -> Survey:
    run(steps.HELPERS)
    return Survey(*ast.literal_eval(run(steps.SURVEY)))


def _check_model(found: Survey, expected: Board, mpy_format: int, port: str) -> None:
    if not found.machine.endswith(expected.chip) or (" W " in found.machine) != expected.has_wifi:
        raise RidgelatchError(
            f'The board on {port} is a "{found.machine}", not a {expected.title}:'
            " correct `board` in the file."
        )
    if found.mpy_format & 0xFFFF != mpy_format:
        raise RidgelatchError(
            f"The MicroPython on {port} cannot load this firmware: put on release 1.25 to 1.29 for the"
            f" {expected.title} (on a Pico 2, the Arm build)."
        )


def _check_not_another_door(board: Survey, site: Site, name: str, port: str) -> None:
    for door in site.doors.all():
        if door.name != name and board.setting("key") == door.key.hex():
            raise RidgelatchError(
                f'The board on {port} is a door called "{door.name}" in this site:'
                " check the port, or free the board with `ridgelatch door retire`."
            )


def _check_unclaimed(board: Survey, door: DoorRecord | None, port: str) -> None:
    if board.slot:
        raise RidgelatchError(
            f'The board on {port} is a door called "{board.setting("name")}", with another key:'
            " check the port, or erase that door with --replace."
        )
    if board.launcher not in (b"", contents.launcher()):
        raise RidgelatchError(f"The board on {port} has a main.py of its own: overwrite it with --replace.")
    if door and door.installed and not door.simulated:
        raise RidgelatchError(
            f'Door "{door.name}" is on another board. If this one takes its place, add --replace;'
            " if it is a second door, give it another name."
        )


def _await_trial(name: str, key: bytes, port: str, salt: str) -> None:
    """The port goes away while the board restarts, and firmware on trial names no installation."""
    deadline = time.monotonic() + BOOT_TIMEOUT_S
    while time.monotonic() < deadline:
        time.sleep(RETRY_S)
        try:
            with SerialTransport(port) as transport:
                running = DoorClient(transport, key, name).status().install
        except RidgelatchError:
            continue
        if not salt.startswith(running):
            raise RidgelatchError(
                f'The new firmware failed its trial, so door "{name}" went back to the old:'
                " check the file's pins and the board's power."
            )
        if running:
            return
    raise RidgelatchError(
        f'Door "{name}" was written, but was not seen to run on {port}:'
        " check the file's pins, plug the board in again and repeat the command."
    )
