"""Turns a finger on the sensor into a ruling, or into a print for the host to enrol."""

import struct
from array import array
from binascii import crc32
from typing import TYPE_CHECKING

from device.access.policy import ruling
from device.formats.events import DURESS, ENROLMENT_SCAN, GRANTED, NO_MATCH, POOR_TOUCH, REPEATED_SCAN
from device.formats.messages import CLAIM_LIFE_S, PAGE_BYTES
from device.formats.roster import ENTRY_HEAD
from device.formats.template import BLANK, FROM_MODULE, PARTIAL, USABLE
from device.spare import CAPTURES_AT
from sensor_drivers.sensor import DENIED, LOCKED_OUT, MAX_MINUTIAE, POINT_FIELDS, READY, TRY_AGAIN
from sensor_drivers.sensor import GRANTED as WELCOME

if TYPE_CHECKING:
    from device.door import Door
    from device.recognition.recognizer import Recognizer
    from sensor_drivers.reader import Reader


class Touches:
    def __init__(self, door: "Door", recognizer: "Recognizer", reader: "Reader") -> None:
        self.door = door
        self.recognizer = recognizer
        self.reader = reader
        self.points = array("H", range(MAX_MINUTIAE * POINT_FIELDS))
        self.scan = 0  # the CRC-32 of what the module last sent
        self.is_usable = True  # whether the roster holds templates of a kind that this module can give
        self.frame = bytearray()
        self.frame_view = memoryview(self.frame)
        self.score = 0
        self.has_image_left = self.is_enrolling = self.wants_minutiae = False
        self.claim = b""  # of the enrolment that holds the sensor
        self.claim_ends_s = 0
        # These wait in the recognizer's memory, so the sensor rests meanwhile.
        self.captured_bytes = 0

    def poll(self) -> None:
        door, reader = self.door, self.reader
        if door.guard.locked_out != (reader.signal == LOCKED_OUT):
            reader.show(LOCKED_OUT if door.guard.locked_out else READY)
        if (self.is_enrolling or self.captured_bytes) and door.clock.uptime_s >= self.claim_ends_s:
            self.enrol(self.claim, False, False)
        if self.captured_bytes or not reader.poll():
            return
        if self.is_enrolling:
            self._capture()
        elif door.guard.locked_out:
            reader.settle(True)
        else:
            verdict = self._read()
            if verdict is None or not reader.settle(verdict != BLANK):
                return
            if verdict == USABLE:
                self._judge()
            else:
                door.log.note(POOR_TOUCH)
                door.signal(TRY_AGAIN)

    def enrol(self, claim: bytes, wants_touch: bool, wants_minutiae: bool) -> bool:
        """Keep the next touch for the host, opening nothing, or stop. False if another claim holds."""
        if (self.is_enrolling or self.captured_bytes) and claim != self.claim:
            return False
        self.claim, self.is_enrolling, self.wants_minutiae = claim, wants_touch, wants_minutiae
        self.claim_ends_s = self.door.clock.uptime_s + CLAIM_LIFE_S
        self.captured_bytes = 0
        return True

    def hand_over(self, offset: int) -> bytes:
        """The size of the touch's prints, each a verdict and a record, and its claim; then a page of them."""
        self.claim_ends_s = self.door.clock.uptime_s + CLAIM_LIFE_S
        end = min(offset + PAGE_BYTES, self.captured_bytes)
        page = self.recognizer.spare[CAPTURES_AT + offset : CAPTURES_AT + end]
        return struct.pack("<H", self.captured_bytes) + bytes(page)

    def begin_image(self, width: int, height: int, bits: int, dpi: int) -> None:
        self.scan = 0
        self.recognizer.begin_image(width, height, bits, dpi)

    def feed(self, data: bytearray, count: int) -> None:
        # A view for every frame would bring on a garbage collection in the middle of the upload.
        if data is not self.frame or count != len(self.frame_view):
            self.frame = data
            self.frame_view = memoryview(data)[:count]
        self.scan = crc32(self.frame_view, self.scan)
        self.recognizer.feed(data, count)

    def _read(self) -> int | None:
        """The verdict on the module's capture, or None if it did not arrive."""
        store = self.door.store
        verdict = self._read_minutiae(store.signature) if store.signature else None
        self.has_image_left = verdict == USABLE and store.image_count > 0
        if verdict != USABLE and store.count and not store.image_count:
            if self.reader.is_captured:
                self.is_usable = verdict is not None
                return PARTIAL
            return None
        self.is_usable = True
        return verdict if verdict == USABLE else self._read_image()

    def _read_image(self) -> int | None:
        return self.recognizer.finish_image() if self.reader.read_image(self) else None

    def _read_minutiae(self, signature: str | None) -> int | None:
        count = self.reader.read_minutiae(self.points, signature)
        if count <= 0:
            return None if count else BLANK
        self.scan = crc32(memoryview(self.points)[: count * POINT_FIELDS])
        return self.recognizer.load_minutiae(self.points, count, FROM_MODULE)

    def _judge(self) -> None:
        door = self.door
        log, guard = door.log, door.guard
        if log.has_seen(self.scan):
            log.note(REPEATED_SCAN)
            door.signal(DENIED)
            return
        door.idle()
        failures = guard.charge()
        index = self._search()
        # Somebody enrolled from files has no template from a module, so the image has the last word.
        if index < 0 and self.has_image_left and self._read_image() == USABLE and not log.has_seen(self.scan):
            index = self._search()
        if index < 0:
            log.note(NO_MATCH, 0, self.score, self.scan)
            guard.fail(failures)
            door.signal(DENIED)
        else:
            guard.forgive(self._rule(door.store.entry(index)))

    def _search(self) -> int:
        """The index of the finger that reaches the threshold, or -1."""
        store, idle = self.door.store, self.door.idle
        idle()
        index = self.recognizer.search(store.count, store.read, idle)
        store.close()
        self.score = self.recognizer.best_score if index >= 0 else 0
        return index if self.score >= store.threshold else -1

    def _rule(self, entry: bytes) -> bool:
        """Let a known finger in, if its rule allows. Duress changes nothing that can be seen or heard."""
        door = self.door
        outcome = ruling(entry, door.store.header, door.clock.now)
        person, card, _, duress, _ = struct.unpack_from(ENTRY_HEAD, entry)
        if outcome == GRANTED:
            door.admit(card)
        door.signal(WELCOME if outcome == GRANTED else DENIED)
        door.log.note(outcome, person, self.score, self.scan)
        if duress:
            door.log.note(DURESS, person)
        return outcome == GRANTED

    def _capture(self) -> None:
        verdict = self._read_image()
        if verdict is None or not self.reader.settle(verdict != BLANK):
            return
        door = self.door
        door.log.note(ENROLMENT_SCAN, 0, 0, self.scan)
        recognizer = self.recognizer
        first = bytes(recognizer.export())
        door.idle()
        second = recognizer.export() if self.wants_minutiae and self._read_minutiae(None) == USABLE else None
        self._keep(bytes((verdict,)))
        self._keep(first)
        if second:
            self._keep(bytes((USABLE,)))
            self._keep(second)
        self._keep(self.claim)
        self.is_enrolling = False
        self.claim_ends_s = door.clock.uptime_s + CLAIM_LIFE_S
        door.signal(READY if verdict == USABLE else TRY_AGAIN)

    def _keep(self, part: bytes | bytearray) -> None:
        at = CAPTURES_AT + self.captured_bytes
        self.recognizer.spare[at : at + len(part)] = part
        self.captured_bytes += len(part)
