"""A whole door of a site, simulated: a board, its sensor, and a visitor who sees only lights and the lock."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import Enum
from typing import Any, Generic, TypeVar

from host.config.door_file import DoorConfig
from host.database.site import Site
from host.errors import RidgelatchError
from host.lab.simulation.board import SimulatedBoard
from host.lab.simulation.lockstep.board import LockstepBoard
from host.lab.simulation.sensors.platen import Image
from host.lab.simulation.sensors.simulated_sensor import SimulatedSensor
from host.link import simulated

ANSWER_TIMEOUT_S = 30
RED_LIGHT_S = 2  # one that stays on longer is a lockout
PRESS_S = 0.3

# Lights that the configuration leaves out go on pins that no board has.
SPARE_PINS = {"red_pin": 100, "buzzer_pin": 101}

_Board = TypeVar("_Board", SimulatedBoard, LockstepBoard)


class Answer(Enum):
    ADMITTED = "admitted"
    REFUSED = "refused (red light, long beep)"
    TRY_AGAIN = "try again (red blink)"
    TAKEN = "recognised or taken for enrolment (short beep)"
    LOCKED_OUT = "ignored: the door is locked out (steady red light)"
    NOTHING = "nothing happens"


class SimulatedDoor(Generic[_Board]):
    def __init__(self, board: _Board, sensor: SimulatedSensor) -> None:
        self.board: _Board = board
        self.sensor = sensor

    def touch(self, image: Image, patience_s: float = ANSWER_TIMEOUT_S) -> Answer:
        board = self.board
        red, buzzer = board.settings["red_pin"], board.settings["buzzer_pin"]
        if not board.wait_for(red, 0, RED_LIGHT_S):
            return Answer.LOCKED_OUT
        board.wait_for(buzzer, 0, RED_LIGHT_S)
        captures = self.sensor.platen.captures
        self.sensor.queue([image])
        board.wait_until(lambda: self.sensor.platen.captures > captures, patience_s)
        seen = len(board.history)

        def signals() -> set[int]:
            return {pin for pin, level in board.history[seen:] if level} & {red, buzzer}

        board.wait_until(signals, patience_s)
        board.sync()
        self.sensor.lift()
        if red in signals():
            return Answer.REFUSED if buzzer in signals() else Answer.TRY_AGAIN
        if not signals():
            return Answer.NOTHING
        opened = (board.settings["strike_pin"], board.settings["strike_active_high"]) in board.history[seen:]
        return Answer.ADMITTED if opened or board.unlocked else Answer.TAKEN

    def switch(self, part: str, is_active: bool) -> None:
        """`part` is exit, contact or tamper."""
        settings = self.board.settings
        if settings[f"{part}_pin"] is None:
            raise RidgelatchError(f"This door has no {part} switch: add one to its file.")
        self.board.drive(settings[f"{part}_pin"], is_active == settings[f"{part}_active_high"])
        self.board.sync()
        self.board.wait_until(lambda: False, PRESS_S)


@contextmanager
def simulated_door(
    site: Site,
    config: DoorConfig,
    runtime: str = "cpython",
    sensor: SimulatedSensor | None = None,
    on_strike: Callable[[bool], None] = lambda unlocked: None,
) -> Iterator[SimulatedDoor[SimulatedBoard]]:
    """Takes the place of `install`: the site gains the door, and other commands reach it while it runs."""
    from host.lab.simulation.sensors.terminal import serve  # Windows cannot import it

    if config.settings["network"] and runtime != "micropython":
        raise RidgelatchError("A door with [network] is simulated with --runtime micropython: add that.")
    sensor = sensor or SimulatedSensor(pace=0)
    with simulated.claim(site.folder, config.name) as announce, serve(sensor) as sensor_port:
        settings = _enlist(site, config)

        def on_change(pin: int, level: int) -> None:
            if pin == settings["strike_pin"]:
                on_strike(level == settings["strike_active_high"])

        folder = simulated.board_folder(site.folder, config.name) / runtime
        if not folder.exists():
            simulated.discard(site.folder, config.name)  # no removal would reach the other runtime's flash
        board = SimulatedBoard(folder, settings, sensor_port, runtime, on_change=on_change)
        for part in ("exit", "contact", "tamper"):
            if settings[f"{part}_pin"] is not None:
                board.drive(settings[f"{part}_pin"], not settings[f"{part}_active_high"])
        with board:
            announce(board.port)
            yield SimulatedDoor(board, sensor)


@contextmanager
def lockstep_door(site: Site, config: DoorConfig) -> Iterator[SimulatedDoor[LockstepBoard]]:
    """Only this process reaches it, at `board.port`, and it keeps nothing. It runs on any system."""
    sensor = SimulatedSensor(pace=0)
    board = LockstepBoard(_enlist(site, config), sensor)
    with board.plugged_in():
        yield SimulatedDoor(board, sensor)


def _enlist(site: Site, config: DoorConfig) -> dict[str, Any]:
    """The board's settings."""
    with site.change():
        door = site.doors.configured_as(config.name)
        if door and not door.simulated:
            raise RidgelatchError(
                f'"{door.name}" is a real door of this site: use another name or another --site.'
            )
        door = door or site.doors.register(config.settings, None, simulated=True)
        site.doors.installed(door, config.settings, None, config.text)
    lights = {part: pin for part, pin in SPARE_PINS.items() if config.settings[part] is None}
    return config.settings | lights | {"key": door.key.hex()}
