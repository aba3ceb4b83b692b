"""How a door stands against the roster: whom it admits that it should not, and the reverse."""

import time
from collections.abc import Iterable
from typing import NamedTuple

from host.database.door_records import Lineage
from host.database.doors import DoorRecord
from host.fleet.visit import Outcome
from host.fleet.wanted import Rosters
from host.link.client import Status
from host.link.clock import LARGEST_JUMP_S, ClockDoubt
from host.link.flashing import Flashed
from host.link.holdings import Held, excess, holdings
from host.link.roster import EntryRule, Roster


class Names(NamedTuple):
    """An `Excess`, by name."""

    people: list[str]
    fingers: list[str]
    limits: list[str]


class Report(NamedTuple):
    """If the door was not reached, this goes by what it last said."""

    door: DoorRecord
    wanted: Roster
    surplus: Names  # what the door allows and the roster does not
    lacking: Names  # what the roster allows and the door does not
    is_unsure: bool  # the site cannot tell whether there is a surplus
    without_clock: list[str]  # who would be refused after a power cut
    problem: str | None = None  # why it was not reached, or not wholly flashed
    status: Status | None = None
    is_foreign: bool = False
    flashed: Flashed | None = None
    clock_doubt: ClockDoubt | None = None

    @property
    def is_behind(self) -> bool:
        return self.door.digest != self.wanted.digest

    @property
    def admits_too_much(self) -> bool:
        return any(self.surplus) or self.is_unsure


def judge(
    door: DoorRecord, record: Lineage, rosters: Rosters, names: dict[int, str], outcome: Outcome | None
) -> Report:
    def named(numbers: Iterable[int]) -> list[str]:
        return sorted(names.get(number, f"person {number}") for number in numbers)

    wanted, status = rosters.of(door, door.capacity), outcome.status if outcome else None
    allowed = rosters.allowed(door)
    held = _presumed(record.held or frozenset(), door.people, allowed)
    surplus = excess(held, allowed)
    surplus.limits.update(_outstaying(held, status) - surplus.people - surplus.fingers)
    lacking = excess(holdings(rosters.images(door), wanted.zone), held)
    vaguely_known = record.held is None and bool(door.people) and door.digest != wanted.digest
    changed_since_restore = door.restored_revision not in (None, rosters.settings.revision)
    is_unsure = not status and (vaguely_known or (changed_since_restore and door.digest is None))
    limited = {finger.person for finger in wanted.fingers if finger.rule != EntryRule()}
    report = Report(
        door,
        wanted,
        Names(*map(named, surplus)),
        Names(*map(named, lacking)),
        is_unsure,
        [] if _has_clock(door, status) else named(limited),
    )
    if not outcome:
        return report
    return report._replace(
        problem=outcome.obstacle,
        status=status,
        is_foreign=outcome.is_foreign,
        flashed=outcome.flashed,
        clock_doubt=outcome.clock_doubt,
    )


def _presumed(held: frozenset[Held], people: frozenset[int], allowed: frozenset[Held]) -> frozenset[Held]:
    """An upgrade or a restore can leave people on record without their fingers."""
    unlisted = people - {each.person for each in held}
    removed = unlisted - {each.person for each in allowed}
    return held.union(
        (each for each in allowed if each.person in unlisted), (Held(each, "", 0, None) for each in removed)
    )


def _outstaying(held: frozenset[Held], status: Status | None) -> set[int]:
    """Those whose last day is over, but not by the door's slow clock."""
    now = time.time()
    if not status or status.time is None or now - status.time <= LARGEST_JUMP_S:
        return set()
    return {each.person for each in held if each.limits and status.time < (each.limits.expires or 0) <= now}


def _has_clock(door: DoorRecord, status: Status | None) -> bool:
    if status and status.clock_fault:
        return False
    network = door.settings.get("network") or {}
    return door.settings.get("clock_sda_pin") is not None or bool(network.get("time_server"))
