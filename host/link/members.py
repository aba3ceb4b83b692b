"""What a door is told of people and hours, in plain values."""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from device.formats.roster import MINUTES_PER_DAY, MINUTES_PER_WEEK
from host.model.hours import merged

Window = tuple[int, int]  # the start is inside it, and the end is not


class Schedule(NamedTuple):
    """When something is so. With no windows at all, that is never.

    A holiday is a whole local day. The weekly windows stop at its first midnight, and resume at its last.
    """

    weekly: tuple[Window, ...] = ()  # minutes from Monday 00:00
    holiday: tuple[Window, ...] = ()  # minutes from a holiday's 00:00; they may run on into the next day
    spans: tuple[Window, ...] = ()  # Unix seconds, holiday or not. Only a door's own schedules have them

    @property
    def periods(self) -> int:
        return len(self.weekly) + len(self.holiday)


ALWAYS = Schedule(((0, MINUTES_PER_WEEK),), ((0, MINUTES_PER_DAY),))


class MemberFinger(NamedTuple):
    template: bytes
    label: str = ""
    duress: bool = False


class Member(NamedTuple):
    """A person, as one door knows them."""

    number: int  # from 1, and never reused: the door's log holds it
    name: str
    grants: tuple[Schedule, ...] = (ALWAYS,)  # any one is enough
    starts: int | None = None  # the Unix second from which they are let in
    expires: int | None = None  # the Unix second from which they are refused
    suspended: bool = False
    fingers: tuple[MemberFinger, ...] = ()
    cards: tuple[int, ...] = ()  # as this door's reader reports them
    pin: bytes | None = None  # a digest
    duress_pin: bytes | None = None
    output_card: int = 0  # sent over a Wiegand output, unless 0

    @property
    def schedule(self) -> Schedule:
        return _union_once(self.grants)

    @property
    def pins(self) -> list[tuple[bytes, bool]]:
        """Each digest, and whether it means duress."""
        return [(pin, is_duress) for pin, is_duress in ((self.pin, False), (self.duress_pin, True)) if pin]

    @property
    def needs_time(self) -> bool:
        """Whether a door that does not know the time must refuse them."""
        return self.starts is not None or self.expires is not None or self.schedule != ALWAYS


class DoorHours(NamedTuple):
    """A door's own schedules."""

    open: Schedule = Schedule()
    open_after_entry: Schedule = Schedule()  # open only once a member has come in
    one_credential: Schedule = ALWAYS  # outside it, the door asks for two


def union(schedules: Iterable[Schedule]) -> Schedule:
    """In its one spelling: each part sorted, with windows that do not touch."""
    joined = Schedule(*(merged(sum(part, ())) for part in zip(*schedules, strict=True)))
    is_always = joined.weekly == ALWAYS.weekly and any(
        start == 0 and end >= MINUTES_PER_DAY for start, end in joined.holiday
    )
    return ALWAYS if is_always else joined


_union_once = lru_cache(maxsize=1024)(union)  # most people share their grants
