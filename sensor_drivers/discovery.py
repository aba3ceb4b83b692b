"""Find which family of module is on a line, and at what rate, loading only the driver that is needed."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from sensor_drivers.errors import GARBLED, PASSWORD, SILENT, SensorError
from sensor_drivers.line import STRAY_BYTES, Line
from sensor_drivers.sensor import FASTEST_BAUD
from sensor_drivers.viper import const

if TYPE_CHECKING:
    from sensor_drivers.line import Port
    from sensor_drivers.sensor import Sensor

USUAL_RATES = const(2)  # a family's factory rate and its fastest
USUAL_PATIENCE_MS = const(120)
RARE_PATIENCE_MS = const(40)
SHORTEST_REPLY_BYTES = const(12)
BAUD_STEP = const(9600)

# Likeliest first: the name, the driver's file, a harmless command, how its reply starts, and the rates in
# steps, usual first.
FAMILIES = (
    (
        "ef01",
        "ef01",
        b"\xef\x01\xff\xff\xff\xff\x01\x00\x07\x13\x00\x00\x00\x00\x00\x1b",
        b"\xef\x01",
        bytes((6, 12, 1, 2, 4, 3, 5, 7, 8, 9, 10, 11, 100)),
    ),
    (
        "55aa",
        "id809",
        b"\x55\xaa\x00\x00\x01" + bytes(20) + b"\x01",
        b"\xaa\x55",
        bytes((12, 96, 48, 24, 6, 4, 2, 1)),
    ),
    (
        "gt",
        "gt521",
        b"\x55\xaa\x01\x00\x00\x00\x00\x00\x01\x00\x01\x01",
        b"\x55\xaa",
        bytes((1, 12, 2, 4, 6)),
    ),
)


def sweep(only: str | None) -> Iterator[tuple[str, int, int]]:
    """Every family and rate worth trying, likeliest first, with the time to wait for a reply."""
    for usual in (True, False):
        for family, _, _, _, steps in FAMILIES:
            for step in steps[:USUAL_RATES] if usual else steps[USUAL_RATES:]:
                if only in (None, family):
                    yield family, step * BAUD_STEP, USUAL_PATIENCE_MS if usual else RARE_PATIENCE_MS


def connect(line: Line, family: str, baud: int, patience_ms: int, max_baud: int) -> Sensor:
    """The module, brought up to speed, if it is of this family and listens at this rate."""
    _, driver, greeting, marker, _ = next(row for row in FAMILIES if row[0] == family)
    line.set_baud(baud)
    line.clear()
    line.send(greeting)
    line.wait(SHORTEST_REPLY_BYTES, patience_ms)
    heard = min(line.port.any(), STRAY_BYTES)
    if not heard:
        raise SensorError(SILENT)
    line.read(line.body, heard)
    if marker not in bytes(line.body[:heard]):
        raise line.fail(GARBLED)
    line.drain()
    sensor: Sensor = __import__("sensor_drivers." + driver, None, None, ("Driver",)).Driver(line)
    sensor.family = family
    sensor.set_speed(max_baud)
    return sensor


def discover(
    port: Port, idle: Callable[[], object], family: str | None = None, max_baud: int = FASTEST_BAUD
) -> Sensor:
    """The module on `port`. Sets no password or address, and writes nothing that cannot be set back."""
    line = Line(port, idle)
    reason = SILENT
    for slowness in (1, 2):  # the second round finds a module that was still starting
        for name, baud, patience_ms in sweep(family):
            try:
                return connect(line, name, baud, patience_ms * slowness, max_baud)
            except SensorError as error:
                if error.args[0] >= PASSWORD:
                    raise
                reason = max(reason, error.args[0])
    raise SensorError(reason)
