"""Makes one sealed request at a time, over a transport that cannot be trusted to deliver it."""

import os
import time

from device.formats.messages import (
    BUSY,
    DONE,
    ECHOED_BYTES,
    FLASH_FAULT,
    STALE_TICKET,
    TICKET_BYTES,
    TO_DOOR,
    TO_HOST,
    UNREADABLE,
)
from device.link.seal import AES_BLOCK_BYTES, TAG_BYTES, Seal
from host.errors import RidgelatchError
from host.link.cipher import aes
from host.link.transport import Transport

# Long enough for a door that is busy with an upload at 57600 baud, or restarting.
PATIENCE_S = 20.0
FIRST_RESEND_S = 1.0
LONGEST_RESEND_S = 4.0
UNREADABLE_ANSWERS = 3
TICKET_TRIES = 8

USUAL_REFUSAL = "refused a request: it restarted, or is busy with another command; try again"
REFUSALS = {
    FLASH_FAULT: "could not write to its flash, which is full or worn: "
    "delete other files from the board, or replace it",
    BUSY: "is enrolling somebody else: wait until that has ended, and try again",
}


class Refused(RidgelatchError):
    def __init__(self, door: str, result: int) -> None:
        self.result = result
        super().__init__(f"door {door} {REFUSALS.get(result, USUAL_REFUSAL)}")


class Link:
    def __init__(self, transport: Transport, key: bytes, name: str, patience_s: float = PATIENCE_S) -> None:
        self.name = name
        self._transport = transport
        self._seal = Seal(key, aes)
        self._patience_s = patience_s
        self._ticket = bytes(TICKET_BYTES)

    def request(self, operation: int, body: bytes = b"") -> bytes:
        """The body of the door's answer. A stale ticket, as the first always is, earns a fresh one."""
        for _ in range(TICKET_TRIES):
            plain = self._ticket + bytes([operation]) + body
            reply = self._exchange(self._seal.close(TO_DOOR, b"", os.urandom(AES_BLOCK_BYTES), plain))
            self._ticket, result = reply[:TICKET_BYTES], reply[TICKET_BYTES]
            if result == DONE:
                return reply[TICKET_BYTES + 1 :]
            if result != STALE_TICKET:
                break
        raise Refused(self.name, result)

    def _exchange(self, message: bytes) -> bytes:
        """Send the same bytes until they are answered. The door carries them out only once."""
        deadline = time.monotonic() + self._patience_s
        interval_s = min(FIRST_RESEND_S, self._patience_s / 20)
        resend_at = 0.0
        unreadable = 0
        while (now := time.monotonic()) < deadline:
            if now >= resend_at:
                if unreadable >= UNREADABLE_ANSWERS:
                    break
                self._transport.send(message)
                resend_at = time.monotonic() + interval_s
                interval_s = min(2 * interval_s, LONGEST_RESEND_S)
            answer = self._transport.receive(max(min(resend_at, deadline) - time.monotonic(), 0.0))
            if answer is None:
                continue
            if reply := self._seal.open(TO_HOST, message[-TAG_BYTES:], answer):
                return bytes(reply)
            if answer[1:] == bytes([UNREADABLE]) + message[-ECHOED_BYTES:]:
                unreadable += 1
                interval_s = min(interval_s, FIRST_RESEND_S / 2)
        if unreadable:
            raise RidgelatchError(
                f"door {self.name} does not accept this site's key: check that it is the right door, "
                "or run `ridgelatch install` on it again"
            )
        raise RidgelatchError(f"door {self.name} does not answer: check its power, connection and firmware")
