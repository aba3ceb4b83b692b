"""Doors, their keys, and what each was last known to hold."""

import json
import secrets
import sqlite3
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from host.errors import RidgelatchError
from host.site.people import lookup
from host.site.simulated import discard, running_port

KEY_BYTES = 32


class Door(NamedTuple):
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


class Doors:
    """Call whatever writes inside `Site.change()` or `Site.record()`."""

    def __init__(self, folder: Path, database: sqlite3.Connection) -> None:
        self.folder = folder
        self.database = database

    def all(self) -> list[Door]:
        rows = self.database.execute(f"SELECT {', '.join(Door._fields)} FROM doors ORDER BY name")
        return [self._door(dict(zip(Door._fields, row, strict=True))) for row in rows]

    def names(self) -> list[str]:
        return [name for (name,) in self.database.execute("SELECT name FROM doors ORDER BY name")]

    def find(self, name: str) -> Door | None:
        return next((door for door in self.all() if lookup(door.name) == lookup(name)), None)

    def get(self, name: str) -> Door:
        if door := self.find(name):
            return door
        raise unknown_door(name, self.names())

    def configured_as(self, name: str) -> Door | None:
        """The door that a configuration file names. People's access and MQTT topics hang on its spelling."""
        door = self.find(name)
        if door and door.name != name:
            raise RidgelatchError(
                f'Door "{name}" is spelled "{door.name}" in the roster: write it so in the file.'
            )
        return door

    def register(self, settings: dict[str, Any], port: str | None, simulated: bool = False) -> Door:
        """A new board, with a new key. One that it replaces can no longer be reached."""
        name = settings["name"]
        discard(self.folder, name)
        self.database.execute(
            "REPLACE INTO doors (name, key, settings, port, simulated) VALUES (?, ?, ?, ?, ?)",
            (name, secrets.token_bytes(KEY_BYTES), json.dumps(settings), port, simulated),
        )
        return self.get(name)

    def installed(self, door: Door, settings: dict[str, Any], port: str | None) -> None:
        self._update(door, installed=True, settings=json.dumps(settings), port=port)

    def seen(self, door: Door, digest: bytes | None, people: Iterable[int], capacity: int) -> None:
        self._update(
            door,
            seen_at=int(time.time()),
            digest=digest,
            people=json.dumps(sorted(people)),
            capacity=capacity,
        )

    def log_collected(self, door: Door, log_id: str, log_next: int) -> None:
        self._update(door, log_id=log_id, log_next=log_next)

    def doubt_all(self) -> None:
        self.database.execute(
            "UPDATE doors SET digest = NULL,"
            " restored_revision = coalesce(restored_revision, (SELECT revision FROM settings))"
        )

    def reconciled(self, door: Door) -> None:
        self._update(door, restored_revision=None)

    def remove(self, door: Door) -> None:
        self.database.execute("DELETE FROM doors WHERE name = ?", [door.name])
        discard(self.folder, door.name)

    def _door(self, row: dict[str, Any]) -> Door:
        row["settings"], row["people"] = json.loads(row["settings"]), frozenset(json.loads(row["people"]))
        if row["simulated"]:
            row["port"] = running_port(self.folder, row["name"])
        return Door(**row)

    def _update(self, door: Door, **values: object) -> None:
        columns = ", ".join(f"{column} = ?" for column in values)
        self.database.execute(f"UPDATE doors SET {columns} WHERE key = ?", [*values.values(), door.key])


def unknown_door(name: str, names: list[str]) -> RidgelatchError:
    known = f"the doors are {', '.join(names)}" if names else "add it with `ridgelatch install` first"
    return RidgelatchError(f'There is no door called "{name}": {known}.')
