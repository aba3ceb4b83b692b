"""Carries out the host's requests, once the server has let them through."""

import gc
import struct
from binascii import crc32
from collections.abc import Generator
from hashlib import sha256
from typing import TYPE_CHECKING

from device.formats.events import ROSTER_CHANGED, TEMPLATES_ERASED
from device.formats.messages import (
    BEGIN_UPDATE,
    BUSY,
    CLAIM_BYTES,
    CLOCK_FAULT,
    COMMIT_UPDATE,
    DAMAGED,
    DONE,
    DOOR_OPEN,
    ERASING,
    EVENTS_HEAD,
    FLASH_FAULT,
    GET_CAPTURE,
    GET_EVENTS,
    GET_STATUS,
    INVALID,
    LIST_SLOTS,
    LISTED_SLOT,
    LISTED_SLOT_BYTES,
    OLDER_ROSTER,
    PAGE_BYTES,
    PUT_ENTRIES,
    PUT_TEMPLATE,
    RETIRE,
    SENSOR_OK,
    SET_CLOCK,
    START_CAPTURE,
    STATUS,
    TAMPERED,
    TEMPLATE_MARK_BYTES,
    UNLOCKED,
)
from device.formats.roster import ENTRY_BYTES, HEADER_BYTES, HEADER_HEAD, INDEX_FILE, UNERASED_FILE
from device.storage.erasure import erase
from device.storage.files import open_if_present
from device.storage.log import RECORD_BYTES
from device.storage.store import person_of
from device.storage.update import Update
from sensor_drivers.viper import const

if TYPE_CHECKING:
    from device.door import Door

ABANDONED_AFTER_S = const(60)
ERASURE_TRIES = const(
    5
)  # each wears every free block, so a failing one then waits for a restart or an update
MAX_TROUBLE_LETTERS = const(200)


def _number(data: memoryview) -> int:
    return int.from_bytes(data, "little")


class Operations:
    def __init__(self, door: "Door") -> None:
        self.door = door
        self.update: Update | None = None
        self.updated_s = 0
        self.erasure: Generator[None, None, None] | None = None
        self.erasure_tries = ERASURE_TRIES
        marker = open_if_present(door.store.root + UNERASED_FILE)
        if marker:
            marker.close()
            self.erasure = erase(door.store)

    def answer(self, operation: int, body: memoryview) -> bytes:
        """A result and its body."""
        try:
            if operation == BEGIN_UPDATE:
                return bytes((self._begin(body),))
            if operation == START_CAPTURE:
                claim = bytes(body[3 : 3 + CLAIM_BYTES])
                is_free = self.door.touches.enrol(claim, any(body[:2]), any(body[2:3]))
                return bytes((DONE if is_free else BUSY,))
            return bytes((DONE,)) + (self._carry_out(operation, body) or b"")
        except ValueError:
            return bytes((INVALID,))
        except OSError:
            self._end_update()
            return bytes((FLASH_FAULT,))

    def tidy(self) -> bool:
        """Take a step of the work that follows an update. Returns whether there was one."""
        if self.update:
            if self.door.clock.uptime_s - self.updated_s >= ABANDONED_AFTER_S:
                self._end_update()
            return False
        if not (self.erasure and self.erasure_tries):
            return False
        try:
            next(self.erasure)
        except StopIteration:
            self.erasure = None
            self.door.log.note(TEMPLATES_ERASED)
        except OSError:
            self.erasure = erase(self.door.store)
            self.erasure_tries -= 1
            raise
        return True

    def _carry_out(self, operation: int, body: memoryview) -> bytes | None:
        door = self.door
        if operation == GET_STATUS:
            return self._status() + door.network_trouble()[:MAX_TROUBLE_LETTERS].encode()
        if operation == LIST_SLOTS:
            return self._list(_number(body[:2]))
        if operation == GET_EVENTS:
            log = door.log
            log.flush(door.idle)
            start = max(_number(body[8:12]), log.first) if body[:8] == log.name else log.first
            records = log.records(start, PAGE_BYTES // RECORD_BYTES)
            return struct.pack(EVENTS_HEAD, log.name, start, log.next) + records
        if operation == GET_CAPTURE:
            return door.touches.hand_over(_number(body))
        if operation == RETIRE:
            self._retire()
        elif operation == SET_CLOCK and len(body) == 4:
            door.clock.set(_number(body))
            door.log.note_clock()
        else:
            self._continue(operation, body)
        return None

    def _begin(self, header: memoryview) -> int:
        if len(header) != HEADER_BYTES:
            raise ValueError
        if struct.unpack_from(HEADER_HEAD, header)[1] < self.door.store.revision:
            return OLDER_ROSTER
        self._end_update()
        self.update = Update(self.door.store, header)
        self.updated_s = self.door.clock.uptime_s
        return DONE

    def _continue(self, operation: int, body: memoryview) -> None:
        update = self.update
        if not update:
            raise ValueError
        self.updated_s = self.door.clock.uptime_s
        if operation == PUT_TEMPLATE:
            update.put_template(_number(body[:2]), body[2:])
        elif operation == PUT_ENTRIES:
            for at in range(0, len(body), 2 + ENTRY_BYTES):
                update.put_entry(_number(body[at : at + 2]), body[at + 2 : at + 2 + ENTRY_BYTES])
        elif operation == COMMIT_UPDATE:
            try:
                update.commit(_number(body[:2]), body[2:])
            finally:
                self._end_update()
            self.door.log.note(ROSTER_CHANGED)
        else:
            raise ValueError

    def _retire(self) -> None:
        from device.storage.retirement import forget_network

        store = self.door.store
        self.door.settings["retired"] = True
        open(store.root + UNERASED_FILE, "wb").close()
        self._end_update(True)
        forget_network(store.root, store.idle)

    def _end_update(self, must_erase: bool = False) -> None:
        """Close whatever is being written. If that leaves anything to erase, the erasure starts afresh."""
        update, erasure = self.update, self.erasure
        if update or must_erase:
            self.erasure_tries = ERASURE_TRIES
        if update or must_erase or erasure:
            self.update, self.erasure = None, erase(self.door.store)
        self.door.store.close()
        if erasure:
            erasure.close()
        if update:
            update.abandon()

    def _status(self) -> bytes:
        door = self.door
        store, latch, guard = door.store, door.latch, door.guard
        gc.collect()
        return struct.pack(
            STATUS,
            b"" if store.damaged else store.digest,
            store.revision,
            store.count,
            store.slot_count,
            store.threshold,
            door.clock.now or 0,
            guard.failures,
            (max(guard.left_ms, 1) + 999) // 1000 if guard.locked_out else 0,
            SENSOR_OK * door.sensor_ok
            + ERASING * bool(self.erasure)
            + DAMAGED * store.damaged
            + UNLOCKED * latch.unlocked
            + DOOR_OPEN * latch.is_open
            + TAMPERED * latch.tampered
            + CLOCK_FAULT * door.clock.has_fault,
            door.touches.reader.health,
            door.log.name,
            door.log.next,
            getattr(gc, "mem_alloc", int)(),  # CPython does not count its heap
            door.settings["salt"].encode(),
        )

    def _list(self, start: int) -> bytes:
        """Describe fingers from what is really on flash, so that the host also mends what has rotted."""
        store = self.door.store
        stop = min(start + PAGE_BYTES // LISTED_SLOT_BYTES, store.count)
        listed = bytearray()
        template = store.template
        if start < stop:
            with open(store.root + INDEX_FILE, "rb") as file:
                for index in range(start, stop):
                    entry = store.entry_in(file, index)
                    store.read(index, template)
                    mark = sha256(template).digest()[:TEMPLATE_MARK_BYTES]
                    listed += struct.pack(
                        LISTED_SLOT, store.slots[index], person_of(entry), crc32(entry), mark
                    )
                    store.idle()
            store.close()
        return bytes(listed)
