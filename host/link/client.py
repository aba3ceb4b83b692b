"""Asks a door about itself: its state, its fingers, its log, and a scan from its sensor."""

import secrets
import struct
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import NamedTuple

from device.formats import messages
from device.formats.events import CLOCK_SET, EVENTS_DROPPED, NAMES, NO_MATCH
from device.formats.roster import PACK_SLOTS
from device.formats.template import TEMPLATE_BYTES
from device.storage.log import RECORD
from host.errors import RidgelatchError
from host.link.channel import PATIENCE_S, Link, Refused
from host.link.transport import Transport

CAPTURE_POLL_S = 0.2
CAPTURE = struct.Struct(f"B{TEMPLATE_BYTES}s")
HUNDREDTHS = 100


@dataclass(frozen=True)
class Status:
    digest: bytes  # equals `Roster.digest` only if the door holds that roster, undamaged
    revision: int
    fingers: int
    slots: int
    threshold: float
    time: int | None
    failures: int
    lockout_s: int
    sensor_ok: bool
    sensor_health: int  # a reason from sensor_drivers.errors
    erasing: bool  # old templates may still be on its flash
    damaged: bool
    unlocked: bool
    door_open: bool
    tampered: bool
    clock_fault: bool  # its settings name a clock chip, which does not answer or keep the time
    log_id: str
    next_event: int
    heap_used: int
    install: str  # the start of the salt in its settings
    network_trouble: str  # empty if it is connected, or has no network

    @property
    def capacity(self) -> int:
        """A pack's worth of slots stays free, so that a full door still takes a change in one step."""
        return max(self.slots - PACK_SLOTS, 0)


class HeldSlot(NamedTuple):
    slot: int
    person: int
    entry_check: int
    template_mark: bytes


@dataclass(frozen=True)
class Event:
    sequence: int
    time: int | None
    uptime_s: int | None  # stands in for the time while the door did not know it
    kind: str
    person: int | None
    score: float | None
    lost: int | None = None  # how many events the door could not write


@dataclass(frozen=True)
class LogBatch:
    """`log_id` and `next` say where to go on from. `lost` events were overwritten before this collection."""

    log_id: str
    events: list[Event]
    lost: int
    next: int


class Capture(NamedTuple):
    verdict: int
    record: bytes


class DoorClient:
    def __init__(
        self, transport: Transport, key: bytes, name: str = "door", patience_s: float = PATIENCE_S
    ) -> None:
        self.name = name
        self.link = Link(transport, key, name, patience_s)
        self._claim = secrets.token_bytes(messages.CLAIM_BYTES)
        self._enrolments = 0

    def status(self) -> Status:
        reply = self.link.request(messages.GET_STATUS)
        fields = struct.unpack_from(messages.STATUS, reply)
        digest, revision, fingers, slots, threshold, now, failures, lockout_s, flags = fields[:9]
        health, log_name, next_event, heap_used, install = fields[9:]
        return Status(
            digest=digest,
            revision=revision,
            fingers=fingers,
            slots=slots,
            threshold=threshold / HUNDREDTHS,
            time=now or None,
            failures=failures,
            lockout_s=lockout_s,
            sensor_ok=bool(flags & messages.SENSOR_OK),
            sensor_health=health,
            erasing=bool(flags & messages.ERASING),
            damaged=bool(flags & messages.DAMAGED),
            unlocked=bool(flags & messages.UNLOCKED),
            door_open=bool(flags & messages.DOOR_OPEN),
            tampered=bool(flags & messages.TAMPERED),
            clock_fault=bool(flags & messages.CLOCK_FAULT),
            log_id=log_name.hex(),
            next_event=next_event,
            heap_used=heap_used,
            install=install.rstrip(b"\0").decode(errors="replace"),
            network_trouble=reply[struct.calcsize(messages.STATUS) :].decode(errors="replace"),
        )

    def held(self) -> list[HeldSlot]:
        held: list[HeldSlot] = []
        while True:
            page = self.link.request(messages.LIST_SLOTS, struct.pack("<H", len(held)))
            held += map(HeldSlot._make, struct.iter_unpack(messages.LISTED_SLOT, page))
            if len(page) + messages.LISTED_SLOT_BYTES <= messages.PAGE_BYTES:
                return held

    def people(self) -> set[int]:
        return {slot.person for slot in self.held()}

    def set_clock(self, now: int) -> None:
        self.link.request(messages.SET_CLOCK, struct.pack("<I", now))

    def events(self, log_id: str | None, start: int) -> LogBatch:
        """Every event from number `start`. A board with another log is read from its beginning."""
        name = bytes.fromhex(log_id or "")
        events: list[Event] = []
        lost = 0
        while True:
            page = self.link.request(messages.GET_EVENTS, struct.pack("<8sI", name, start))
            found, first, end = struct.unpack_from(messages.EVENTS_HEAD, page)
            if found != name:
                name, events, lost, start = found, [], 0, 0
            lost += first - start
            records = list(struct.iter_unpack(RECORD, page[struct.calcsize(messages.EVENTS_HEAD) :]))
            events += (_event(first + index, *record) for index, record in enumerate(records))
            start = first + len(records)
            if start >= end or not records:
                return LogBatch(name.hex(), events, lost, start)

    def retire(self) -> None:
        """The door obeys no command from now on, and erases its network's settings."""
        self.link.request(messages.RETIRE)

    @contextmanager
    def enrolling(self) -> Iterator[None]:
        """Holds the sensor from the first capture to the last. However they end, it goes back to work."""
        self._enrolments += 1
        try:
            yield
        finally:
            self._enrolments -= 1
            if not self._enrolments:
                with suppress(RidgelatchError):  # the claim then lapses by itself
                    self.start_capture(False, 0)

    def capture(self, module_too: bool = False, timeout_s: int = 30) -> list[Capture]:
        """The next touch: the print from its image and, if asked and able, the module's own."""
        with self.enrolling():
            self.start_capture(module_too, timeout_s)
            deadline = time.monotonic() + timeout_s
            while not (captures := self.fetch_captures()):
                if time.monotonic() >= deadline:
                    raise RidgelatchError(
                        f"nobody touched the sensor of door {self.name} in {timeout_s} s: try again"
                    )
                time.sleep(CAPTURE_POLL_S)
            return captures

    def start_capture(self, module_too: bool, timeout_s: int = 30) -> None:
        self.link.request(
            messages.START_CAPTURE, struct.pack("<H?", int(timeout_s), module_too) + self._claim
        )

    def fetch_captures(self) -> list[Capture]:
        """Empty until somebody has touched the sensor."""
        received = b""
        while True:
            page = self.link.request(messages.GET_CAPTURE, struct.pack("<H", len(received)))
            size = int.from_bytes(page[:2], "little")
            if received and not size:
                raise RidgelatchError(f"door {self.name} dropped the scan before it was fetched: try again")
            received += page[2:]
            if len(received) >= size:
                break
        end = size - size % CAPTURE.size
        if received[end:] not in (self._claim, b""):  # the first release's firmware knows no claims
            raise Refused(self.name, messages.BUSY)
        return [Capture._make(fields) for fields in CAPTURE.iter_unpack(received[:end])]


def _event(
    sequence: int, kind: int, is_known: int, score: int, moment: int, person: int, detail: int
) -> Event:
    uptime_s = detail - 1 if kind == CLOCK_SET and detail else None
    return Event(
        sequence=sequence,
        time=moment if is_known else None,
        uptime_s=uptime_s if is_known else moment,
        kind=NAMES[kind] if kind < len(NAMES) else f"unknown_{kind}",
        person=person or None,
        score=score / HUNDREDTHS if score or kind == NO_MATCH else None,
        lost=detail if kind == EVENTS_DROPPED else None,
    )
