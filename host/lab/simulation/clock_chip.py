"""A simulated DS3231, from its data sheet. It knows 24-hour time only, and has no alarms."""

import json
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path

ADDRESS = 0x68
SECONDS, STATUS = 0x00, 0x0F
OSCILLATOR_STOPPED = 0x80
# Midnight on 1 January 2000, the alarms, control, status, ageing, and 25 °C.
AT_FIRST_POWER = bytes.fromhex("00000001010100 00000000000000 1c 88 00 1900")
CALENDAR = "%S%M%H0%u%d%m%y"  # the first seven registers in hexadecimal, since they are BCD


class SimulatedDs3231:
    """It runs on its battery, whatever the board does. `file` keeps it from one simulation to the next."""

    def __init__(self, file: Path | None = None, now: Callable[[], float] = time.time) -> None:
        self._file, self._now = file, now
        self._registers, self._counted_at = bytearray(AT_FIRST_POWER), now()
        self._pointer = 0
        if file and file.exists():
            registers, self._counted_at = json.loads(file.read_text())
            self._registers = bytearray(registers)

    def start(self, address: int, register: int) -> bool:
        """Whether it acknowledges. The time is latched for the whole transfer."""
        self._count()
        self._pointer = register
        return address == ADDRESS

    def read(self) -> int:
        return self._registers[self._next()]

    def write(self, byte: int) -> None:
        register = self._next()
        if register == SECONDS:
            self._counted_at = self._now()
        if register == STATUS:  # its flag can only be cleared
            byte &= self._registers[STATUS] | ~OSCILLATOR_STOPPED
        self._registers[register] = byte
        self._save()

    def skip(self, seconds: float) -> None:
        self._counted_at -= seconds
        self._save()

    def _next(self) -> int:
        register, self._pointer = self._pointer, (self._pointer + 1) % len(self._registers)
        return register

    def _count(self) -> None:
        seconds = int(self._now() - self._counted_at)
        self._counted_at += seconds
        with suppress(ValueError):  # what is no date does not count on
            second, minute, hour, _, day, month, year = (int(f"{byte:x}") for byte in self._registers[:7])
            then = datetime(2000 + year, month, day, hour, minute, second)
            self._registers[:7] = bytes.fromhex((then + timedelta(seconds=seconds)).strftime(CALENDAR))

    def _save(self) -> None:
        if self._file:
            draft = self._file.with_suffix(".new")
            draft.write_text(json.dumps([list(self._registers), self._counted_at]))
            draft.replace(self._file)
