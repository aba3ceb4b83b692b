"""Asks a door about itself: its state, its fingers, its log, and a scan from its sensor."""

import secrets
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from device.formats import messages
from device.formats.capture import CLAIM_BYTES, Capture, pack_capture_request, unpack_touch
from device.formats.events import Event as Event
from device.formats.events import unpack_events
from device.formats.status import Status as Status
from device.formats.status import unpack_status
from host.errors import RidgelatchError, Unreachable
from host.link.channel import PATIENCE_S, Link, Refused
from host.link.transport import Transport

CAPTURE_POLL_S = 0.2


@dataclass(frozen=True)
class LogBatch:
    """`log_id` and `next` say where to go on from. `lost` events were overwritten before this collection."""

    log_id: str
    events: list[Event]
    lost: int
    next: int


class DoorClient:
    def __init__(
        self, transport: Transport, key: bytes, name: str = "door", patience_s: float = PATIENCE_S
    ) -> None:
        self.name = name
        self.link = Link(transport, key, name, patience_s)
        self._claim = secrets.token_bytes(CLAIM_BYTES)
        self._enrolments = 0

    def status(self) -> Status:
        return unpack_status(self.link.request(messages.GET_STATUS))

    def held(self) -> list[messages.HeldSlot]:
        held: list[messages.HeldSlot] = []
        while True:
            page = self.link.request(messages.LIST_SLOTS, messages.pack_numbered(len(held)))
            held += (slots := messages.unpack_held_slots(page))
            if len(slots) < messages.SLOTS_PER_PAGE:
                return held

    def index(self) -> bytes:
        """As it is on the door's flash. Empty if the door has none, or a damaged one."""
        return self._paged(messages.READ_INDEX)

    def index_marks(self) -> bytes:
        """A mark of each page of the index."""
        return self._paged(messages.LIST_PAGES)

    def _paged(self, operation: int) -> bytes:
        pages: list[bytes] = []
        while not pages or len(pages[-1]) == messages.PAGE_BYTES:
            pages.append(self.link.request(operation, messages.pack_numbered(len(pages))))
        return b"".join(pages)

    def set_clock(self, now: int) -> None:
        self.link.request(messages.SET_CLOCK, messages.pack_time(now))

    def events(self, log_id: str | None, start: int) -> LogBatch:
        """Every event from number `start`. A board with another log is read from its beginning."""
        name = bytes.fromhex(log_id or "")
        events: list[Event] = []
        lost = 0
        while True:
            page = self.link.request(messages.GET_EVENTS, messages.pack_events_request(name, start))
            found, first, end, records = messages.unpack_events_page(page)
            if found != name:
                name, events, lost, start = found, [], 0, 0
            lost += first - start
            events += (more := unpack_events(first, records))
            start = first + len(more)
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
                    self.start_capture(0)

    def capture(
        self,
        timeout_s: int = 30,
        meanwhile: Callable[[], None] = lambda: None,
        ask: Callable[[], None] = lambda: None,
    ) -> Capture:
        """The next touch. `ask` is called once the door is ready. `meanwhile` may raise, to end the wait."""
        with self.enrolling():
            self.start_capture(timeout_s)
            ask()
            deadline = time.monotonic() + timeout_s
            while not (capture := self.fetch_capture()):
                if time.monotonic() >= deadline:
                    raise Unreachable(
                        f"nobody touched the sensor of door {self.name} in {timeout_s} s: try again"
                    )
                meanwhile()
                time.sleep(CAPTURE_POLL_S)
            return capture

    def start_capture(self, timeout_s: int = 30) -> None:
        self.link.request(messages.START_CAPTURE, pack_capture_request(int(timeout_s), self._claim))

    def fetch_capture(self) -> Capture | None:
        """None until somebody has touched the sensor."""
        received = b""
        while True:
            page = self.link.request(messages.GET_CAPTURE, messages.pack_numbered(len(received)))
            size, piece = messages.unpack_numbered(page)
            if received and not size:
                raise Unreachable(f"door {self.name} dropped the scan before it was fetched: try again")
            received += piece
            if len(received) >= size:
                break
        if not received:
            return None
        capture, claim = unpack_touch(received)
        if claim not in (self._claim, b""):  # the first release's firmware knows no claims
            raise Refused(self.name, messages.BUSY)
        return capture
