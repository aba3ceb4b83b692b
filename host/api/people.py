"""See who may enter, change their access, and erase them."""

from typing import NamedTuple

from host.api.arguments import checked
from host.database.site import Site
from host.model.access import UNCHANGED, AccessWords, amended
from host.model.people import Person


class Removed(NamedTuple):
    person: Person | None  # as they were; None if only the name was left to forget
    still_admitted_at: list[str]  # until the next flash


@checked
def everyone(site: Site) -> list[Person]:
    return site.people.all()


@checked
def get(site: Site, name: str) -> Person:
    return site.people.get(name)


@checked
def set_access(site: Site, name: str, words: AccessWords = UNCHANGED, duress: str | None = None) -> Person:
    """`duress` is the label of the finger that also raises a silent alarm, or "none"."""
    words.refuse_blanks()
    with site.change():
        person = site.people.get(name)
        site.people.set_access(person, amended(person.access, words, site.doors.names()))
        if duress is not None:
            site.people.set_duress(person, None if duress == "none" else person.get_finger(duress))
        return site.people.get(name)


@checked
def remove(site: Site, name: str, forget: bool = False) -> Removed:
    """Erase a person. The log keeps the name, unless `forget`."""
    with site.change(erasing=True):
        numbers = site.people.numbers(name)
        if person := site.people.find(name) if forget and numbers else site.people.get(name):
            site.people.remove(person)
        if forget:
            site.people.forget(name)
        return Removed(person, _doors_holding(site, numbers))


@checked
def remove_finger(site: Site, name: str, label: str) -> Removed:
    with site.change(erasing=True):
        person = site.people.get(name)
        site.people.remove_finger(person.get_finger(label))
        return Removed(person, _doors_holding(site, site.people.numbers(name)))


def _doors_holding(site: Site, numbers: list[int]) -> list[str]:
    return [door.name for door in site.doors.all() if door.people.intersection(numbers)]
