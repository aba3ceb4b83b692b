"""Carries out the host's requests, once the server has let them through."""

from collections.abc import Callable

from device.access.clock import Clock
from device.credentials.loan import Loan
from device.formats.events import CLOCK_SET, RECORD_BYTES, ROSTER_CHANGED
from device.formats.messages import (
    BEGIN_UPDATE,
    BUSY,
    COMMIT_UPDATE,
    DONE,
    FLASH_FAULT,
    GET_CAPTURE,
    GET_EVENTS,
    GET_STATUS,
    INVALID,
    LIST_SLOTS,
    OLDER_ROSTER,
    PAGE_BYTES,
    PLACED_ENTRY_BYTES,
    PUT_ENTRIES,
    PUT_TEMPLATE,
    RETIRE,
    SET_CLOCK,
    SLOTS_PER_PAGE,
    START_CAPTURE,
    pack_events_page,
    pack_held_slot,
    pack_numbered,
    unpack_events_request,
    unpack_numbered,
    unpack_time,
)
from device.formats.roster import INDEX_FILE, unpack_header
from device.storage.log import Log
from device.storage.store import Store
from device.storage.upkeep import Upkeep


class Operations:
    def __init__(
        self, store: Store, upkeep: Upkeep, log: Log, clock: Clock, loan: Loan, status: Callable[[], bytes]
    ) -> None:
        self.store = store
        self.upkeep = upkeep
        self.log = log
        self.clock = clock
        self.loan = loan
        self.status = status
        self.is_retired = False

    def answer(self, operation: int, body: memoryview) -> tuple[int, bytes]:
        """A result and its body."""
        try:
            if operation == BEGIN_UPDATE:
                return self._begin(body), b""
            if operation == START_CAPTURE:
                return DONE if self.loan.start(body) else BUSY, b""
            return DONE, self._carry_out(operation, body) or b""
        except ValueError:
            return INVALID, b""
        except OSError:
            self.upkeep.stop()
            return FLASH_FAULT, b""

    def _carry_out(self, operation: int, body: memoryview) -> bytes | None:
        log, upkeep = self.log, self.upkeep
        number, rest = unpack_numbered(body)
        if operation == GET_STATUS:
            return self.status()
        if operation == LIST_SLOTS:
            return self._list(number)
        if operation == GET_CAPTURE:
            return pack_numbered(self.loan.size, self.loan.page(number))
        if operation == GET_EVENTS:
            log.flush(self.store.idle)
            name, start = unpack_events_request(body)
            start = max(start, log.first) if name == log.name else log.first
            return pack_events_page(log.name, start, log.next, log.records(start, PAGE_BYTES // RECORD_BYTES))
        if operation == RETIRE:
            self.is_retired = True
            upkeep.retire()
        elif operation == SET_CLOCK:
            self.clock.set(unpack_time(body))
            log.note(CLOCK_SET)
        elif operation == PUT_TEMPLATE:
            upkeep.resume(True).put_template(number, rest)
        elif operation == PUT_ENTRIES:
            update = upkeep.resume(True)
            for at in range(0, len(body), PLACED_ENTRY_BYTES):
                update.put_entry(*unpack_numbered(body[at : at + PLACED_ENTRY_BYTES]))
        elif operation == COMMIT_UPDATE:
            update = upkeep.resume(False)
            try:
                update.commit(number, rest)
            finally:
                upkeep.stop()
            log.note(ROSTER_CHANGED)
        else:
            raise ValueError
        return None

    def _begin(self, header: memoryview) -> int:
        fields = unpack_header(header)
        if not fields:
            return INVALID
        revision, _, digest, _ = fields
        if revision < self.store.revision:
            return OLDER_ROSTER
        self.upkeep.begin(header, digest)
        return DONE

    def _list(self, start: int) -> bytes:
        """Describe fingers from what is really on flash, so that the host also mends what has rotted."""
        store = self.store
        listed = b""
        if start < store.count:
            with open(store.root + INDEX_FILE, "rb") as file:
                for index in range(start, min(start + SLOTS_PER_PAGE, store.count)):
                    store.read(index, store.template)
                    listed += pack_held_slot(store.slots[index], store.entry_in(file, index), store.template)
                    store.idle()
            store.close()
        return listed
