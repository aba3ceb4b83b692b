"""The built-in modules of a lockstep board that lead to its wires: `machine`, `select` and USB."""

import errno
from collections.abc import Callable
from functools import partial
from types import SimpleNamespace
from typing import Any

from host.lab.simulation.clock_chip import SimulatedDs3231

IN, OUT, OPEN_DRAIN, PULL_UP = 0, 1, 2, 1
POLLIN, POLLOUT = 1, 4


def machine(read: Callable[[int], int], write: Callable[[int, int], None], chip: SimulatedDs3231) -> object:
    """`read` and `write` take a pin's number."""

    def pin(number: int, mode: int = IN, pull: int = 0, value: int = 0) -> object:
        if mode == IN:
            return SimpleNamespace(value=partial(read, number))
        write(number, value)
        return SimpleNamespace(value=partial(write, number))

    vars(pin).update(IN=IN, OUT=OUT, OPEN_DRAIN=OPEN_DRAIN, PULL_UP=PULL_UP)
    return SimpleNamespace(Pin=pin, I2C=lambda number, **options: _Bus(chip))


class _Bus:
    def __init__(self, chip: SimulatedDs3231) -> None:
        self._chip = chip

    def readfrom_mem(self, address: int, register: int, count: int) -> bytes:
        self._start(address, register)
        return bytes(self._chip.read() for _ in range(count))

    def writeto_mem(self, address: int, register: int, data: bytes) -> None:
        self._start(address, register)
        for byte in data:
            self._chip.write(byte)

    def _start(self, address: int, register: int) -> None:
        if not self._chip.start(address, register):
            raise OSError(errno.EIO, "no acknowledgement")


class Pipe:
    """One direction of the USB cable."""

    def __init__(self) -> None:
        self.buffer = self  # as sys.stdin has
        self.waiting = bytearray()

    def write(self, data: bytes) -> int:
        self.waiting += data
        return len(data)

    def read(self, count: int) -> bytes:
        data = bytes(self.waiting[:count])
        del self.waiting[:count]
        return data

    def readinto(self, buffer: bytearray) -> int:
        data = self.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)


class _Poll:
    def register(self, pipe: Pipe, event: int) -> None:
        self._pipe, self._event = pipe, event

    def poll(self, timeout_ms: int) -> list[Any]:
        return [(self._pipe, self._event)] if self._event == POLLOUT or self._pipe.waiting else []


select = SimpleNamespace(poll=_Poll, POLLIN=POLLIN, POLLOUT=POLLOUT)
