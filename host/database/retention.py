"""Keeping events for a set time and no longer."""

import time
from datetime import date
from typing import NamedTuple

from host.database.connection import Database, Traces
from host.database.events import UNLINK
from host.model.periods import Period, parse_period
from host.model.zones import local_time, start_of, today

# If the computer's clock leaps further than this, and no door agrees, its year may be wrong.
MOST_TRUSTED_LEAP_S = 180 * 86_400
# Conditions on an event: it is past its time, and there is something left to erase of it.
OLD = "sort_time < :start AND latest_time < :start"
DUE = f"{OLD} AND (NOT unread OR person NOTNULL)"


class Overdue(NamedTuple):
    events: int
    oldest: date | None


class Retention:
    def __init__(self, database: Database) -> None:
        self.database = database

    @property
    def period(self) -> Period | None:
        (text,) = self.database.column("SELECT keep_events FROM settings")
        return parse_period(text) if text else None

    def keep_for(self, period: Period | None) -> None:
        self.database.execute("UPDATE settings SET keep_events = ?", [period and str(period)])
        self._note_clock()

    def start(self, period: Period) -> int:
        """The first second that is kept today."""
        return start_of(period.first_day(today(self._zone)), self._zone)

    def expiry(self) -> int:
        """What is older than this must go. It is 0 while nothing may."""
        period = self.period
        return self.start(period) if period and not self.doubts_clock() else 0

    def overdue(self, start: int) -> Overdue:
        query = f"SELECT count(*), min(latest_time) FROM events WHERE {DUE}"
        count, oldest = self.database.execute(query, {"start": start}).fetchone()
        return Overdue(count, local_time(oldest, self._zone).date() if count else None)

    def doubts_clock(self) -> bool:
        (known,) = self.database.column("SELECT max(lived_through, expired_at) FROM site_clock")
        return bool(time.time() - known > MOST_TRUSTED_LEAP_S)

    def is_first_today(self) -> bool:
        (last,) = self.database.column("SELECT expired_at FROM site_clock")
        return local_time(last, self._zone).date() != today(self._zone)

    def erase(self, period: Period) -> int:
        """An alarm or a gap that nobody has seen stays until it is shown, but no longer names anyone."""
        with self.database.transaction():
            start = {"start": self.start(period)}
            erased = self.database.execute(f"DELETE FROM events WHERE {OLD} AND NOT unread", start).rowcount
            if self.database.execute(f"{UNLINK} WHERE {DUE}", start).rowcount or erased:
                self.database.note_erasure(Traces.LOG)
            self._note_clock()
        self.database.scrub_or_defer()
        return erased

    def _note_clock(self) -> None:
        self.database.execute("UPDATE site_clock SET expired_at = ?", [int(time.time())])

    @property
    def _zone(self) -> str:
        return str(self.database.column("SELECT zone FROM settings")[0])
