"""Who a door lets in and when, in a form that can be remembered and compared without the templates."""

from binascii import crc32
from collections.abc import Iterable
from functools import reduce
from operator import or_
from typing import NamedTuple

from host.link.roster import RosterEntry


class Limits(NamedTuple):
    windows: tuple[tuple[int, int], ...]
    expires: int | None
    zone: str


class Held(NamedTuple):
    """One template on a door."""

    person: int
    mark: str
    entry_check: int
    limits: Limits | None  # None for an entry that this site does not recognise


class Excess(NamedTuple):
    """The people to whom one roster gives more than another does. Each is in one set at most."""

    people: set[int]  # the other does not admit them at all
    fingers: set[int]  # the other lacks one of their fingers
    limits: set[int]  # the other's hours or last day are narrower, or may be


def holdings(fingers: Iterable[RosterEntry], zone: str) -> frozenset[Held]:
    return frozenset(
        Held(
            each.person,
            each.mark.hex(),
            crc32(each.entry),
            Limits(each.rule.windows, each.rule.expires, zone),
        )
        for each in fingers
    )


def excess(one: Iterable[Held], other: frozenset[Held]) -> Excess:
    limits = {held.person: held.limits for held in other}
    marks = {(held.person, held.mark) for held in other}
    found = Excess(set(), set(), set())
    for held in one:
        if held.person not in limits:
            found.people.add(held.person)
        elif (held.person, held.mark) not in marks:
            found.fingers.add(held.person)
        elif _may_exceed(held.limits, limits[held.person]):
            found.limits.add(held.person)
    return found._replace(limits=found.limits - found.fingers)


def _may_exceed(one: Limits | None, other: Limits | None) -> bool:
    if other and not other.windows and other.expires is None:
        return False
    if not one or not other:
        return True
    if other.expires is not None and (one.expires is None or one.expires > other.expires):
        return True
    if not other.windows:
        return False
    return not one.windows or one.zone != other.zone or bool(_minutes(one) & ~_minutes(other))


def _minutes(limits: Limits) -> int:
    """A bit for each minute of the week."""
    return reduce(or_, ((1 << end) - (1 << start) for start, end in limits.windows))
