"""The kinds of event that a door logs, and their record. The numbers are stored, so new kinds go last."""

import struct
from binascii import crc32
from collections.abc import Iterable
from typing import NamedTuple

from sensor_drivers.viper import const

BOOT = const(0)
GRANTED = const(1)
NO_MATCH = const(2)
OUTSIDE_HOURS = const(3)
EXPIRED = const(4)
TIME_UNKNOWN = const(5)
REPEATED_SCAN = const(6)
DURESS = const(7)
LOCKOUT = const(8)
LOCKOUT_ENDED = const(9)
EXIT = const(10)
EXIT_STUCK = const(11)
REMOTE_UNLOCK = const(12)
HELD_OPEN = const(13)
HELD_OPEN_CLEARED = const(14)
FORCED_OPEN = const(15)
FORCED_OPEN_CLEARED = const(16)
TAMPER = const(17)
TAMPER_CLEARED = const(18)
SENSOR_FAULT = const(19)
SENSOR_RECOVERED = const(20)
ROSTER_CHANGED = const(21)
TEMPLATES_ERASED = const(22)
CLOCK_SET = const(23)
ENROLMENT_SCAN = const(24)
STORAGE_FAULT = const(25)
OPENED = const(26)
POOR_TOUCH = const(27)
EVENTS_DROPPED = const(28)
NOT_STARTED = const(29)
HOLIDAY = const(30)
SUSPENDED = const(31)
ONE_OF_TWO = const(32)
ENROLMENT_CARD = const(33)
LOCKDOWN = const(34)
LOCKDOWN_ENDED = const(35)
REFUSED_IN_LOCKDOWN = const(36)
OPEN_HOURS_BEGAN = const(37)
OPEN_HOURS_ENDED = const(38)
UNLOCK_BEGAN = const(39)
UNLOCK_ENDED = const(40)
REMOTE_LOCK = const(41)
LOCKOUT_CLEARED = const(42)
OPEN_ENTRY = const(43)
TEST_RELEASE = const(44)

_KINDS = const(tuple((number, name.lower()) for name, number in globals().items() if name.isupper()))
NAMES = const(tuple(dict(_KINDS)[number] for number in range(len(_KINDS))))

# These reach the flash, the broker and the owner's eyes before any other.
ALARMS = const(bytes((DURESS, FORCED_OPEN, TAMPER, HELD_OPEN, LOCKOUT)))

RECORD = const("<BBHIII")
RECORD_BYTES = const(struct.calcsize(RECORD))
HUNDREDTHS = const(100)  # to a point of score

# How somebody tried: a sum of these, and above them the mark of the finger that matched, or 0.
BY_CARD = const(1)
BY_PIN = const(2)
BY_FINGER = const(4)
MARK_SHIFT = const(3)
FINGER_MARKS = const(254)  # the most below 256 that keeps the usual labels apart
# Its low bits share a byte with whether the time is known. The rest take the top of the scan's CRC-32.
LOW_HOW_BITS = const(7)
SCAN_BITS = const(28)
SCAN_MASK = const((1 << SCAN_BITS) - 1)


class Event(NamedTuple):
    sequence: int
    time: int | None
    uptime_s: int | None  # stands in for the time while the door did not know it
    kind: str
    person: int | None
    score: float | None
    lost: int | None = None  # how many events the door could not write
    credential: str | None = None
    finger_mark: int | None = None


def finger_mark(label: str) -> int:
    """Unlike a slot or a place in a list, it names the same finger after any flash."""
    return int(crc32(label.encode())) % FINGER_MARKS + 1


def finger_label(mark: int | None, labels: Iterable[str]) -> str | None:
    """The one of a person's labels that has this mark."""
    found = [label for label in labels if finger_mark(label) == mark]
    return found[0] if len(found) == 1 else None


def credential_name(credentials: int) -> str:
    """Such as "finger" or "card+pin"."""
    return "+".join(name for bit, name in enumerate(("card", "pin", "finger")) if credentials & (1 << bit))


def pack_record(
    kind: int, now: int | None, uptime_s: int, person: int, score: int, detail: int, how: int = 0
) -> bytes:
    """`detail` is a scan's CRC-32, or how many events were dropped."""
    if kind == CLOCK_SET:  # with the uptime, the host can date this boot's earlier events
        detail = uptime_s + 1
    moment = uptime_s if now is None else now
    flags = ((how << 1) & 0xFF) | (now is not None)
    if how:
        detail = (detail & SCAN_MASK) | ((how >> LOW_HOW_BITS) << SCAN_BITS)
    return struct.pack(RECORD, kind, flags, min(max(score, 0), 0xFFFF), moment, person, detail)


def unpack_record(record: bytes) -> tuple[int, int, int, int, int]:
    """For the door: the kind, whether the time was known, that time or the uptime, person, and scan or 0."""
    kind, flags, _, moment, person, detail = struct.unpack(RECORD, record)
    return kind, flags & 1, moment, person, 0 if kind in (CLOCK_SET, EVENTS_DROPPED) else detail & SCAN_MASK


def unpack_how(record: bytes) -> tuple[int, int]:
    """The credentials that were presented, and the finger's mark or 0. The first release logged neither."""
    _, flags, _, _, _, detail = struct.unpack(RECORD, record)
    how = (flags >> 1) | ((detail >> SCAN_BITS) << LOW_HOW_BITS)
    return how & ((1 << MARK_SHIFT) - 1), how >> MARK_SHIFT if how & BY_FINGER else 0


def unpack_events(first: int, records: bytes) -> list[Event]:
    events: list[Event] = []
    for at in range(0, len(records), RECORD_BYTES):
        record = records[at : at + RECORD_BYTES]
        kind, is_known, moment, person, _ = unpack_record(record)
        _, _, score, _, _, detail = struct.unpack(RECORD, record)
        credentials, mark = unpack_how(record)
        is_unmatched = kind == NO_MATCH and (not credentials or credentials & BY_FINGER)
        events.append(
            Event(
                sequence=first + len(events),
                time=moment if is_known else None,
                uptime_s=moment if not is_known else detail - 1 if kind == CLOCK_SET and detail else None,
                kind=NAMES[kind] if kind < len(NAMES) else f"unknown_{kind}",
                person=person or None,
                score=score / HUNDREDTHS if score or is_unmatched else None,
                lost=detail if kind == EVENTS_DROPPED else None,
                credential=credential_name(credentials) or None,
                finger_mark=mark or None,
            )
        )
    return events
