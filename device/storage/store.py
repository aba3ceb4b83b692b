"""Reads the roster. Its heap does not depend on the number of people."""

from array import array
from binascii import crc32
from collections.abc import Callable
from typing import BinaryIO

from device.access.policy import is_open
from device.formats.card_number import card_tail, is_read_as
from device.formats.fields import rows
from device.formats.released_roster import RELEASED_VERSION
from device.formats.roster import (
    CARD_KEY,
    FINGER_KEY,
    HEADER_BYTES,
    HOLDER_BYTES,
    INDEX_FILE,
    MEMBER_KEY,
    NAME_AT,
    PACK_FILE,
    PACK_SLOTS,
    PIN_KEY,
    ROSTER_FOLDER,
    SLOT,
    SLOTS_AT,
    SLOTS_KEY,
    WHOLE,
    entry_of,
    find_record,
    slot_count,
    unpack_card,
    unpack_header,
)
from device.formats.template import TEMPLATE_BYTES, is_sound
from device.recognition.buffers import fill_bytes
from device.recognition.matching.calibration import threshold
from device.storage.files import make_folder, open_if_present


class Store:
    def __init__(self, root: str, blocks: int, idle: Callable[[], None], spare: memoryview) -> None:
        """`spare` is borrowed memory, whose contents need last no longer than a call."""
        make_folder(root + ROSTER_FOLDER)
        self.root = root
        self.blocks = blocks
        self.idle = idle
        self.template = spare[:TEMPLATE_BYTES]
        self.slot_count = slot_count(blocks)
        self.slots = array("H", range(self.slot_count))  # the first `count` are those in use, rising
        self.pack: BinaryIO | None = None
        self.pack_number = -1
        self.index: BinaryIO | None = None
        self.load()

    def load(self) -> None:
        """Read the index and check everything. A damaged index admits nobody."""
        self.close()
        self.count = self.revision = self.threshold = self.one_in = 0
        self.header = self.digest = self.pin_key = digest = b""
        self.find_record = find_record
        self.damaged = False
        if file := open_if_present(self.root + INDEX_FILE):
            self.index = file
            try:
                digest = self._read_index(file)
            except ValueError:
                self.damaged = True
        template = self.template
        for index in range(self.count):
            self.read(index, template)
            if not is_sound(template):
                self.damaged = True
            self.idle()
        self.close()
        self.digest = digest  # last, so that a load which fails is flashed again

    def read(self, index: int, buffer: memoryview) -> None:
        """Fill `buffer` with a finger's template. The pack stays open for the next one, until `close`."""
        self.read_slot(self.slots[index], buffer)

    def read_slot(self, slot: int, buffer: memoryview) -> None:
        if slot // PACK_SLOTS != self.pack_number:
            if self.pack:
                self.pack.close()
            self.pack, self.pack_number = None, -1  # should the opening fail
            self.pack = open_if_present(self.root + PACK_FILE % (slot // PACK_SLOTS))
            self.pack_number = slot // PACK_SLOTS
        pack = self.pack
        if pack:
            pack.seek(slot % PACK_SLOTS * TEMPLATE_BYTES)
        if not pack or pack.readinto(buffer) != TEMPLATE_BYTES:
            fill_bytes(buffer, 0, TEMPLATE_BYTES, 0)

    def close(self) -> None:
        for file in (self.pack, self.index):
            if file:
                file.close()
        self.pack = self.index = None
        self.pack_number = -1

    def in_use(self, slot: int) -> bool:
        low, high = 0, self.count
        while low < high:
            middle = (low + high) // 2
            if self.slots[middle] < slot:
                low = middle + 1
            else:
                high = middle
        return low < self.count and self.slots[low] == slot

    def find(self, kind: int, number: int) -> bytes | None:
        """A record's value. The index stays open for the next one, until `close`."""
        if not self.header:
            return None
        self.index = self.index or open(self.root + INDEX_FILE, "rb")
        return self.find_record(self.index, kind, number)

    def entry(self, index: int) -> bytes | None:
        return self.by_slot(self.slots[index])

    def by_slot(self, slot: int) -> bytes | None:
        return entry_of(self, self.find(FINGER_KEY, slot))

    def by_card(self, read: int, bits: int) -> bytes | None:
        """`read` is what a reader gave that sends so many bits of a card's number."""
        tail = card_tail(read)
        card = self.find(CARD_KEY, tail)
        return entry_of(self, card) if card and is_read_as(unpack_card(card, tail), read, bits) else None

    def by_pin(self, digest: bytes) -> bytes | None:
        return entry_of(self, self.find(PIN_KEY, int.from_bytes(digest, "little")))

    def slots_of(self, person: int) -> list[int]:
        return [row[0] for row in rows(SLOT, self.find(SLOTS_KEY, person) or b"")]

    def label_of(self, slot: int) -> str:
        return (self.find(FINGER_KEY, slot) or b"")[HOLDER_BYTES:].decode()

    def name_of(self, person: int) -> str:
        """Empty for a person who is not on this door."""
        return ((person and self.find(MEMBER_KEY, person)) or b"")[NAME_AT:].decode()

    def is_open(self, schedule: int, now: int | None) -> bool:
        return is_open(self, schedule, now)

    def _read_index(self, file: BinaryIO) -> bytes:
        """Returns its digest."""
        header = file.read(HEADER_BYTES)
        check = crc32(header)
        while count := file.readinto(self.template):
            check = crc32(self.template[:count], check)
            self.idle()
        if check != WHOLE:
            raise ValueError
        if header[0] == RELEASED_VERSION:
            from device.formats.released_roster import ReleasedIndex

            released = ReleasedIndex(file, self.slots, self.idle)
            header, self.find_record = released.header, released.find
        else:
            file.seek(SLOTS_AT)
            file.readinto(self.slots)
        self.revision, self.one_in, digest, count, _, self.pin_key = unpack_header(header)
        self.threshold = threshold(count, self.one_in)  # it may raise, and then no finger counts
        self.header = header
        self.count = count
        return bytes(digest)
