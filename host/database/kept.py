"""Rosters that `restore --force` replaced. Each is kept as a site of its own, inside the site's folder."""

import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from host.errors import RidgelatchError
from host.model.names import lookup

if TYPE_CHECKING:
    from host.database.site import Site

KEPT_FOLDER = "replaced"


class Holdings(NamedTuple):
    """What an erasure can take from a site. People go by name: one enrolled twice has two numbers."""

    fingers: set[tuple[str, str, int]]
    people: set[str]
    names: set[str]
    door_keys: set[bytes]


def new_place(folder: Path) -> Path:
    places = (folder / KEPT_FOLDER / f"{time.strftime('%Y-%m-%d')}-{number}" for number in count(1))
    (folder / KEPT_FOLDER).mkdir(mode=0o700, exist_ok=True)
    return next(place for place in places if not place.exists())


@contextmanager
def erasing_alike(site: "Site") -> Iterator[None]:
    """Whatever is erased from `site` meanwhile goes from its kept rosters too, and first."""
    from host.database.site import open_site

    places = [place for place in site.folder.glob(f"{KEPT_FOLDER}/*") if place.is_dir()]
    if not places:
        yield
        return
    before = _holdings(site)
    yield
    after = _holdings(site)
    gone = Holdings(
        before.fingers - after.fingers,
        before.people - after.people,
        before.names - after.names,
        before.door_keys - after.door_keys,
    )
    for place in places if any(gone) else ():
        try:
            with open_site(place) as kept, kept.change(erasing=True):
                _erase(kept, gone)
        except RidgelatchError:
            shutil.rmtree(place)  # nobody can be picked out of a damaged file


def _holdings(site: "Site") -> Holdings:
    people = site.people.all()
    return Holdings(
        {(lookup(each.name), finger.label, finger.enrolled_at) for each in people for finger in each.fingers},
        {lookup(each.name) for each in people},
        set(map(lookup, site.people.names().values())),
        {door.key for door in site.doors.all()},
    )


def _erase(kept: "Site", gone: Holdings) -> None:
    for name, label, _ in gone.fingers:
        if (person := kept.people.find(name)) and (finger := person.finger(label)):
            kept.people.remove_finger(finger)
    for person in filter(None, map(kept.people.find, gone.people | gone.names)):
        kept.people.remove(person)
    for name in gone.names:
        kept.people.forget(name)
    for door in kept.doors.all():
        if door.key in gone.door_keys:
            kept.doors.remove(door)
