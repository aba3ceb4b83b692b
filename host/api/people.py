"""See who may enter, change their access, and erase them."""

from typing import NamedTuple

from host.api.arguments import checked
from host.database.site import Site
from host.errors import BadInput
from host.model.access import UNCHANGED, AccessWords, amended
from host.model.people import EnrolledFinger, Person


class Removed(NamedTuple):
    person: Person | None  # as they were; None if only the name was left to forget
    finger: EnrolledFinger | None  # if it alone was erased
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
def remove(site: Site, name: str, label: str | None = None, forget: bool = False) -> Removed:
    """Erase a person, or only the finger with this `label`. The log keeps the name, unless `forget`."""
    if label is not None and forget:
        raise BadInput("--forget is for a whole person: leave out --finger.")
    with site.change(erasing=True):
        numbers = site.people.numbers(name)
        person = site.people.find(name) if forget and numbers else site.people.get(name)
        finger = person.get_finger(label) if person and label is not None else None
        if finger:
            site.people.remove_finger(finger)
        elif person:
            site.people.remove(person)
        if forget:
            site.people.forget(name)
        return Removed(person, finger, [door.name for door in site.doors.all() if door.people & set(numbers)])
