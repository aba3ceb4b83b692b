"""Builds the next roster beside the present one. Only renaming the index changes who gets in.

New templates go into free slots, which nothing reads, so an update can stop anywhere.
"""

import os
from hashlib import sha256

from device.formats.messages import short_hash, unpack_piece
from device.formats.roster import (
    INDEX_FILE,
    PACK_BYTES,
    PACK_FILE,
    PACK_SLOTS,
    SCRATCH_FILE,
    SLOT_BYTES,
    SLOTS_AT,
)
from device.formats.template import TEMPLATE_BYTES, is_sound
from device.storage.patcher import Patcher
from device.storage.store import Store


class Update:
    """Takes templates in rising slots, and then the index. Anything else, or unsound, raises ValueError."""

    def __init__(self, store: Store, header: memoryview, count: int) -> None:
        """`count` is how many fingers the header names."""
        self.store = store
        self.count = count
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

    def put_index(self, pieces: memoryview) -> None:
        """The index goes on with these, each either given or to be copied from the present index."""
        index = self._next_index()
        while pieces:
            start, count, pieces = unpack_piece(pieces)
            if start:
                index.copy(start, count)
            else:
                index.patch(index.position, pieces[:count])
                pieces = pieces[count:]

    def commit(self, proof: memoryview) -> None:
        """Switch to the new index, if it and its templates' marks on flash hash to the host's `proof`."""
        store = self.store
        self._next_index().close()
        self.index = None
        store.idle()
        path = store.root + SCRATCH_FILE
        if self.count > store.slot_count or proof != self._hash(path):
            raise ValueError
        store.idle()
        os.rename(path, store.root + INDEX_FILE)
        store.idle()
        store.load()

    def abandon(self) -> None:
        for patcher in (self.index, self.pack):
            if patcher:
                patcher.abandon()

    def _hash(self, path: str) -> bytes:
        store, template = self.store, self.store.template
        found = sha256()
        with open(path, "rb") as file:
            while count := file.readinto(template):
                found.update(template[:count])
                store.idle()
            if file.tell() < SLOTS_AT + self.count * SLOT_BYTES:
                raise ValueError
            file.seek(SLOTS_AT)
            for _ in range(self.count):
                store.read_slot(int.from_bytes(file.read(SLOT_BYTES), "little"), template)
                found.update(short_hash(template))
                store.idle()
        store.close()
        return bytes(found.digest())

    def _next_index(self) -> Patcher:
        if not self.index:
            self._finish_pack()
            store = self.store
            source = store.root + INDEX_FILE if store.header else None
            self.index = Patcher(source, store.root + SCRATCH_FILE, store.idle)
            self.index.patch(0, self.header)
            self.header = b""
        return self.index

    def _finish_pack(self) -> None:
        if self.pack:
            self.pack.replace(self.store.root + PACK_FILE % self.pack_number, PACK_BYTES)
            self.pack = None
