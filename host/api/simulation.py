"""Simulated modules and doors, on serial ports that other programs can open."""

import itertools
import os
import secrets
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from host.api.arguments import checked
from host.config.door_file import DoorConfig, example, parse_config, read_config
from host.database.site import Site
from host.errors import BadInput, Conflict, Unavailable
from host.lab.simulation.board.launch import require_runtime
from host.lab.simulation.board.lockstep import LockstepBoard
from host.lab.simulation.board.process import SimulatedBoard
from host.lab.simulation.doorway import SPARE_PINS
from host.lab.simulation.doorway import SimulatedDoor as SimulatedDoor
from host.lab.simulation.fingers import impression
from host.lab.simulation.sensors import module_minutiae
from host.lab.simulation.sensors.faults import Fault as Fault
from host.lab.simulation.sensors.models import MODELS as MODELS
from host.lab.simulation.sensors.simulated_sensor import SimulatedSensor
from host.link import simulated
from host.prints.images import read_image
from host.prints.window import Pixels

USUAL_NAME = "simulated"


def require_terminals(what: str) -> None:
    """The ports are pseudo-terminals."""
    if not hasattr(os, "openpty"):
        raise Unavailable(f"{what} needs Linux or macOS: on Windows, use WSL, or try `ridgelatch demo`.")


@checked
def simulated_sensor(
    model: str,
    images: Sequence[Path] = (),
    seeds: Sequence[int] = (),
    *,
    touches: int = 1,
    faults: Sequence[Fault] = (),
    instant: bool = False,
) -> AbstractContextManager[str]:
    """Gives the port. The images, or `touches` impressions of each seed's finger, come round and round."""
    if images and seeds:
        raise BadInput("Give either image files or --finger, not both.")
    if touches < 1 or any(seed < 0 for seed in seeds):
        raise BadInput("Give 1 or more touches, and seeds of 0 or more.")
    sensor = SimulatedSensor(model, pace=0 if instant else 1)
    if images:
        sensor.queue(itertools.cycle([read_image(path) for path in images]))
    else:
        seeds = seeds or (1,)
        sensor.queue(impression(seeds[n // touches % len(seeds)], n) for n in itertools.count())
    for fault in faults:
        sensor.inject(fault)
    return _serve(sensor)


@checked
def door_config(file: Path | None = None) -> DoorConfig:
    return read_config(file) if file else parse_config(example(USUAL_NAME), Path())


@checked
@contextmanager
def simulated_door(
    site: Site,
    config: DoorConfig,
    runtime: str = "cpython",
    model: str = "r307",
    on_strike: Callable[[bool], None] = lambda unlocked: None,
    note: Callable[[str], None] = lambda advice: None,
) -> Iterator[SimulatedDoor]:
    """Takes the place of `install`: the site gains the door, and other commands reach it while it runs."""
    require_terminals("`simulate door`")
    require_runtime(runtime)
    if config.settings["network"] and runtime != "micropython":
        raise BadInput("A door with [network] is simulated with --runtime micropython: add that.")
    sensor, was_unlocked = SimulatedSensor(model, pace=0), False
    module_minutiae.load()

    def on_change(_pin: int, _level: int) -> None:
        nonlocal was_unlocked
        if board.unlocked != was_unlocked:
            was_unlocked = board.unlocked
            on_strike(was_unlocked)

    with (
        _serve(sensor) as sensor_port,
        simulated.claim(site.folder, config.name) as announce,
    ):
        before = site.doors.configured_as(config.name)
        settings = _enlist(site, config)
        if before and before.settings.get("network"):
            from host.fleet import retained  # loads the MQTT client

            for left_undone in retained.follow_install(before, site.doors.get(config.name)):
                note(left_undone)
        folder = simulated.board_folder(site.folder, config.name) / runtime
        if not folder.exists():
            simulated.discard(site.folder, config.name)  # no removal would reach the other runtime's flash
        board = SimulatedBoard(folder, settings, sensor_port, runtime, on_change)
        board.wiring.sensor = sensor
        board.wiring.settle()
        with board:
            announce(board.port)
            yield SimulatedDoor(board, sensor)


@checked
@contextmanager
def lockstep_door(
    site: Site, config: DoorConfig, flash: Path, model: str = "r307"
) -> Iterator[SimulatedDoor]:
    """Only this process reaches it, at `board.port`. It runs on any system."""
    sensor = SimulatedSensor(model, pace=0)
    board = LockstepBoard(flash, _enlist(site, config), sensor)
    with board.plugged_in():
        yield SimulatedDoor(board, sensor)


@checked
def touch_of(word: str) -> Pixels:
    """The print in the file of that name, or else a fresh impression of the finger that the word invents."""
    path = Path(os.path.expanduser(word))
    if os.path.isfile(path) or path.suffix or len(path.parts) > 1:
        return read_image(path)
    return impression(zlib.crc32(word.casefold().encode(errors="replace")), secrets.randbits(32))


def _serve(sensor: SimulatedSensor) -> AbstractContextManager[str]:
    require_terminals("`simulate sensor`")
    from host.lab.simulation.sensors.terminal import serve  # Windows cannot import it

    return serve(sensor)


def _enlist(site: Site, config: DoorConfig) -> dict[str, object]:
    """The board's settings."""
    with site.change():
        door = site.doors.configured_as(config.name)
        if door and not door.simulated:
            raise Conflict(f'"{door.name}" is a real door of this site: use another name or another --site.')
        door = door or site.doors.register(config.settings, None, simulated=True)
        site.doors.installed(door, config.settings, None, config.text)
    lights = {part: pin for part, pin in SPARE_PINS.items() if config.settings.get(part) is None}
    return {**config.settings, **lights, "key": door.key.hex()}
