"""A simulated sensor behind an in-process port, on a clock that moves only when someone sleeps."""

from types import ModuleType

from host.lab.simulation.sensors.simulated_sensor import SimulatedSensor
from host.sensors.port import BufferedPort

WHOLE_IMAGE_BYTES = 1 << 17  # room for the upload of a sensor that takes no time


class VirtualClock:
    """Stands in for the `time` module."""

    def __init__(self, now: float = 0.0) -> None:
        self.now = now

    def monotonic(self) -> float:
        return self.now

    def sleep(self, seconds: float) -> None:
        self.now += seconds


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
