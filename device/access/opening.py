"""Whether the door is meant to be open to all: in its open hours, or unlocked for a while.

Loaded only on a door whose file gives it the right to open.
"""

from collections.abc import Callable
from typing import Protocol

from device.access.clock import Clock
from device.formats.events import OPEN_HOURS_BEGAN, OPEN_HOURS_ENDED, UNLOCK_BEGAN, UNLOCK_ENDED
from device.formats.orders import (
    AWAITS_ENTRY,
    CUT_SHORT,
    IN_FORCE,
    NOT_DUE,
    SET_BACK,
    pack_opening,
    unpack_opening,
)
from device.formats.roster import OPEN_AFTER_ENTRY, OPEN_HOURS
from sensor_drivers.viper import const

LARGEST_CORRECTION_S = const(120)  # a clock that moves further has jumped
UNREAD = const(-1)  # in place of where open hours stand


class Timetable(Protocol):
    @property
    def digest(self) -> bytes: ...

    def is_open(self, which: int, now: int | None, /) -> bool: ...


def scheduled(timetable: Timetable, now: int) -> int:
    """Where open hours stand if nobody has come in or ended them."""
    if timetable.is_open(OPEN_HOURS, now):
        return IN_FORCE
    return AWAITS_ENTRY if timetable.is_open(OPEN_AFTER_ENTRY, now) else NOT_DUE


class Opening:
    """Goes by the latest time that the door has seen, so that a clock set back reopens nothing."""

    def __init__(
        self,
        store: Timetable,
        clock: Clock,
        note: Callable[[int], None],
        latest_time: int,
        saved: bytes,
        save: Callable[[bytes], None],
    ) -> None:
        self.store = store
        self.clock = clock
        self.note = note
        self.saved, self.save = saved, save
        latest, self.is_cut_short = (unpack_opening(saved) or (0, True)) if saved else (0, False)
        self.latest = max(latest, latest_time)
        self.state = self._due = NOT_DUE
        # Neither is saved: after a power cut, an unlock is over and a member must come in again.
        self.until_s = 0
        self.has_entered = False
        self._booted_at = 0
        self._read_for: object = None
        self._must_save = False

    def unlock(self, until_s: int) -> None:
        """Until that uptime, which no setting of the clock moves."""
        self.until_s = until_s
        self.note(UNLOCK_BEGAN)

    def cut_short(self) -> None:
        self._end_unlock()
        self.is_cut_short = self._must_save = True

    def resume(self) -> None:
        """Undo `cut_short` for open hours, and believe a clock that was set back."""
        self.is_cut_short, self._must_save = False, True
        self.latest = self.clock.now or self.latest

    def step(self, is_locked_down: bool) -> bool:
        """Whether the door is open now."""
        if is_locked_down or self.clock.uptime_s >= self.until_s:
            self._end_unlock()
        state = self._judge()
        if is_locked_down and state in (IN_FORCE, AWAITS_ENTRY):
            state = NOT_DUE
        if state not in (IN_FORCE, AWAITS_ENTRY):
            self.has_entered = False
        if (state == IN_FORCE) != (self.state == IN_FORCE):
            self.note(OPEN_HOURS_BEGAN if state == IN_FORCE else OPEN_HOURS_ENDED)
        self._must_save |= state != self.state
        self.state = state
        return state == IN_FORCE or self.until_s > 0

    def remember(self) -> None:
        """Apart from `step`, so that the strike waits for no write and outlasts no failed one."""
        if self._must_save:
            self._must_save = False
            saved = pack_opening(self.latest, self.is_cut_short)
            if saved != self.saved:
                self.saved = saved
                self.save(saved)

    def _end_unlock(self) -> None:
        if self.until_s:
            self.until_s = 0
            self.note(UNLOCK_ENDED)

    def _judge(self) -> int:
        clock, store = self.clock, self.store
        now = clock.now
        if now is None:
            return NOT_DUE
        if abs(now - clock.uptime_s - self._booted_at) > LARGEST_CORRECTION_S:
            self.has_entered = False
        self._booted_at = now - clock.uptime_s
        self._must_save |= now < self.latest
        self.latest = latest = max(self.latest, now)
        if latest - now > LARGEST_CORRECTION_S:
            return SET_BACK
        if self._read_for != (latest // 60, store.digest):  # so the flash is read once a minute
            self._read_for, self._due = (latest // 60, store.digest), UNREAD
            if store.digest:
                self._due = scheduled(store, latest)
        if self._due == UNREAD:  # a fault or a damaged roster does not show that hours cut short are over
            return NOT_DUE
        if self._due == NOT_DUE:
            self._must_save |= self.is_cut_short
            self.is_cut_short = False
            return NOT_DUE
        if self.is_cut_short:
            return CUT_SHORT
        # Anybody who can cut the power and forge a time server must not get an open door for it.
        return IN_FORCE if self.has_entered else AWAITS_ENTRY if clock.is_hearsay else self._due
