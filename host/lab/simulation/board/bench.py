"""What a simulated board is wired to, whichever way its firmware is run."""

import os
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import Any

from device.formats.settings import DEFAULTS
from device.formats.wiegand_frames import pack_pulses
from host.lab.simulation.board.runtime import wires
from host.lab.simulation.clock_chip import SimulatedDs3231
from host.lab.simulation.wiring import Wiring


class Bench(ABC):
    port: str  # the board's USB serial port
    poll_s = 0.02

    def __init__(self, settings: Mapping[str, object], clock: SimulatedDs3231) -> None:
        self.settings: dict[str, Any] = {**DEFAULTS, "salt": os.urandom(8).hex(), **settings}
        self.clock = clock
        self.history: list[tuple[int, int]] = []  # every change of an output: its pin and level
        self._levels: dict[int, int] = {}
        self._driven: dict[int, int] = {}
        self.wiring = Wiring(self.settings, self.drive)

    @property
    def unlocked(self) -> bool:
        return self.wiring.is_on("strike", self.level)

    def level(self, pin: int) -> int | None:
        """None while the board does not drive the pin."""
        return self._levels.get(pin)

    def drive(self, pin: int, level: int | None) -> None:
        """None leaves the pin to its pull resistor."""
        self._driven[pin] = wires.LOOSE if level is None else int(level)

    def send_frame(self, frame: str) -> None:
        """From the Wiegand reader: noughts and ones, with ? where both wires fell."""
        carried = self.wiring.carried(frame)
        for word in pack_pulses(carried) if carried else ():
            self._push(word)
        self.sync()

    def wait_for(self, pin: int, level: int, timeout_s: float) -> bool:
        """Whether the pin has that level now, or takes it in time, however briefly."""
        seen = len(self.history)
        return self.wait_until(
            lambda: self.level(pin) == level or (pin, level) in self.history[seen:], timeout_s
        )

    def wait_until(self, condition: Callable[[], object], timeout_s: float) -> bool:
        deadline = time.monotonic() + timeout_s
        while not condition() and time.monotonic() < deadline:
            time.sleep(self.poll_s)
        return bool(condition())

    @abstractmethod
    def skip(self, duration_ms: int) -> None:
        """Move the board's clock on, by less than six days at a time."""

    @abstractmethod
    def sync(self) -> None:
        """Wait until the firmware is running and has served its pins."""

    @abstractmethod
    def power_cycle(self) -> None: ...

    @abstractmethod
    def _push(self, word: int) -> None:
        """Into the FIFO of the reader's state machine."""

    def _record(self, pin: int, level: int) -> None:
        self._levels[pin] = level
        self.history.append((pin, level))

    def _transfer(self, kind: int, first: int = 0, second: int = 0) -> int:
        """The clock chip's answer to one of the I2C messages."""
        if kind == wires.I2C_START:
            return self.wiring.clock_answers() and self.clock.start(first, second)
        if kind == wires.I2C_READ:
            return self.clock.read()
        self.clock.write(first)
        return True
