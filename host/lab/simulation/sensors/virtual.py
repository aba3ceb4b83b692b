"""A simulated sensor behind an in-process port, on a clock that moves only when someone sleeps."""

from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType
from unittest import mock

from host.lab.simulation.sensors.simulated_sensor import SimulatedSensor
from host.sensors.port import BufferedPort
from sensor_drivers import ticks

WHOLE_IMAGE_BYTES = 1 << 17  # room for the upload of a sensor that takes no time


class VirtualClock:
    """Stands in for the `time` module."""

    def __init__(self, now: float = 0.0) -> None:
        self.now = now

    def monotonic(self) -> float:
        return self.now

    def sleep(self, seconds: float) -> None:
        self.now += seconds


@contextmanager
def virtual_time(start: float = 0.0) -> Iterator[VirtualClock]:
    """Put `sensor_drivers.ticks` on a virtual clock."""
    clock = VirtualClock(start)
    with mock.patch.object(ticks, "time", clock):
        yield clock


class VirtualPort(BufferedPort):
    """Behaves as `machine.UART` does, and so loses what does not fit in its buffer. `clock` may be `time`."""

    def __init__(self, sensor: SimulatedSensor, clock: VirtualClock | ModuleType, room: int = 4096) -> None:
        super().__init__()
        self.sensor = sensor
        self.clock = clock
        self.baud = 115200
        self.room = room

    def init(self, *, baudrate: int) -> None:
        self.any()
        self.baud = baudrate
        self.sensor.is_line_low = False  # the UART takes its pins

    def any(self) -> int:
        self.received += self.sensor.read(self.baud, self.clock.monotonic())
        del self.received[self.room :]
        return len(self.received)

    def write(self, data: bytes, /) -> int:
        self.any()
        self.sensor.write(bytes(data), self.baud, self.clock.monotonic())
        return len(data)
