"""The ADH-Tech family: GT-511C3, GT-521F32 and GT-521F52.

A command or response is 55 AA, device id (2), parameter (4), code (2), checksum (2), all little-endian.
Data follows its response as one block: 5A A5, device id (2), payload, checksum (2).
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from sensor_drivers.errors import GARBLED, NO_IMAGES, REFUSED
from sensor_drivers.line import BODY_BYTES, REPLY_MS, WORK_MS, byte_sum, with_sum
from sensor_drivers.sensor import OFF, READY, Sensor
from sensor_drivers.viper import const, micropython, ptr8

if TYPE_CHECKING:
    from sensor_drivers.line import Line
    from sensor_drivers.sensor import Sink

MARKER = const(b"\x55\xaa\x01\x00")
DATA_MARKER = const(b"\x5a\xa5\x01\x00")
HEAD_BYTES = const(10)

# Commands and responses
OPEN = const(0x01)
CHANGE_BAUD = const(0x04)
LAMP = const(0x12)
IS_PRESSED = const(0x26)
ACK = const(0x30)
NACK = const(0x31)
CAPTURE = const(0x60)
GET_IMAGE = const(0x62)

# Errors
BAD_FINGER = const(0x100C)
UNSUPPORTED = const(0x100E)
NO_FINGER = const(0x1012)

BEST_QUALITY = const(1)
BEST_CAPTURE_MS = const(2 * WORK_MS)  # the slow kind of capture, which may itself take all of WORK_MS
SHORT_SIDE_PX = const(202)
LONG_SIDE_PX = const(258)
IMAGE_BYTES = const(SHORT_SIDE_PX * LONG_SIDE_PX)


def frame(code: int, parameter: int = 0) -> bytes:
    return with_sum(MARKER + parameter.to_bytes(4, "little") + bytes((code, 0)))


@micropython.viper
def roughness(pixels: ptr8, count: int, row_px: int) -> int:
    """How much pixels differ from those that would lie below them, were rows this long."""
    total = 0
    index = 0
    while index < count - LONG_SIDE_PX:
        step = pixels[index] - pixels[index + row_px]
        total += step if step > 0 else 0 - step
        index += 3
    return total


class Driver(Sensor):
    model = "GT-511C3 or GT-521F"
    rates = (9600, 19200, 38400, 57600, 115200)
    packet_bytes = IMAGE_BYTES
    dpi = 450

    def __init__(self, line: Line) -> None:
        self.line = line
        self.width, self.height = SHORT_SIDE_PX, LONG_SIDE_PX
        self.is_lit = self.is_shape_known = False
        self.ping()

    def ping(self) -> None:
        self._demand(OPEN, 0)

    def request_baud(self, baud: int) -> bool:
        return self._ask(CHANGE_BAUD, baud)

    def is_touched(self) -> bool:
        self.show(READY)
        self._demand(IS_PRESSED, 0, WORK_MS)
        return not self._parameter()

    def capture(self) -> bool:
        if not self.is_touched():
            return False
        if self._ask(CAPTURE, BEST_QUALITY, BEST_CAPTURE_MS):
            return True
        if self._parameter() not in (NO_FINGER, BAD_FINGER):
            raise self.line.fail(REFUSED)
        return False

    def read_image(self, sink: Sink) -> None:
        """Clients disagree on which side is a row, so the first image with ridges in it settles that."""
        as_rows, as_columns = self._upload(sink)
        if 4 * min(as_rows, as_columns) < 3 * max(as_rows, as_columns):  # one reading is clearly smoother
            self.is_shape_known = True
            if as_columns < as_rows:
                self.set_size(self.height, self.width)
                self._upload(sink)

    def show(self, signal: int) -> None:
        """There is no ring, only the lamp that the camera needs."""
        self.line.clear()
        if self.is_lit != (signal != OFF):
            self._demand(LAMP, int(signal != OFF))
            self.is_lit = signal != OFF

    def _upload(self, sink: Sink) -> tuple[int, int]:
        line = self.line
        body = line.body
        if not self._ask(GET_IMAGE, 0, WORK_MS):
            raise line.fail(NO_IMAGES if self._parameter() == UNSUPPORTED else REFUSED)
        line.read_head(DATA_MARKER, 4, WORK_MS)
        sink.begin_image(self.width, self.height, 8, self.dpi)
        total = byte_sum(line.head, 4)
        remaining = IMAGE_BYTES
        as_rows = as_columns = 0
        while remaining:
            count = min(remaining, BODY_BYTES)
            line.read(body, count)
            total += byte_sum(body, count)
            if not self.is_shape_known:
                as_rows += roughness(body, count, self.width)
                as_columns += roughness(body, count, self.height)
            sink.feed(body, count)
            remaining -= count
        line.read(body, 2)
        if (total & 0xFFFF) != (body[0] | (body[1] << 8)):
            raise line.fail(GARBLED)
        return as_rows, as_columns

    def _demand(self, command: int, parameter: int, patience_ms: int = REPLY_MS) -> None:
        if not self._ask(command, parameter, patience_ms):
            raise self.line.fail(REFUSED)

    def _ask(self, command: int, parameter: int, patience_ms: int = REPLY_MS) -> bool:
        """Send a command, and return whether the module acknowledged it."""
        line = self.line
        line.send(frame(command, parameter), IMAGE_BYTES if command == GET_IMAGE else BODY_BYTES)
        line.read_head(MARKER, HEAD_BYTES, patience_ms)
        line.read(line.body, 2)
        line.check_sum(HEAD_BYTES, 0)
        code = line.head[8] | (line.head[9] << 8)
        if code not in (ACK, NACK):
            raise line.fail(GARBLED)
        return code == ACK

    def _parameter(self) -> int:
        return int.from_bytes(self.line.head[4:8], "little")
