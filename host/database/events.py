"""The events collected from the doors."""

from __future__ import annotations

import json
import time
from typing import TYPE_CHECKING, NamedTuple

from device.formats.events import ALARMS, NAMES
from host.database.connection import Database

if TYPE_CHECKING:
    from host.link.client import LogBatch

LOST = "events_lost"
ALARM_KINDS = {NAMES[kind] for kind in ALARMS}


class Entry(NamedTuple):
    door: str
    sequence: int
    time: int | None
    uptime_s: int | None
    kind: str
    person: int | None
    score: float | None
    lost: int | None  # how many events the door overwrote before they were collected, or could not write

    @property
    def is_alarm(self) -> bool:
        return bool(self.lost) or self.kind in ALARM_KINDS


class Events:
    def __init__(self, database: Database) -> None:
        self.database = database

    def add(self, door: str, batch: LogBatch) -> int:
        """Returns how many were new.

        An event of unknown time sorts after its door's previous one. None is more recent than its
        collection, whatever a door's wrong clock says.
        """
        entries = [Entry(door, **event._asdict()) for event in batch.events]
        if batch.lost:
            first_kept = entries[0].sequence if entries else batch.next
            entries.insert(0, Entry(door, first_kept - 1, None, None, LOST, None, None, batch.lost))
        latest = self.database.execute(
            "SELECT sort_time FROM events WHERE door = ? ORDER BY id DESC LIMIT 1", [door]
        )
        (sort_time,) = latest.fetchone() or (0,)
        now, rows = int(time.time()), []
        for entry in entries:
            sort_time = min(entry.time or sort_time, now)
            rows.append((*entry, batch.log_id, sort_time if entry.time else now, sort_time, entry.is_alarm))
        columns = [*Entry._fields, "log_id", "latest_time", "sort_time", "unread"]
        added = self.database.executemany(
            f"INSERT OR IGNORE INTO events ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})",
            rows,
        ).rowcount
        for entry in entries:
            if entry.time and entry.uptime_s is not None:
                self._date_boot(entry, batch.log_id, entry.time - entry.uptime_s, now)
        return added

    def select(
        self,
        doors: list[str] | None = None,
        people: list[int] | None = None,
        since: int = 0,
        last: int | None = None,
        unread_too: bool = False,
    ) -> list[Entry]:
        """Oldest first. None leaves a filter off."""
        at_doors = "(:doors = 'null' OR door IN (SELECT value FROM json_each(:doors)))"
        rows = self.database.execute(
            f"SELECT {', '.join(Entry._fields)} FROM events WHERE id IN ("
            f" SELECT id FROM (SELECT id FROM events WHERE latest_time >= :since AND {at_doors}"
            "  AND (:people = 'null' OR person IN (SELECT value FROM json_each(:people)))"
            "  ORDER BY sort_time DESC, id DESC LIMIT :last)"
            f" UNION SELECT id FROM events WHERE unread AND :unread AND {at_doors}"
            ") ORDER BY sort_time, id",
            {
                "doors": json.dumps(doors),
                "people": json.dumps(people),
                "since": since,
                "last": last or -1,
                "unread": unread_too,
            },
        )
        return [Entry(*row) for row in rows]

    def unread(self) -> list[Entry]:
        """Alarms and gaps that have not been shown to anyone."""
        return self.select(since=2**62, unread_too=True)

    def mark_read(self, entries: list[Entry]) -> None:
        self.database.executemany(
            "UPDATE events SET unread = 0 WHERE unread AND door = ? AND sequence = ? AND kind = ?",
            [(entry.door, entry.sequence, entry.kind) for entry in entries],
        )

    def erase_before(self, moment: int) -> int:
        return self.database.execute("DELETE FROM events WHERE latest_time < ?", [moment]).rowcount

    def _date_boot(self, clock_set: Entry, log_id: str, booted_at: int, now: int) -> None:
        """Give times to the events since the door started, or since a gap, which may hide a start."""
        same_log = "door = :door AND log_id = :log AND sequence < :sequence"
        self.database.execute(
            "UPDATE events SET time = :booted + uptime_s, sort_time = min(:booted + uptime_s, :now),"
            " latest_time = min(:booted + uptime_s, :now)"
            f" WHERE {same_log} AND time IS NULL AND sequence >= coalesce(("
            f"  SELECT sequence + (kind != 'boot') FROM events WHERE {same_log}"
            f"  AND kind IN ('boot', 'clock_set', '{LOST}') ORDER BY sequence DESC LIMIT 1), 0)",
            {"door": clock_set.door, "log": log_id, "sequence": clock_set.sequence}
            | {"booted": booted_at, "now": now},
        )
