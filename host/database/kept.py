"""Sites that `restore --force` replaced. Each is kept whole, inside its successor's folder."""

import time
from itertools import count
from pathlib import Path
from typing import NamedTuple

from host.database.doors import Doors
from host.database.people import People
from host.model.names import lookup

KEPT_FOLDER = "replaced"


class Erasable(NamedTuple):
    """What an erasure can take from a site. People go by name: one enrolled twice has two numbers."""

    fingers: set[tuple[str, str, int]]
    people: set[str]
    names: set[str]
    door_keys: set[bytes]


def new_place(folder: Path) -> Path:
    places = (folder / KEPT_FOLDER / f"{time.strftime('%Y-%m-%d')}-{number}" for number in count(1))
    (folder / KEPT_FOLDER).mkdir(mode=0o700, exist_ok=True)
    return next(place for place in places if not place.exists())


def erasable(people: People, doors: Doors) -> Erasable:
    present = {lookup(each.name): each.fingers for each in people.all()}
    return Erasable(
        {(name, finger.label, finger.enrolled_at) for name in present for finger in present[name]},
        set(present),
        set(map(lookup, people.names().values())),
        {door.key for door in doors.all()},
    )


def erase_alike(people: People, doors: Doors, before: Erasable, after: Erasable) -> None:
    """Take from a kept site what its successor lost between `before` and `after`."""
    for name, label, _ in before.fingers - after.fingers:
        if (person := people.find(name)) and (finger := person.finger(label)):
            people.remove_finger(finger)
    forgotten = before.names - after.names
    for person in filter(None, map(people.find, (before.people - after.people) | forgotten)):
        people.remove(person)
    for name in forgotten:
        people.forget(name)
    for door in doors.all():
        if door.key in before.door_keys - after.door_keys:
            doors.remove(door)
