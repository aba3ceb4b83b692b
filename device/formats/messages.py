"""What the host may ask of a door, and how the door answers."""

import struct
from binascii import crc32
from hashlib import sha256
from typing import Any, NamedTuple

from device.formats.fields import rows, split
from device.formats.roster import person_of
from sensor_drivers.viper import const

LINK_VERSION = const(1)
MAX_MESSAGE_BYTES = const(2048)
MAX_BODY_BYTES = const(1984)
# Sealing an answer takes four times its size in heap, so long ones come in pages.
PAGE_BYTES = const(512)

# The second byte of a message.
TO_DOOR = const(1)
TO_HOST = const(2)
UNREADABLE = const(3)  # unsealed, for a message that fails its check; a hint, since anyone can send it
ECHOED_BYTES = const(4)  # from the end of that message

# Inside the seal: a ticket, then an operation or a result, then the body.
TICKET = const("<8sI")  # a mark of this boot, and a count
TICKET_BYTES = const(struct.calcsize(TICKET))
TICKET_LIFE_S = const(30)

GET_STATUS = const(0)
LIST_SLOTS = const(1)
GET_EVENTS = const(2)
SET_CLOCK = const(3)
BEGIN_UPDATE = const(4)
PUT_TEMPLATE = const(5)
PUT_ENTRIES = const(6)  # only to the firmware of release 0.1.0
COMMIT_UPDATE = const(7)
START_CAPTURE = const(8)
GET_CAPTURE = const(9)
RETIRE = const(10)
PUT_INDEX = const(11)
READ_INDEX = const(12)
LIST_PAGES = const(13)
ORDER_MODE = const(14)
READ_CARD = const(20)
EXAMINE = const(21)  # only by USB

DONE = const(0)
STALE_TICKET = const(1)
INVALID = const(2)
OLDER_ROSTER = const(3)
FLASH_FAULT = const(4)
BUSY = const(5)

NUMBER = const("<H")  # starts a body: a slot, a count or an offset
PIECE = const("<IH")  # where the present index has these bytes, or 0 if they follow; and how many
TIME = const("<I")
MARK_BYTES = const(8)
MARKS_PER_PAGE = const(PAGE_BYTES // MARK_BYTES)
LISTED_SLOT = const(f"<HII{MARK_BYTES}s")
SLOTS_PER_PAGE = const(PAGE_BYTES // struct.calcsize(LISTED_SLOT))
EVENTS_REQUEST = const("<8sI")
EVENTS_HEAD = const("<8sII")

# A serial line holds this mark and one message in base64, which never contains Ctrl-C.
LINE_MARK = const(b"~")
MAX_LINE_BYTES = const((MAX_MESSAGE_BYTES + 2) // 3 * 4)


class HeldSlot(NamedTuple):
    slot: int
    person: int
    entry_check: int
    template_mark: bytes


def pack_plain(ticket: bytes, code: int, body: bytes) -> bytes:
    return ticket + bytes((code,)) + body


def unpack_plain(plain: memoryview) -> tuple[memoryview, int, memoryview]:
    return plain[:TICKET_BYTES], plain[TICKET_BYTES], plain[TICKET_BYTES + 1 :]


def pack_unreadable(message: bytes | memoryview) -> bytes:
    return bytes((LINK_VERSION, UNREADABLE)) + bytes(message[-ECHOED_BYTES:])


def pack_numbered(number: int, rest: bytes = b"") -> bytes:
    return struct.pack(NUMBER, number) + rest


def unpack_numbered(body: bytes | memoryview) -> tuple[Any, ...]:
    return split(NUMBER, body)


def pack_time(now: int) -> bytes:
    return struct.pack(TIME, now)


def unpack_time(body: memoryview) -> int:
    if len(body) != struct.calcsize(TIME):
        raise ValueError
    return int(struct.unpack(TIME, body)[0])


def pack_piece(start: int, count: int) -> bytes:
    return struct.pack(PIECE, start, count)


def unpack_piece(body: memoryview) -> tuple[Any, ...]:
    return split(PIECE, body)


def short_hash(data: bytes | memoryview) -> bytes:
    """The mark by which a door names a template, or a page of its index."""
    return bytes(sha256(data).digest()[:MARK_BYTES])


def pack_held_slot(slot: int, entry: bytes, template: memoryview) -> bytes:
    return struct.pack(LISTED_SLOT, slot, person_of(entry), crc32(entry), short_hash(template))


def unpack_held_slots(page: bytes) -> list[HeldSlot]:
    return [HeldSlot(*fields) for fields in rows(LISTED_SLOT, page)]


def pack_events_request(log_name: bytes, start: int) -> bytes:
    return struct.pack(EVENTS_REQUEST, log_name, start)


def unpack_events_request(body: memoryview) -> tuple[Any, ...]:
    return split(EVENTS_REQUEST, body)[:-1]


def pack_events_page(log_name: bytes, first: int, next_event: int, records: bytes) -> bytes:
    return struct.pack(EVENTS_HEAD, log_name, first, next_event) + records


def unpack_events_page(page: bytes) -> tuple[Any, ...]:
    return split(EVENTS_HEAD, page)
