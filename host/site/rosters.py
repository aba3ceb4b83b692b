"""What each door should hold, according to the site."""

from datetime import timedelta
from functools import cache

from host.doors.roster import Finger, Roster, Rule
from host.site.doors import Door
from host.site.hours import parse_hours
from host.site.people import IMAGE, MODULE, Access
from host.site.site import Site
from host.site.zones import start_of


class Rosters:
    """The site at one moment, in a form that other threads may use."""

    def __init__(self, site: Site) -> None:
        with site.snapshot():
            self.settings = site.settings
            self.people = site.people.all()
            self.templates = {kind: site.people.templates(kind) for kind in (IMAGE, MODULE)}
        self._hours = cache(parse_hours)

    def of(self, door: Door, capacity: int | None) -> Roster:
        """The fast path needs room for both kinds of template: images serve when the module is swapped."""
        fingers, signature = self._fingers(door, IMAGE), door.settings.get("fast_path", "")
        fast = self._fingers(door, MODULE) if signature else []
        if not fast or (capacity is not None and len(fingers) + len(fast) > capacity):
            fast, signature = [], ""
        zone, one_in, revision = self.settings
        return Roster(fingers + fast, revision, zone, one_in, signature)

    def _fingers(self, door: Door, kind: str) -> list[Finger]:
        templates = self.templates[kind]
        return [
            Finger(number, name, templates[finger.id], self._rule(access), finger.duress, access.card or 0)
            for number, name, access, fingers in self.people
            if access.opens(door.name)
            for finger in fingers
            if finger.id in templates
        ]

    def _rule(self, access: Access) -> Rule:
        ends = start_of(access.expires + timedelta(days=1), self.settings.zone) if access.expires else None
        return Rule(self._hours(access.hours) or (), ends)
