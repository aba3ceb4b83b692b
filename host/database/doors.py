"""Doors, their keys, and what each was last known to hold."""

import json
import secrets
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from host.database.connection import Database
from host.errors import RidgelatchError
from host.link.simulated import discard, running_port
from host.model.access import unknown_door
from host.model.names import lookup

KEY_BYTES = 32


class DoorRecord(NamedTuple):
    name: str
    key: bytes
    settings: dict[str, Any]
    port: str | None
    simulated: bool
    installed: bool
    capacity: int | None  # in templates
    seen_at: int | None
    digest: bytes | None  # None when nobody knows
    people: frozenset[int]  # whom it may admit
    log_id: str | None
    log_next: int
    restored_revision: int | None  # that of the backup, from a restore until the door's next flash
    file: str | None  # the text of its door file, which the first release did not keep
    installed_at: float


class Doors:
    """Call whatever writes inside `Site.change()` or `Site.record()`."""

    def __init__(self, folder: Path, database: Database) -> None:
        self.folder = folder
        self.database = database

    def all(self) -> list[DoorRecord]:
        rows = self.database.execute(f"SELECT {', '.join(DoorRecord._fields)} FROM doors ORDER BY name")
        return [self._door(dict(zip(DoorRecord._fields, row, strict=True))) for row in rows]

    def names(self) -> list[str]:
        return [name for (name,) in self.database.execute("SELECT name FROM doors ORDER BY name")]

    def find(self, name: str) -> DoorRecord | None:
        return next((door for door in self.all() if lookup(door.name) == lookup(name)), None)

    def get(self, name: str) -> DoorRecord:
        if door := self.find(name):
            return door
        raise unknown_door(name, self.names())

    def configured_as(self, name: str) -> DoorRecord | None:
        """The door that a configuration file names. People's access and MQTT topics hang on its spelling."""
        door = self.find(name)
        if door and door.name != name:
            raise RidgelatchError(
                f'Door "{name}" is spelled "{door.name}" in the roster: write it so in the file.'
            )
        return door

    def register(
        self, settings: dict[str, Any], port: str | None, simulated: bool = False, key: bytes | None = None
    ) -> DoorRecord:
        """A new board, with a new key. One that it replaces can no longer be reached."""
        name = settings["name"]
        discard(self.folder, name)
        self.database.execute(
            "REPLACE INTO doors (name, key, settings, port, simulated) VALUES (?, ?, ?, ?, ?)",
            (name, key or new_key(), json.dumps(settings), port, simulated),
        )
        return self.get(name)

    def installed(
        self, door: DoorRecord, settings: dict[str, Any], port: str | None, file: str | None = None
    ) -> None:
        self._update(
            door,
            installed=True,
            settings=json.dumps(settings),
            port=port,
            file=file,
            installed_at=time.time(),
        )

    def take_over(self, door: DoorRecord) -> bool:
        """Learn of a door from another copy of this site. True if that copy knew of a later installation."""
        ours = self.find(door.name)
        is_same_board = ours is not None and ours.key == door.key
        if ours and is_same_board:
            self._update(ours, people=json.dumps(sorted(ours.people | door.people)))
        if ours and (ours.installed_at > door.installed_at or ours.installed > door.installed):
            return False
        if (
            ours
            and is_same_board
            and (ours.settings, ours.installed_at) == (door.settings, door.installed_at)
        ):
            return False
        if not is_same_board:
            self.database.execute("DELETE FROM doors WHERE name = ?", [ours.name if ours else door.name])
            self.database.execute(
                "INSERT INTO doors (name, key, settings, simulated, capacity, seen_at, people)"
                " VALUES (?, ?, '{}', ?, ?, ?, ?)",
                (
                    door.name,
                    door.key,
                    door.simulated,
                    door.capacity,
                    door.seen_at,
                    json.dumps([*door.people]),
                ),
            )
        self._update(
            door,
            settings=json.dumps(door.settings),
            port=None if door.simulated else door.port,
            installed=door.installed,
            file=door.file,
            installed_at=door.installed_at,
        )
        return True

    def seen(self, door: DoorRecord, digest: bytes | None, people: Iterable[int], capacity: int) -> None:
        self._update(
            door,
            seen_at=int(time.time()),
            digest=digest,
            people=json.dumps(sorted(people)),
            capacity=capacity,
        )

    def log_collected(self, door: DoorRecord, log_id: str, log_next: int) -> None:
        self._update(door, log_id=log_id, log_next=log_next)

    def doubt_all(self) -> None:
        self.database.execute(
            "UPDATE doors SET digest = NULL,"
            " restored_revision = coalesce(restored_revision, (SELECT revision FROM settings))"
        )

    def reconciled(self, door: DoorRecord) -> None:
        self._update(door, restored_revision=None)

    def remove(self, door: DoorRecord) -> None:
        self.database.execute("DELETE FROM doors WHERE name = ?", [door.name])
        discard(self.folder, door.name)

    def _door(self, row: dict[str, Any]) -> DoorRecord:
        row["settings"], row["people"] = json.loads(row["settings"]), frozenset(json.loads(row["people"]))
        if row["simulated"]:
            row["port"] = running_port(self.folder, row["name"])
        return DoorRecord(**row)

    def _update(self, door: DoorRecord, **values: object) -> None:
        columns = ", ".join(f"{column} = ?" for column in values)
        self.database.execute(f"UPDATE doors SET {columns} WHERE key = ?", [*values.values(), door.key])


def new_key() -> bytes:
    return secrets.token_bytes(KEY_BYTES)
