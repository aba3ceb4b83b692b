"""A simulated EF01 module's own store of fingers. Ridgelatch never uses it, but other clients do."""

import struct

from host.lab.simulation.sensors import ef01_characters

MATCH, SEARCH, MERGE, STORE, LOAD, DELETE, EMPTY = 0x03, 0x04, 0x05, 0x06, 0x07, 0x0C, 0x0D
FAST_SEARCH, COUNT, INDEX = 0x1B, 0x1D, 0x1F
ARGUMENT_BYTES = {SEARCH: 5, FAST_SEARCH: 5, STORE: 3, LOAD: 3, DELETE: 4, INDEX: 1}
ARGUMENT_BYTES |= dict.fromkeys((MATCH, MERGE, EMPTY, COUNT), 0)
WRITES = {STORE, DELETE, EMPTY}
OK, NO_MATCH, NOT_FOUND, MERGE_FAILED, BAD_SLOT, BAD_TEMPLATE = (bytes([c]) for c in (0, 8, 9, 10, 11, 12))
MATCHING_SCORE = 40
SLOTS_PER_PAGE = 256


class Library:
    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self.slots: dict[int, bytes] = {}
        self.matches_anything = False

    def answer(
        self, opcode: int, arguments: bytes, buffers: dict[int, bytes], merges_anything: bool
    ) -> bytes:
        """The payload of the acknowledgement."""
        if opcode in (MATCH, MERGE):
            score = self._score(buffers.get(1), buffers.get(2))
            if opcode == MERGE:
                return OK if merges_anything or score >= MATCHING_SCORE else MERGE_FAILED
            return (OK if score >= MATCHING_SCORE else NO_MATCH) + struct.pack(">H", score)
        if opcode in (SEARCH, FAST_SEARCH):
            buffer, start, count = struct.unpack(">BHH", arguments)
            slots = [slot for slot in self.slots if start <= slot < start + count]
            scores = [(self._score(self.slots[slot], buffers.get(buffer)), slot) for slot in slots]
            score, slot = max(scores, default=(0, 0))
            return OK + struct.pack(">HH", slot, score) if score >= MATCHING_SCORE else NOT_FOUND + bytes(4)
        if opcode in (STORE, LOAD):
            buffer, slot = struct.unpack(">BH", arguments)
            if slot >= self.capacity:
                return BAD_SLOT
            file = buffers.get(buffer) if opcode == STORE else self.slots.get(slot)
            if file is None:
                return BAD_TEMPLATE
            self.slots[slot] = buffers[buffer] = file
            return OK
        if opcode in (DELETE, EMPTY):
            start, count = struct.unpack(">HH", arguments) if opcode == DELETE else (0, self.capacity)
            self.slots = {slot: file for slot, file in self.slots.items() if not 0 <= slot - start < count}
            return OK
        if opcode == COUNT:
            return OK + struct.pack(">H", len(self.slots))
        used = sum(
            1 << slot % SLOTS_PER_PAGE for slot in self.slots if slot // SLOTS_PER_PAGE == arguments[0]
        )
        return OK + used.to_bytes(SLOTS_PER_PAGE // 8, "little")

    def _score(self, reference: bytes | None, probe: bytes | None) -> int:
        if self.matches_anything:
            return 2 * MATCHING_SCORE
        return ef01_characters.score(reference, probe) if reference and probe else 0
