"""What a site remembers of each door's roster: which ones are its own, and who is on the present one."""

import json
import secrets
from typing import NamedTuple

from host.database.connection import Database
from host.database.doors import DoorRecord
from host.link.client import Status
from host.link.holdings import Held, Limits

# Above any that the first release counts to, so that a copy which still runs it is refused by the door.
FIRST_REVISION = 2**29
LARGEST_STEP = 256


class Stamp(NamedTuple):
    """Names one writing of a roster. The same contents, written again, get another."""

    revision: int
    digest: str

    @classmethod
    def of(cls, status: Status) -> "Stamp":
        return cls(status.revision, status.digest.hex())


class Lineage(NamedTuple):
    stamps: tuple[Stamp, ...] = ()  # the last that this site left on the door, and any it has sent since
    held: frozenset[Held] | None = None  # all that the door may hold, or None if it was never asked
    flashed_revision: int = 0  # the site's, at the door's last complete flash
    # The first release kept no stamps: only a bound on its own revisions, and perhaps the contents.
    inherited_revision: int | None = None
    inherited_digest: bytes | None = None

    def owns(self, status: Status) -> bool:
        """Whether the door holds this site's roster, or none. A damaged roster shows only its revision."""
        is_damaged = not any(status.digest)
        if is_damaged and not status.revision:
            return True
        if self.inherited_revision is not None and status.revision <= self.inherited_revision:
            return is_damaged or self.inherited_digest in (None, status.digest)
        if is_damaged:
            return any(stamp.revision == status.revision for stamp in self.stamps)
        return Stamp.of(status) in self.stamps

    def next_revision(self, status: Status) -> int:
        """The step is random, so that two copies of a site seldom take the same one."""
        latest = max(FIRST_REVISION, status.revision, *(stamp.revision for stamp in self.stamps))
        return latest + 1 + secrets.randbelow(LARGEST_STEP)

    def settled(self, status: Status, site_revision: int) -> "Lineage":
        """Once the door holds what the site wants. A later stamp is that of a flash still under way."""
        later = (stamp for stamp in self.stamps if stamp.revision > status.revision)
        return Lineage((Stamp.of(status), *later), self.held, site_revision)


class DoorRecords:
    """Call whatever writes inside `Site.record()`. A new board, having a new key, starts afresh."""

    def __init__(self, database: Database) -> None:
        self.database = database

    def get(self, door: DoorRecord) -> Lineage:
        row = self.database.execute(
            f"SELECT {', '.join(Lineage._fields)} FROM door_records WHERE door = ? AND key = ?",
            (door.name, door.key),
        ).fetchone()
        if not row:
            return Lineage()
        stamps, held = map(json.loads, row[:2])
        return Lineage(
            tuple(Stamp(*stamp) for stamp in stamps),
            None if held is None else frozenset(_held(*each) for each in held),
            *row[2:],
        )

    def put(self, door: DoorRecord, record: Lineage) -> None:
        held = None if record.held is None else sorted(record.held, key=lambda each: each[:3])
        self.database.execute(
            f"REPLACE INTO door_records (door, key, {', '.join(Lineage._fields)})"
            " SELECT name, key, ?, ?, ?, ?, ? FROM doors WHERE key = ?",
            (json.dumps(record.stamps), json.dumps(held), *record[2:], door.key),
        )


def _held(
    person: int, mark: str, entry_check: int, limits: tuple[list[list[int]], int | None, str] | None
) -> Held:
    if limits is None:
        return Held(person, mark, entry_check, None)
    windows, expires, zone = limits
    return Held(
        person, mark, entry_check, Limits(tuple((start, end) for start, end in windows), expires, zone)
    )
