"""MicroPython's `machine` module for a simulated board. Runs on CPython and on the unix port."""

import sys

import leads
from wires import BAUD, FEED, I2C_READ, I2C_START, I2C_WRITE, LEVEL, LOOSE, RESET_STATUS

from sensor_drivers import ticks

FEED_REPORT_MS = 200
UART_READ_BYTES = 1024
EIO = 5


def reset() -> None:
    sys.exit(RESET_STATUS)


class Pin:
    IN, OUT, OPEN_DRAIN, PULL_UP, PULL_DOWN = 0, 1, 2, 1, 2

    def __init__(self, number: int, mode: int = IN, pull: int = 0, value: int = 0) -> None:
        self.number = number
        self.pull = pull
        self.level = -1
        if mode != Pin.IN:
            self.value(value)

    def value(self, level: int | None = None) -> int:
        if level is None:
            held = leads.driven(self.number, LOOSE)
            return int(self.pull == Pin.PULL_UP if held == LOOSE else held)
        if int(level) != self.level:
            self.level = int(level)
            leads.send(LEVEL, self.number, self.level)
        return self.level


class UART:
    """The sensor's port. What is not read yet waits in the port, so a busy computer loses no bytes."""

    def __init__(self, number: int, tx: Pin, rx: Pin, rxbuf: int) -> None:
        self.port = open(int(sys.argv[3]), "r+b", 0)
        self.received = b""

    def init(self, baudrate: int) -> None:
        leads.ask(BAUD, baudrate)

    def any(self) -> int:
        if len(self.received) < UART_READ_BYTES:
            self.received += self.port.read(UART_READ_BYTES) or b""
        return len(self.received)

    def readinto(self, buffer: bytearray, count: int) -> int:
        count = min(count, self.any())
        buffer[:count] = self.received[:count]
        self.received = self.received[count:]
        return count

    def write(self, data: bytes) -> int | None:
        return self.port.write(data)

    def deinit(self) -> None:
        self.port.close()


class WDT:
    """The bench keeps the time, so that it also notices a process that has hung."""

    def __init__(self, timeout: int) -> None:
        self.timeout_ms = timeout
        self.reported_at = leads.real_ticks_ms()
        leads.send(FEED, timeout)

    def feed(self) -> None:
        leads.listen()
        if ticks.ticks_diff(leads.real_ticks_ms(), self.reported_at) >= FEED_REPORT_MS:
            self.reported_at = leads.real_ticks_ms()
            leads.send(FEED, self.timeout_ms)


class I2C:
    """The bus to the bench's clock chip."""

    def __init__(self, number: int, **options: object) -> None:
        pass

    def readfrom_mem(self, address: int, register: int, count: int) -> bytes:
        self._start(address, register)
        return bytes(leads.ask(I2C_READ) for _ in range(count))

    def writeto_mem(self, address: int, register: int, data: bytes) -> None:
        self._start(address, register)
        for byte in data:
            leads.ask(I2C_WRITE, byte)

    def _start(self, address: int, register: int) -> None:
        if not leads.ask(I2C_START, address, register):
            raise OSError(EIO)


class RTC:
    """The board's calendar is this computer's, which is not the firmware's to set."""

    def datetime(self, moment: tuple[int, ...]) -> None:
        pass
