"""Builds the next roster beside the present one. Only renaming the index changes who gets in.

New templates go into free slots, which nothing reads, so an update can stop anywhere.
"""

import os
from binascii import crc32
from hashlib import sha256

from device.formats.fields import pack_check
from device.formats.roster import (
    ENTRY_BYTES,
    HEADER_BYTES,
    INDEX_FILE,
    NEXT_INDEX_FILE,
    PACK_BYTES,
    PACK_FILE,
    PACK_SLOTS,
    SCRATCH_FILE,
    entry_at,
    person_of,
)
from device.formats.template import TEMPLATE_BYTES, is_sound
from device.storage.patcher import Patcher
from device.storage.store import Store


class Update:
    """Takes templates and then entries, in rising slots. Anything else, or unsound, raises ValueError."""

    def __init__(self, store: Store, header: memoryview) -> None:
        self.store = store
        self.header = bytes(header)
        self.pack: Patcher | None = None
        self.pack_number = -1
        self.index: Patcher | None = None

    def put_template(self, slot: int, template: memoryview) -> None:
        store = self.store
        if self.index or slot >= store.slot_count or store.in_use(slot) or not is_sound(template):
            raise ValueError
        number = slot // PACK_SLOTS
        if not self.pack or number != self.pack_number:
            self._finish_pack()
            self.pack = Patcher(store.root + PACK_FILE % number, store.root + SCRATCH_FILE, store.idle)
            self.pack_number = number
        self.pack.patch(slot % PACK_SLOTS * TEMPLATE_BYTES, template)

    def put_entry(self, slot: int, entry: memoryview) -> None:
        if slot >= self.store.slot_count or len(entry) != ENTRY_BYTES:
            raise ValueError
        self._next_index().patch(entry_at(slot), entry)

    def commit(self, slots: int, proof: memoryview) -> None:
        """Switch to an index of `slots` entries, if what is now on flash hashes to the host's `proof`."""
        store = self.store
        if slots > store.slot_count:
            raise ValueError
        self._next_index().patch(entry_at(slots), b"")
        self._next_index().close()
        self.index = None
        store.idle()
        path = store.root + NEXT_INDEX_FILE
        check = self._verify(path, slots, proof)
        with open(path, "ab") as file:
            file.write(pack_check(check))
            store.idle()
        del file  # even closed, it holds a cache
        store.idle()
        os.rename(path, store.root + INDEX_FILE)
        store.idle()
        store.load()

    def abandon(self) -> None:
        for patcher in (self.index, self.pack):
            if patcher:
                patcher.abandon()

    def _verify(self, path: str, slots: int, proof: memoryview) -> int:
        """Returns the CRC-32 of the index."""
        store, template = self.store, self.store.template
        with open(path, "rb") as file:
            header = file.read(HEADER_BYTES)
            check: int = crc32(header)
            found = sha256(header)
            for slot in range(slots):
                entry = file.read(ENTRY_BYTES)
                check = crc32(entry, check)
                found.update(entry)
                if person_of(entry):
                    store.read_slot(slot, template)
                    found.update(template)
                store.idle()
        store.close()
        if proof != found.digest():
            raise ValueError
        return check

    def _next_index(self) -> Patcher:
        if not self.index:
            self._finish_pack()
            store = self.store
            source = store.root + INDEX_FILE if store.header else None
            self.index = Patcher(source, store.root + NEXT_INDEX_FILE, store.idle)
            self.index.patch(0, self.header)
            self.header = b""
        return self.index

    def _finish_pack(self) -> None:
        if self.pack:
            self.pack.replace(self.store.root + PACK_FILE % self.pack_number, PACK_BYTES)
            self.pack = None
