"""The events collected from the doors."""

from __future__ import annotations

import json
import sqlite3
import time
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from host.doors.client import LogBatch

LOST = "events_lost"


class Entry(NamedTuple):
    door: str
    sequence: int
    time: int | None
    uptime_s: int | None
    kind: str
    person: int | None
    score: float | None
    lost: int | None  # how many events the door overwrote before they were collected


class Events:
    def __init__(self, database: sqlite3.Connection) -> None:
        self.database = database

    def add(self, door: str, batch: LogBatch) -> int:
        """Returns how many were new.

        An event of unknown time sorts after its door's previous one, and may be as recent as its collection.
        """
        entries = [Entry(door, **vars(event), lost=None) for event in batch.events]
        if batch.lost:
            first_kept = entries[0].sequence if entries else batch.next
            entries.insert(0, Entry(door, first_kept - 1, None, None, LOST, None, None, batch.lost))
        latest = self.database.execute(
            "SELECT sort_time FROM events WHERE door = ? ORDER BY id DESC LIMIT 1", [door]
        )
        (sort_time,) = latest.fetchone() or (0,)
        rows = []
        for entry in entries:
            sort_time = entry.time or sort_time
            rows.append((*entry, batch.log_id, entry.time or max(sort_time, int(time.time())), sort_time))
        columns = [*Entry._fields, "log_id", "latest_time", "sort_time"]
        return self.database.executemany(
            f"INSERT OR IGNORE INTO events ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})",
            rows,
        ).rowcount

    def select(
        self,
        doors: list[str] | None = None,
        people: list[int] | None = None,
        since: int = 0,
        last: int | None = None,
    ) -> list[Entry]:
        """Oldest first. None leaves a filter off."""
        rows = self.database.execute(
            f"SELECT {', '.join(Entry._fields)} FROM events WHERE latest_time >= :since"
            " AND (:doors = 'null' OR door IN (SELECT value FROM json_each(:doors)))"
            " AND (:people = 'null' OR person IN (SELECT value FROM json_each(:people)))"
            " ORDER BY sort_time DESC, id DESC LIMIT :last",
            {"doors": json.dumps(doors), "people": json.dumps(people), "since": since, "last": last or -1},
        )
        return [Entry(*row) for row in rows][::-1]

    def erase_before(self, moment: int) -> int:
        return self.database.execute("DELETE FROM events WHERE latest_time < ?", [moment]).rowcount
