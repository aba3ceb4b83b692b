"""The events collected from the doors."""

import json
import math
import time
from array import array
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from typing import TYPE_CHECKING, Any, NamedTuple

from device.formats.events import Event, finger_label
from host.database.connection import Database, Traces
from host.database.event_search import EventSearch, Place, distinct, find
from host.model.event_kinds import ALARM_KINDS, LOST, reason
from host.model.zones import local_time

if TYPE_CHECKING:
    from host.link.client import LogBatch

PAGE = 1000  # events fetched at once
REPORTED = ("sequence", "time", "uptime_s", "kind", "person", "score", "lost", "credential")
# A name that several have had comes with the member ID.
PERSON = (
    "coalesce((SELECT name || coalesce((SELECT ' (' || who.member_id || ')' FROM people"
    " WHERE lookup = who.lookup AND id_lookup != who.id_lookup), '')"
    " FROM people AS who WHERE number = person), 'person ' || person)"
)
FORGOTTEN = "SELECT number FROM forgotten_numbers"
UNLINK = "UPDATE events SET person = NULL, finger = NULL, score = NULL"
UNLINKED = dict.fromkeys(("person", "finger", "score"))


class LoggedEvent(NamedTuple):
    time: datetime | None  # in the site's zone
    door: str
    sequence: int
    kind: str
    person: str | None
    score: float | None
    uptime_s: int | None  # stands in for a time that the door did not know
    lost: int | None  # how many events the door overwrote before they were collected, or could not write
    credential: str | None  # such as "finger" or "card+pin"
    finger: str | None  # its label when the event was collected
    id: int
    unread: bool  # an alarm or a gap that nobody has been shown

    @property
    def reason(self) -> str | None:
        """Why somebody was refused, in plain words."""
        return reason(self.kind, self.credential)


class Excerpt(NamedTuple):
    events: Iterator[LoggedEvent]  # oldest first, fetched as they are needed
    names: set[str]  # of its doors, people and fingers
    unread: set[int]  # the ids of its alarms and gaps that nobody has been shown
    unread_elsewhere: int  # how many more of those it leaves out


class Erased(NamedTuple):
    events: int
    unread_kept: int  # alarms and gaps that are as old, but that nobody has been shown


class Events:
    def __init__(self, database: Database) -> None:
        self.database = database

    def add(self, door: str, batch: "LogBatch", expiry: int = 0) -> int:
        """Returns how many were new. What is older than `expiry` is never stored, so it needs no erasing.

        An event of unknown time sorts after its door's previous one. None is more recent than its
        collection, whatever a door's wrong clock says.
        """
        events = [self._row(event) for event in batch.events]
        if batch.lost:
            first_kept = batch.events[0].sequence if events else batch.next
            unknown = dict.fromkeys(REPORTED)
            events.insert(0, unknown | {"sequence": first_kept - 1, "kind": LOST, "lost": batch.lost})
        if not events:
            return 0
        latest = self.database.column(
            "SELECT sort_time FROM events WHERE id = (SELECT max(id) FROM events WHERE door = ?)", door
        )
        sort_time, now, added = max(latest, default=0), int(time.time()), 0
        earliest, start = now, 0
        for event in events:
            sort_time = min(event["time"] or sort_time, now)
            earliest = min(earliest, event["time"] - (event["uptime_s"] or 0) if event["time"] else now)
            row = event | {"door": door, "log_id": batch.log_id, "sort_time": sort_time}
            row["latest_time"] = latest_time = sort_time if event["time"] else now
            row["unread"] = bool(event["lost"]) or event["kind"] in ALARM_KINDS
            if latest_time >= expiry:
                added += self._insert(row)
            elif row["unread"]:
                added += self._insert(row | UNLINKED)
            if event["time"] and event["uptime_s"] is not None:
                self._date_boot(row | {"booted": event["time"] - event["uptime_s"], "now": now}, start)
            if event["kind"] in ("boot", "clock_set"):
                start = event["sequence"]
        self._keep_in_order(door, earliest)
        return added

    def select(self, search: EventSearch, last: int | None = None, unread_too: bool = False) -> Excerpt:
        """Only the ids are kept, so that a slow reader holds up no writer."""
        columns = "id, door, person, finger"
        rows: Iterable[Any] = find(self.database, search, columns, last)
        if unread_too:
            rows = dict.fromkeys([*rows, *find(self.database, search._replace(unread=True), columns)])
        ids, named = array("q"), set()
        for row in rows:
            ids.append(row[0])
            named.add(row[1:])
        ids.reverse()
        people = json.dumps([person for _, person, _ in named])
        names = {text for door, _, finger in named for text in (door, finger or door)}.union(
            self.database.column(
                "SELECT name FROM people WHERE number IN (SELECT value FROM json_each(?))", people
            )
        )
        unread = set(self.database.column("SELECT id FROM events WHERE unread"))
        shown = unread.intersection(ids)
        return Excerpt(self._fetch(ids), names, shown, len(unread - shown))

    def page(self, search: EventSearch, size: int) -> tuple[list[LoggedEvent], Place | None]:
        """The newest, newest first, and the place of the last if there are older ones."""
        places = [Place(*row) for row in find(self.database, search, "sort_time, id", size + 1)]
        events = list(self._fetch([place.id for place in places[:size]]))
        return events, places[size - 1] if len(places) > size else None

    def reach_of(self, count: int) -> int:
        """The time of the newest event beyond the latest `count`, or 0 if there is none."""
        query = "SELECT sort_time FROM events ORDER BY sort_time DESC LIMIT 1 OFFSET ?"
        return int(max(self.database.column(query, count), default=0))

    def unread_by_door(self) -> dict[str, int]:
        return dict(
            self.database.execute(
                "SELECT door, count(*) FROM events INDEXED BY events_unread WHERE unread GROUP BY door"
            )
        )

    def mark_read(self, ids: Iterable[int]) -> None:
        self.database.executemany("UPDATE events SET unread = 0 WHERE id = ?", zip(ids))

    def erase_before(self, moment: int) -> Erased:
        erased = self.database.execute("DELETE FROM events WHERE latest_time < ? AND NOT unread", [moment])
        self.database.note_erasure(Traces.LOG)
        kept = self.database.column("SELECT id FROM events WHERE latest_time < ? AND unread", moment)
        return Erased(erased.rowcount, len(kept))

    def door_names(self) -> list[str]:
        """Retired doors included."""
        return distinct(self.database, "door")

    def _row(self, event: Event) -> dict[str, Any]:
        """A door goes on naming somebody by number after the site has forgotten them."""
        row = {column: getattr(event, column) for column in REPORTED}
        if event.person and self.database.column(f"{FORGOTTEN} WHERE number = ?", event.person):
            return row | UNLINKED
        if event.person and event.finger_mark:
            labels = self.database.column("SELECT label FROM fingers WHERE person = ?", event.person)
            row["finger"] = finger_label(event.finger_mark, labels)
        return row

    def _insert(self, row: dict[str, Any]) -> int:
        statement = f"INSERT OR IGNORE INTO events ({', '.join(row)}) VALUES (:{', :'.join(row)})"
        return self.database.execute(statement, row).rowcount

    def _keep_in_order(self, door: str, earliest: int) -> None:
        """No event sorts after its door's next one, as it would once a fast clock was put right."""
        rows = self.database.execute(
            "SELECT id, sort_time FROM events WHERE +door = ? AND sort_time >= ?", (door, earliest)
        )
        limit = math.inf
        for event, sort_time in sorted(rows, reverse=True):
            if sort_time > (limit := min(limit, sort_time)):
                self.database.execute("UPDATE events SET sort_time = ? WHERE id = ?", (limit, event))

    def _fetch(self, ids: Sequence[int]) -> Iterator[LoggedEvent]:
        (zone,) = self.database.column("SELECT zone FROM settings")
        for start in range(0, len(ids), PAGE):
            page = self.database.execute(
                f"SELECT time, door, sequence, kind, {PERSON}, score, uptime_s, lost, credential, finger,"
                " events.id, unread FROM json_each(?) AS page, events WHERE events.id = value"
                " ORDER BY page.key",
                [json.dumps(list(ids[start : start + PAGE]))],
            )
            for moment, *rest, unread in page.fetchall():
                yield LoggedEvent._make((local_time(moment, zone) if moment else None, *rest, bool(unread)))

    def _date_boot(self, clock_set: dict[str, Any], start: int) -> None:
        """Give times to the events since the door started, or since a gap, which may hide a start.

        It goes back no further than the event numbered `start`, which may have been too old to store.
        """
        same_log = "door = :door AND log_id = :log_id AND sequence >= :start AND sequence < :sequence"
        self.database.execute(
            "UPDATE events SET time = :booted + uptime_s, sort_time = min(:booted + uptime_s, :now),"
            " latest_time = min(:booted + uptime_s, :now)"
            f" WHERE {same_log} AND time IS NULL AND sequence >= coalesce(("
            f"  SELECT sequence + (kind != 'boot') FROM events WHERE {same_log}"
            f"  AND kind IN ('boot', 'clock_set', '{LOST}') ORDER BY sequence DESC LIMIT 1), 0)",
            clock_set | {"start": start},
        )
