"""What can be told to a door that still runs release 0.1.0, whose roster knows only fingers and weeks."""

import time
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256

from device.formats.released_roster import MAX_RELEASED_WINDOWS, pack_released_entry, pack_released_header
from device.formats.roster import DIGEST_BYTES
from device.formats.template import FROM_MODULE, holds_phase, origin
from host.link.members import ALWAYS, DoorHours, Member, Schedule
from host.link.offsets import offset_table
from host.link.roster import LARGEST_NUMBER, Roster, RosterFinger
from host.model.zones import today


@dataclass(frozen=True)
class ReleasedRoster(Roster):
    """A roster in version 1. Made by `as_released`, so that it holds nothing which that cannot express."""

    @cached_property
    def fingers(self) -> list[RosterFinger]:
        return [
            RosterFinger(member.number, member.name, finger.template, _entry(member, finger.duress))
            for member in self.members
            for finger in member.fingers
        ]

    @cached_property
    def digest(self) -> bytes:
        fingers = sorted(finger.record + finger.template for finger in self.fingers)
        header = pack_released_header(0, self.one_in, b"", offset_table(self.zone))
        return sha256(b"".join([header, *fingers])).digest()[:DIGEST_BYTES]

    @cached_property
    def size(self) -> int:
        """Of its own kind of index, for which a door with enough slots always has room."""
        return len(self.header) + sum(len(finger.record) for finger in self.fingers)

    @property
    def header(self) -> bytes:
        return pack_released_header(self.revision, self.one_in, self.digest, offset_table(self.zone))


def as_released(roster: Roster) -> tuple[ReleasedRoster, list[str]]:
    """Never wider than `roster` from now on. Also names what it lacks."""
    has_holidays = any(day >= today(roster.zone) for day in roster.holidays)
    kept, lacking = [], []
    for member in roster.holders:
        if member.suspended:
            continue
        schedule = member.schedule
        fingers = tuple(finger for finger in member.fingers if _is_matched(finger.template))
        if (
            roster.hours.one_credential != ALWAYS
            or (member.starts or 0) > time.time()
            or (schedule != ALWAYS and (has_holidays or not 0 < len(schedule.weekly) <= MAX_RELEASED_WINDOWS))
        ):
            fingers = ()
        if fingers != member.fingers or member.cards or member.pins:
            lacking.append(member.name)
        if fingers:
            grant = ALWAYS if schedule == ALWAYS else Schedule(schedule.weekly)
            bare = member._replace(starts=None, cards=(), pin=None, duress_pin=None)
            kept.append(bare._replace(grants=(grant,), fingers=fingers))
    if roster.hours != DoorHours():
        lacking.append("the door's own hours")
    return ReleasedRoster(kept, roster.revision, roster.zone, roster.one_in), lacking


def is_held(roster: Roster, digest: bytes | None) -> bool:
    """Whether a door with that digest holds all of the roster, in either version."""
    if digest == roster.digest:
        return True
    released, lacking = as_released(roster)
    return not lacking and digest == released.digest


def _entry(member: Member, is_duress: bool) -> bytes:
    windows = () if member.schedule == ALWAYS else member.schedule.weekly
    expires = 0 if member.expires is None else min(max(member.expires, 1), LARGEST_NUMBER)
    return pack_released_entry(member.number, member.output_card, is_duress, expires, windows, member.name)


def _is_matched(template: bytes) -> bool:
    """That release reads no phase, and never compares an image with a module's minutiae."""
    return not holds_phase(template) and origin(template) != FROM_MODULE
