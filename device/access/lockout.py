"""Counts failed attempts, and locks everybody out after too many.

An attempt is saved as a failure before it is compared and forgiven afterwards, so that cutting the power
at the right moment buys no free guess.
"""

from collections.abc import Callable

from device.formats.events import LOCKOUT, LOCKOUT_CLEARED, LOCKOUT_ENDED
from device.formats.settings import DoorSettings
from device.formats.small_files import pack_guard, unpack_guard
from sensor_drivers.viper import const

FAILURES_BEFORE_LOCKOUT = const(5)
MAX_FAILURES = const(255)
MAX_DOUBLINGS = const(20)


class Guard:
    def __init__(
        self, settings: DoorSettings, note: Callable[[int], None], saved: bytes, save: Callable[[bytes], None]
    ) -> None:
        self.settings = settings
        self.note = note
        self.save = save
        self._saved = saved
        self.left_ms = 0
        self.owed = 0  # 1 after guesses that came to no count: a restart would count them
        self.on_clear: Callable[[], None] | None = None
        self.locked_out = False
        damaged = (FAILURES_BEFORE_LOCKOUT, True)
        self.failures, is_unserved = (unpack_guard(saved) or damaged) if saved else (0, False)
        if is_unserved:
            self._lock_out()

    def charge(self) -> int:
        """Count an attempt that is about to be compared. Returns the count to keep if it fails."""
        failures = min(self.failures + 1, MAX_FAILURES)
        self._keep(failures, failures >= FAILURES_BEFORE_LOCKOUT)
        return failures

    def fail(self, failures: int) -> None:
        self.failures = failures
        if failures >= FAILURES_BEFORE_LOCKOUT:
            self._lock_out()

    def forgive(self, admitted: bool) -> None:
        """The credential was known. Only one that got in also clears the failures before it."""
        if admitted:
            self.failures = self.owed = 0
        # A card cannot wait for an erase, so where there is a reader the next attempt is charged in advance.
        # A restart cannot tell that from an attempt that was cut short, and counts it.
        in_advance = 1 if self.settings["reader"] else 0
        self._keep(min(self.failures + self.owed, MAX_FAILURES) or in_advance, False)

    def clear(self) -> None:
        """On the owner's order."""
        self._keep(0, False)
        self.failures = self.left_ms = 0
        self.locked_out = False
        self.note(LOCKOUT_CLEARED)
        if self.on_clear:
            self.on_clear()

    def advance(self, elapsed_ms: int) -> None:
        if self.left_ms > 0:
            self.left_ms -= elapsed_ms

    def expire(self) -> None:
        """End a lockout that has run its time."""
        if self.locked_out and self.left_ms <= 0:
            self._keep(self.failures, False)
            self.locked_out = False
            self.note(LOCKOUT_ENDED)

    def _keep(self, failures: int, is_unserved: bool) -> None:
        """A touch may be charged at its first look and again at its end, for one write."""
        state = pack_guard(failures, is_unserved)
        if state != self._saved:
            self._saved = b""  # should the write fail
            self.save(state)
            self._saved = state

    def _lock_out(self) -> None:
        doublings = min(max(self.failures - FAILURES_BEFORE_LOCKOUT, 0), MAX_DOUBLINGS)
        self.left_ms = min(self.settings["lockout_ms"] << doublings, self.settings["lockout_cap_ms"])
        self.locked_out = True
        self.note(LOCKOUT)
