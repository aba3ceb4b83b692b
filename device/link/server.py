"""Lets each of the host's requests through once, and only while it is fresh.

A request must bear the door's present ticket, which changes with every request, every boot and every half
minute. Any other gets the present ticket as its answer and changes nothing.
"""

import os
import struct
from collections.abc import Callable
from typing import TYPE_CHECKING

from device.formats.messages import (
    ECHOED_BYTES,
    LINK_VERSION,
    STALE_TICKET,
    TICKET_BYTES,
    TICKET_LIFE_S,
    TO_DOOR,
    TO_HOST,
    UNREADABLE,
)
from device.link.seal import TAG_BYTES

if TYPE_CHECKING:
    from device.access.clock import Clock
    from device.link.seal import Seal


class Server:
    def __init__(
        self, seal: "Seal", boot: bytes, clock: "Clock", answer: Callable[[int, memoryview], bytes]
    ) -> None:
        """`boot` is never the same twice: the board's random numbers alone are too weak to rely on."""
        self.seal = seal
        self.clock = clock
        self.answer = answer
        self.epoch = seal.mac(b"epoch", boot, os.urandom(16))[: TICKET_BYTES - 4]
        self.serial = 0
        self.last_tag = self.last_reply = b""
        self._next_ticket()

    def handle(self, message: bytes | memoryview) -> bytes:
        request = self.seal.open(TO_DOOR, b"", message)
        if request is None or len(request) <= TICKET_BYTES:
            return bytes((LINK_VERSION, UNREADABLE)) + bytes(message[-ECHOED_BYTES:])
        tag = bytes(message[-TAG_BYTES:])
        if tag == self.last_tag:
            return self.last_reply
        if self.clock.uptime_s - self.issued_s >= TICKET_LIFE_S:
            self._next_ticket()
        if request[:TICKET_BYTES] != self.ticket:
            return self._reply(tag, bytes((STALE_TICKET,)))
        self._next_ticket()
        self.last_tag = self.last_reply = b""
        self.last_reply = self._reply(tag, self.answer(request[TICKET_BYTES], request[TICKET_BYTES + 1 :]))
        self.last_tag = tag
        return self.last_reply

    def _next_ticket(self) -> None:
        self.serial += 1
        self.ticket = self.epoch + struct.pack("<I", self.serial)
        self.issued_s = self.clock.uptime_s

    def _reply(self, tag: bytes, answer: bytes) -> bytes:
        return self.seal.close(TO_HOST, tag, self.seal.mac(b"iv", self.ticket, tag), self.ticket + answer)
