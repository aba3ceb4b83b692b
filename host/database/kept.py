"""Sites that `restore --force` replaced. Each is kept whole, inside its successor's folder."""

import time
from itertools import count
from pathlib import Path

from host.database.doors import Doors
from host.database.people import People
from host.model.names import lookup

KEPT_FOLDER = "replaced"
# An empty file beside a kept roster, named by the mark of something that is yet to be erased from it.
DUE = ".to-erase"


def new_place(folder: Path) -> Path:
    dated = (folder / KEPT_FOLDER / f"{time.strftime('%Y-%m-%d')}-{number}" for number in count(1))
    place = next(place for place in dated if not place.exists())
    place.parent.mkdir(mode=0o700, exist_ok=True)
    place.mkdir(mode=0o700)
    return place


def places(folder: Path) -> list[Path]:
    return sorted(place for place in folder.glob(f"{KEPT_FOLDER}/*") if place.is_dir())


def due(place: Path) -> list[Path]:
    return list(place.glob(f"*{DUE}"))


def erasable(people: People, doors: Doors) -> set[tuple[str, int]]:
    """The marks of what an erasure can take. A finger's has its date, since a new one may take its label."""
    marks = {(_mark("name", name), 0) for name in people.names().values()}
    for person in people.all():
        marks.add((_mark("person", person.name), 0))
        marks |= {(_mark("finger", person.name, each.label), each.enrolled_at) for each in person.fingers}
    return marks | {(_mark("door", door.key.hex()), 0) for door in doors.all()}


def erase(people: People, doors: Doors, marks: set[str]) -> None:
    for person in people.all():
        for finger in person.fingers:
            if _mark("finger", person.name, finger.label) in marks:
                people.remove_finger(finger)
        if marks & {_mark("person", person.name), _mark("name", person.name)}:
            people.remove(person)
    for name in people.names().values():
        if _mark("name", name) in marks:
            people.forget(name)
    for door in doors.all():
        if _mark("door", door.key.hex()) in marks:
            doors.remove(door)


def _mark(*words: str) -> str:
    """Spells out no name or key. People go by name, because one enrolled twice has two numbers."""
    import hashlib  # loads OpenSSL, which `list` has no use for

    return hashlib.sha256("\n".join(map(lookup, words)).encode()).hexdigest()
