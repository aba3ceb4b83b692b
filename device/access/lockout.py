"""Counts failed touches on flash, and locks the sensor out after too many.

A touch is counted as a failure before it is compared and forgiven afterwards, so that cutting the power
at the right moment buys no free guess.
"""

import struct
from collections.abc import Callable
from typing import TYPE_CHECKING

from device.formats.events import LOCKOUT, LOCKOUT_ENDED
from device.storage.files import read_small, write_small
from sensor_drivers.viper import const

if TYPE_CHECKING:
    from device.formats.settings import Settings

FAILURES_BEFORE_LOCKOUT = const(5)
MAX_FAILURES = const(255)
MAX_DOUBLINGS = const(20)

GUARD_FILE = const("log/guard")
GUARD_VERSION = const(1)
GUARD_STATE = const("<BBB")  # version, failures in a row, whether their lockout is still to be served


class Guard:
    def __init__(self, root: str, settings: "Settings", note: Callable[[int], None]) -> None:
        self.path = root + GUARD_FILE
        self.settings = settings
        self.note = note
        self.failures = self.left_ms = 0
        self.locked_out = False
        saved = read_small(self.path)
        if len(saved) == struct.calcsize(GUARD_STATE) and saved[0] == GUARD_VERSION:
            _, self.failures, unserved = struct.unpack(GUARD_STATE, saved)
            if unserved:
                self._lock_out()
        elif saved:
            self.fail(FAILURES_BEFORE_LOCKOUT)

    def charge(self) -> int:
        """Count a touch that is about to be compared. Returns the count to keep if it fails."""
        failures = min(self.failures + 1, MAX_FAILURES)
        self._save(failures, failures >= FAILURES_BEFORE_LOCKOUT)
        return failures

    def fail(self, failures: int) -> None:
        self.failures = failures
        if failures >= FAILURES_BEFORE_LOCKOUT:
            self._lock_out()

    def forgive(self, admitted: bool) -> None:
        """The finger was known. Only one that got in also clears the failures before it."""
        if admitted:
            self.failures = 0
        self._save(self.failures, False)

    def expire(self) -> None:
        """End a lockout whose `left_ms` the door has counted down."""
        if self.locked_out and self.left_ms <= 0:
            self._save(self.failures, False)
            self.locked_out = False
            self.note(LOCKOUT_ENDED)

    def _lock_out(self) -> None:
        doublings = min(max(self.failures - FAILURES_BEFORE_LOCKOUT, 0), MAX_DOUBLINGS)
        self.left_ms = min(self.settings["lockout_ms"] << doublings, self.settings["lockout_cap_ms"])
        self.locked_out = True
        self.note(LOCKOUT)

    def _save(self, failures: int, unserved: bool) -> None:
        write_small(self.path, struct.pack(GUARD_STATE, GUARD_VERSION, failures, unserved))
