"""Lets each of the host's requests through once, and only while it is fresh.

A request must bear the door's present ticket, which changes with every request, every boot and every half
minute. Any other gets the present ticket as its answer and changes nothing.
"""

import os
import struct
from collections.abc import Callable

from device.access.clock import Clock
from device.formats.messages import (
    STALE_TICKET,
    TICKET,
    TICKET_BYTES,
    TICKET_LIFE_S,
    TO_DOOR,
    TO_HOST,
    pack_plain,
    pack_unreadable,
    unpack_plain,
)
from device.link.seal import TAG_BYTES, Seal


class Server:
    def __init__(
        self,
        seal: Seal,
        boot: bytes,
        clock: Clock,
        answer: Callable[[int, memoryview], tuple[int, bytes]],
    ) -> None:
        """`boot` is never the same twice: the board's random numbers alone are too weak to rely on."""
        self.seal = seal
        self.clock = clock
        self.answer = answer
        self.epoch = seal.mac(b"epoch", boot, os.urandom(16))
        self.serial = 0
        self.last_tag = self.last_reply = b""
        self._next_ticket()

    def handle(
        self,
        message: bytes | memoryview,
        answer: Callable[[int, memoryview], tuple[int, bytes]] | None = None,
    ) -> bytes:
        """A carrier that allows more than the others brings its own `answer`."""
        request = self.seal.open(TO_DOOR, b"", message)
        if request is None or len(request) <= TICKET_BYTES:
            return pack_unreadable(message)
        tag = bytes(message[-TAG_BYTES:])
        if tag == self.last_tag:
            return self.last_reply
        if self.clock.uptime_s - self.issued_s >= TICKET_LIFE_S:
            self._next_ticket()
        ticket, operation, body = unpack_plain(request)
        if ticket != self.ticket:
            return self._reply(tag, STALE_TICKET, b"")
        self._next_ticket()
        self.last_tag = self.last_reply = b""
        self.last_reply = self._reply(tag, *(answer or self.answer)(operation, body))
        self.last_tag = tag
        return self.last_reply

    def _next_ticket(self) -> None:
        self.serial += 1
        self.ticket = struct.pack(TICKET, self.epoch, self.serial)
        self.issued_s = self.clock.uptime_s

    def _reply(self, tag: bytes, result: int, body: bytes) -> bytes:
        iv = self.seal.mac(b"iv", self.ticket, tag)
        return self.seal.close(TO_HOST, tag, iv, pack_plain(self.ticket, result, body))
