"""Carries link messages over the USB serial port, one a line, without ever waiting for the host."""

import select
from binascii import a2b_base64, b2a_base64
from collections.abc import Callable
from typing import Any

from device.formats.messages import LINE_MARK, MAX_LINE_BYTES
from sensor_drivers.viper import const

BYTES_PER_IDLE = const(128)
PACKET_GAP_MS = const(2)
USB_PACKET_BYTES = const(64)
WRITE_PATIENCE_MS = const(10)
WRITE_TRIES = const(50)
NEWLINE = const(10)
LINE_PIECE_BYTES = const(256)  # a line is decoded in place, this much at a time


class Usb:
    def __init__(self, source: Any, sink: Any, line: memoryview) -> None:
        """`line` is borrowed memory. A touch spoils a half-received message, and the host sends it again."""
        self.source = source
        self.sink = sink
        self.readable = select.poll()
        self.readable.register(source, select.POLLIN)
        self.writable = select.poll()
        self.writable.register(sink, select.POLLOUT)
        self.line = line
        self.byte = bytearray(1)
        self.length = MAX_LINE_BYTES + 1  # more than a line holds, until a mark starts one

    def serve(self, handle: Callable[[memoryview], bytes], idle: Callable[[], None]) -> bool:
        """Take up to a line of what has arrived, and answer it. Returns whether more may be waiting."""
        # The port cannot say how much is waiting, and a read waits for all that it asks: so byte by byte.
        poll, read, byte = self.readable.poll, self.source.readinto, self.byte
        if not poll(0):
            return False
        length, mark = self.length, LINE_MARK[0]
        for count in range(MAX_LINE_BYTES + 2):
            is_ready = poll(0)
            if not (is_ready and count % BYTES_PER_IDLE):
                idle()
            if not ((is_ready or poll(PACKET_GAP_MS)) and read(byte)):
                self.length = length
                return False
            value = byte[0]
            if value == mark:
                length = 0
            elif value == NEWLINE:
                self.length = MAX_LINE_BYTES + 1
                if length <= MAX_LINE_BYTES:
                    self._answer(length, handle, idle)
                return True
            elif length < MAX_LINE_BYTES:
                self.line[length] = value
                length += 1
            else:
                length = MAX_LINE_BYTES + 1
        self.length = length
        return True

    def _answer(self, length: int, handle: Callable[[memoryview], bytes], idle: Callable[[], None]) -> None:
        size = 0
        try:
            for start in range(0, length, LINE_PIECE_BYTES):
                piece = a2b_base64(bytes(self.line[start : min(start + LINE_PIECE_BYTES, length)]))
                self.line[size : size + len(piece)] = piece
                size += len(piece)
        except ValueError:
            return
        idle()
        reply = LINE_MARK + b2a_base64(handle(self.line[:size]))
        start = 0
        tries = WRITE_TRIES
        while start < len(reply) and tries:
            idle()
            if self.writable.poll(WRITE_PATIENCE_MS):
                start += self.sink.write(reply[start : start + USB_PACKET_BYTES]) or 0
            else:
                tries -= 1
