"""A simulated sensor behind an in-process port, on a clock that moves only when someone sleeps."""

from collections.abc import Iterator
from contextlib import contextmanager
from unittest import mock

from host.lab.simulation.sensors.simulated_sensor import SimulatedSensor
from sensor_drivers import ticks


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


class VirtualPort:
    """Behaves as `machine.UART` does, and so loses what does not fit in its buffer."""

    def __init__(self, sensor: SimulatedSensor, clock: VirtualClock, room: int = 4096) -> None:
        self.sensor = sensor
        self.clock = clock
        self.baud = 115200
        self.room = room
        self.received = bytearray()
        self.lost_bytes = 0

    def init(self, *, baudrate: int) -> None:
        self.any()
        self.baud = baudrate
        self.sensor.is_line_low = False  # the UART takes its pins

    def any(self) -> int:
        self.received += self.sensor.read(self.baud, self.clock.now)
        self.lost_bytes += max(0, len(self.received) - self.room)
        del self.received[self.room :]
        return len(self.received)

    def readinto(self, buffer: bytearray, count: int, /) -> int:
        count = min(count, len(buffer), self.any())
        buffer[:count] = self.received[:count]
        del self.received[:count]
        return count

    def write(self, data: bytes, /) -> int:
        self.any()
        self.sensor.write(bytes(data), self.baud, self.clock.now)
        return len(data)
