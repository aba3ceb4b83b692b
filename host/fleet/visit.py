"""One visit to one door: learn what it holds, and bring it up to date if its roster is this site's."""

import time
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from host.database.door_records import DoorRecords, Stamp
from host.database.doors import DoorRecord
from host.database.latest_time import SiteClock
from host.database.site import Site
from host.fleet.wanted import Rosters
from host.link.client import DoorClient, Status
from host.link.clock import ClockDoubt, keep_time
from host.link.flashing import Flashed, OlderRoster, Progress, send
from host.link.holdings import Held, excess, holdings
from host.link.roster import EntryRule, Roster


class Outcome(NamedTuple):
    status: Status
    is_foreign: bool  # it holds a roster that another copy of the site wrote
    flashed: Flashed | None = None
    obstacle: str | None = None  # why it was sent only part of the roster
    clock_doubt: ClockDoubt | None = None
    site_revision: int | None = None  # what the flash went by, or None if it was overtaken


class _Overtaken(Exception):
    """Another command has changed the site or the door, so that this roster must not take effect."""


class Visit:
    """`rosters` gives the site as it is now. Visits run in threads, so all reading is in `Site.record()`."""

    def __init__(
        self, site: Site, door: DoorRecord, client: DoorClient, rosters: Callable[[], Rosters]
    ) -> None:
        self.site = site
        self.door = door
        self.client = client
        self.rosters = rosters
        self.records = DoorRecords(site.database)
        self.clock = SiteClock(site.database)

    def ask(self) -> Outcome:
        status, _, is_foreign = self._look()
        return Outcome(status, is_foreign)

    def flash(self, force: bool, clock_confirmed: bool, progress: Progress) -> Outcome:
        doubt = self._keep_time(clock_confirmed)
        status, held, is_foreign = self._look()
        with self.site.record():
            rosters, record = self.rosters(), self.records.get(self.door)
        revision = rosters.settings.revision
        roster, obstacle = rosters.of(self.door, status.capacity), None
        if roster.digest != status.digest:
            roster, obstacle = rosters.sendable(self.door, status.capacity, held)
        differs = roster.digest != status.digest
        if is_foreign and differs and not force:
            return Outcome(status, True, None, None, doubt, revision)
        flashed = Flashed()
        # A change may have been made and undone, and a copy taken in between. A new stamp shuts that out.
        if differs or revision - record.flashed_revision > 1:
            roster = replace(roster, revision=record.next_revision(status))
            try:
                sent = send(self.client, status, roster, progress, self._guard(status, held))
            except (_Overtaken, OlderRoster):
                return self.ask()._replace(flashed=flashed, clock_doubt=doubt)
            flashed = sent if differs else flashed
            status, _, is_foreign = self._look()
        if status.digest != roster.digest:
            return Outcome(status, is_foreign, flashed, obstacle, doubt)
        with self.site.record():
            self.records.put(self.door, self.records.get(self.door).settled(status, revision))
            self.site.doors.reconciled(self.door)
        return Outcome(status, False, flashed, obstacle, doubt, revision)

    def _keep_time(self, confirmed: bool) -> ClockDoubt | None:
        with self.site.record():
            lived_through = self.clock.lived_through
        doubt = keep_time(self.client, self.client.status().time, lived_through, confirmed)
        if confirmed and not doubt:
            with self.site.record():
                self.clock.confirm(int(time.time()))
        return doubt

    def _look(self) -> tuple[Status, frozenset[Held], bool]:
        """Notes what the door holds, and says whether that is foreign. Looking never makes it ours."""
        while True:
            with self.site.record():
                rosters, record = self.rosters(), self.records.get(self.door)
            status = self.client.status()
            wanted = rosters.of(self.door, status.capacity)
            if status.digest == wanted.digest:
                held = holdings(wanted.fingers, wanted.zone)
            else:
                held = self._listed(wanted, record.held or frozenset())
            with self.site.record():
                if self.records.get(self.door) != record:
                    continue  # a flash went on meanwhile, so the answer may be stale
                self._note(status.digest, held, status.capacity)
                if status.time is not None:
                    self.clock.witness(min(status.time, int(time.time())))
            return status, held, not record.owns(status)

    def _listed(self, wanted: Roster, remembered: frozenset[Held]) -> frozenset[Held]:
        """A door gives only a checksum of each entry, so its limits are found among those we can think of."""
        unlimited = [
            replace(finger, rule=EntryRule()) for finger in wanted.fingers if finger.rule != EntryRule()
        ]
        known = (*holdings([*unlimited, *wanted.fingers], wanted.zone), *remembered)
        limits = {each.entry_check: each.limits for each in known if each.limits}
        return frozenset(
            Held(slot.person, slot.template_mark.hex(), slot.entry_check, limits.get(slot.entry_check))
            for slot in self.client.held()
        )

    def _guard(self, found: Status, held: frozenset[Held]) -> Callable[[Roster], None]:
        """What must be so, and be on record, just before each step takes effect."""
        expected = {Stamp.of(found)}

        def before_commit(step: Roster) -> None:
            coming, stamp = holdings(step.fingers, step.zone), Stamp(step.revision, step.digest.hex())
            if Stamp.of(self.client.status()) not in expected:
                raise _Overtaken
            # In one transaction, so that a removal either stops this step or sees it.
            with self.site.record():
                if any(excess(coming - held, self.rosters().allowed(self.door))):
                    raise _Overtaken
                record = self.records.get(self.door)
                self.records.put(self.door, record._replace(stamps=(*record.stamps, stamp)))
                self._note(None, coming | (record.held or held), found.capacity)
            expected.add(stamp)

        return before_commit

    def _note(self, digest: bytes | None, held: frozenset[Held], capacity: int) -> None:
        self.records.put(self.door, self.records.get(self.door)._replace(held=held))
        self.site.doors.seen(self.door, digest, {each.person for each in held}, capacity)
