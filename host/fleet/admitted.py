"""The site's people, as each door is to know them."""

import copy
from collections import defaultdict
from datetime import date, timedelta
from functools import cache, cached_property

from host.database.site import Site
from host.link.members import Member, MemberFinger, Schedule
from host.model.grants import Grant, times_at
from host.model.people import Person
from host.model.zones import start_of


class Admitted:
    """The people at one moment, in a form that other threads may use."""

    def __init__(self, site: Site) -> None:
        with site.snapshot():
            self.zone = site.settings.zone
            self.people = site.people.all()
            self.groups = site.groups.all()
            self.holidays = frozenset(site.holidays.all())
            self.pin_key = site.credentials.pin_key
            self._templates = site.people.templates()
            self._pins = {(pin.person, pin.duress): pin.digest for pin in site.credentials.pins()}

    def with_person(self, person: Person) -> "Admitted":
        other = copy.copy(self)
        other.people = [person if each.number == person.number else each for each in self.people]
        vars(other).pop("_alike", None)
        return other

    def at(self, door: str) -> list[Member]:
        """Those with a grant for it, and something to present."""
        places = (
            each for grants, alike in self._alike.items() if times_at(door, grants).week for each in alike
        )
        return list(filter(None, (self.member(self.people[place], door) for place in sorted(places))))

    @cached_property
    def _alike(self) -> dict[tuple[Grant, ...], list[int]]:
        """The places in `people` of those who share their grants, so that a door need not ask each."""
        grants, found = cache(lambda access: access.grants(self.groups)), defaultdict(list)
        for place, person in enumerate(self.people):
            if person.has_a_credential:
                found[grants(person.access)].append(place)
        return found

    def member(self, person: Person, door: str) -> Member | None:
        """None without a grant for that door."""
        access = person.access
        times = times_at(door, access.grants(self.groups))
        if not times.week:
            return None
        return Member(
            person.number,
            person.name,
            (Schedule(*times),),
            self._start(access.starts),
            self._start(access.expires and access.expires + timedelta(days=1)),
            access.suspended,
            tuple(
                MemberFinger(self._templates[finger.id], finger.label, finger.duress)
                for finger in person.fingers
                if finger.id in self._templates
            ),
            person.cards,
            self._pins.get((person.number, False)) if person.has_pin else None,
            self._pins.get((person.number, True)) if person.has_duress_pin else None,
            access.card or 0,
        )

    def _start(self, day: date | None) -> int | None:
        return start_of(day, self.zone) if day else None
