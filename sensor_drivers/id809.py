"""The 55AA family: Waveshare Module F and DFRobot ID809.

A frame is marker (2), source, target, command (2), length (2), data, checksum (2), all little-endian.
The module's data starts with a result (2). All but data frames are padded to 26 bytes.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from sensor_drivers.errors import GARBLED, NO_IMAGES, PASSWORD, REFUSED
from sensor_drivers.line import REPLY_MS, WORK_MS, with_sum
from sensor_drivers.sensor import (
    COLOUR_MASK,
    GRANTED,
    MAX_HEIGHT_PX,
    MAX_WIDTH_PX,
    MODE_SHIFT,
    Sensor,
    printable,
)
from sensor_drivers.ticks import sleep_ms
from sensor_drivers.viper import const

if TYPE_CHECKING:
    from sensor_drivers.line import Line
    from sensor_drivers.sensor import Sink

COMMAND_MARKER = const(b"\x55\xaa")
RESPONSE_MARKER = const(b"\xaa\x55")
DATA_MARKER = const(b"\xa5\x5a")
HEAD_BYTES = const(10)  # up to and including the result
IMAGE_HEAD_BYTES = const(12)  # two more come before the pixels, of unknown meaning
PADDED_BYTES = const(16)
RESPONSE_DATA_BYTES = const(14)
MAX_DATA_BYTES = const(496)
MAX_NAME_BYTES = const(40)

# Commands
TEST_CONNECTION = const(0x01)
SET_PARAMETER = const(0x02)
GET_PARAMETER = const(0x03)
DEVICE_INFO = const(0x04)
CAPTURE = const(0x20)
DETECT_FINGER = const(0x21)
UP_IMAGE = const(0x22)
LIGHT = const(0x24)
UNRECOGNISED = const(0xFF)

# Results
OK = const(0x00)
FAILED = const(0x01)
POOR_IMAGE = const(0x19)
NOT_AUTHORISED = const(0x1B)
TIMED_OUT = const(0x23)
NO_FINGER = const(0x28)

BAUD_PARAMETER = const(3)  # its value counts from 1 along RATES
RATES = (9600, 19200, 38400, 57600, 115200, 230400, 460800, 921600)
ID809_RATES = const(5)  # its maker's driver stops at 115200
ID809_REST_MS = const(10)  # and waits this long before each command

# The ID809 comes with two codings of its ring, told apart by the last character of its name.
COLOURS = const(b"\x00\x04\x01\x05\x02\x06\x03\x07")  # by a signal's blue, green and red bits
OTHER_MODES = const(b"\x00\x02\x04\x01\x00")  # by a signal's mode
OTHER_COLOURS = const(b"\x80\x81\x84\x85\x82\x83\x86\x87")


def frame(command: int, data: bytes = b"") -> bytes:
    fields = bytes((0, 0, command, 0, len(data), 0))
    return with_sum(COMMAND_MARKER + fields + data + bytes(PADDED_BYTES - len(data)))


class Driver(Sensor):
    packet_bytes = MAX_DATA_BYTES
    dpi = 508
    has_light = True

    def __init__(self, line: Line) -> None:
        self.line = line
        self.is_id809 = True  # until its name says otherwise
        self.ping()
        self.model = "55AA"
        if self._ask(DEVICE_INFO) == OK:
            count = self._read_data(DEVICE_INFO, HEAD_BYTES)
            self.model = printable(line.body[: min(count, MAX_NAME_BYTES)]) or self.model
        self.is_id809 = "ID809" in self.model
        self.rates = RATES[:ID809_RATES] if self.is_id809 else RATES
        self.width = self.height = 160 if self.is_id809 else 192

    def ping(self) -> None:
        if self._ask(TEST_CONNECTION) != OK:
            raise self.line.fail(REFUSED)

    def request_baud(self, baud: int) -> bool:
        index = RATES.index(baud) + 1
        if self._ask(GET_PARAMETER, bytes((BAUD_PARAMETER,))) == OK and self.line.body[0] == index:
            return True
        return self._ask(SET_PARAMETER, bytes((BAUD_PARAMETER, index, 0, 0, 0))) == OK

    def is_touched(self) -> bool:
        self.line.clear()
        if self._ask(DETECT_FINGER, b"", WORK_MS) != OK:
            raise self.line.fail(REFUSED)
        return self.line.body[0] == 1

    def capture(self) -> bool:
        if not self.is_touched():
            return False
        result = self._ask(CAPTURE, b"", WORK_MS)
        if result not in (OK, FAILED, POOR_IMAGE, TIMED_OUT, NO_FINGER):
            raise self.line.fail(REFUSED)
        return result == OK

    def read_image(self, sink: Sink) -> None:
        line = self.line
        body = line.body
        result = self._ask(UP_IMAGE, b"\x00")
        if result != OK:
            raise line.fail(NO_IMAGES if result == UNRECOGNISED else REFUSED)
        self.set_size(body[0] | (body[1] << 8), body[2] | (body[3] << 8))
        sink.begin_image(self.width, self.height, 8, self.dpi)
        remaining = self.width * self.height
        while remaining:
            count = self._read_data(UP_IMAGE, IMAGE_HEAD_BYTES)
            if count > remaining:
                raise line.fail(GARBLED)
            sink.feed(body, count)
            remaining -= count

    def show(self, signal: int) -> None:
        mode, colour = signal >> MODE_SHIFT, signal & COLOUR_MASK
        if not self.is_id809:
            setting = bytes((signal == GRANTED, 0))
        elif self.model.endswith("3"):
            setting = bytes((OTHER_MODES[mode], OTHER_COLOURS[colour], OTHER_COLOURS[colour], 0))
        else:
            setting = bytes((mode, COLOURS[colour], COLOURS[colour], 0))
        self.line.clear()
        self._ask(LIGHT, setting)

    def _ask(self, command: int, data: bytes = b"", patience_ms: int = REPLY_MS) -> int:
        """Send a command and return its result, or UNRECOGNISED. Its data is left in the line's body."""
        line = self.line
        head = line.head
        if self.is_id809:
            sleep_ms(ID809_REST_MS)
        line.send(
            frame(command, data), MAX_WIDTH_PX * MAX_HEIGHT_PX if command == UP_IMAGE else MAX_DATA_BYTES
        )
        line.read_head(RESPONSE_MARKER, HEAD_BYTES, patience_ms)
        line.read(line.body, RESPONSE_DATA_BYTES + 2)
        line.check_sum(HEAD_BYTES, RESPONSE_DATA_BYTES)
        if head[4] == UNRECOGNISED:
            return UNRECOGNISED
        if (head[4] | (head[5] << 8)) != command or not 2 <= (head[6] | (head[7] << 8)) <= PADDED_BYTES:
            raise line.fail(GARBLED)
        result = head[8] | (head[9] << 8)
        if result == NOT_AUTHORISED:
            raise line.fail(PASSWORD)
        return result

    def _read_data(self, command: int, head_bytes: int) -> int:
        line = self.line
        head = line.head
        line.read_head(DATA_MARKER, head_bytes)
        count = (head[6] | (head[7] << 8)) + 8 - head_bytes
        if head[4] != command or head[5] | head[8] | head[9] or not 0 < count <= MAX_DATA_BYTES:
            raise line.fail(GARBLED)
        line.read(line.body, count + 2)
        line.check_sum(head_bytes, count)
        return count
