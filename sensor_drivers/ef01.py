"""The EF01 family: ZFM-20, R305, R307 and AS608, and the Grow (R502, R503) and Hi-Link dialects.

A frame is EF 01, address (4), packet id, length (2), payload, checksum (2), all big-endian.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from sensor_drivers.character_file import LARGEST_FILE_BYTES, decode
from sensor_drivers.errors import (
    GARBLED,
    NO_IMAGES,
    PASSWORD,
    REFUSED,
    TOO_SMALL,
    UNKNOWN_LAYOUT,
    SensorError,
)
from sensor_drivers.line import REPLY_MS, WORK_MS, byte_sum
from sensor_drivers.sensor import BLUE, COLOUR_MASK, MIN_SIDE_PX, MODE_SHIFT, Sensor, printable
from sensor_drivers.viper import const

if TYPE_CHECKING:
    from array import array

    from sensor_drivers.line import Line
    from sensor_drivers.sensor import Sink

MARKER = const(b"\xef\x01\xff\xff\xff\xff")  # with the factory address
HEAD_BYTES = const(9)
MAX_PAYLOAD_BYTES = const(256)
MAX_UPLOAD_BYTES = const(256 * 288 // 2)
MAX_REPLY_BYTES = const(2048)  # of any other exchange, such as two character files in small packets

# Packet ids
COMMAND = const(0x01)
DATA = const(0x02)
ACK = const(0x07)
LAST_DATA = const(0x08)

# Opcodes
GEN_IMAGE = const(0x01)
IMAGE_TO_CHARACTERS = const(0x02)
UP_CHARACTERS = const(0x08)
UP_IMAGE = const(0x0A)
SET_PARAMETER = const(0x0E)
READ_PARAMETERS = const(0x0F)
VERIFY_PASSWORD = const(0x13)
GROW_LIGHT = const(0x35)
GROW_PRODUCT = const(0x3C)
GROW_HANDSHAKE = const(0x40)
HILINK_HANDSHAKE = const(0x35)
HILINK_LIGHT = const(0x3C)

# Confirmation codes
OK = const(0x00)
NO_FINGER = const(0x02)
CAPTURE_FAILED = const(0x03)
MESSY_IMAGE = const(0x06)
FEW_FEATURES = const(0x07)
UPLOAD_FAILED = const(0x0F)
WRONG_PASSWORD = const(0x13)
PASSWORD_NEEDED = const(0x21)
BARRED_BY_ENCRYPTION = const(0x31)
UNSUPPORTED = const(0xFC)

BAUD_REGISTER = const(4)
BAUD_STEP = const(9600)
PACKET_REGISTER = const(6)
USUAL_PACKET_CODE = const(2)  # 32 << 2 bytes
PARAMETER_BYTES = const(16)
PRODUCT_BYTES = const(46)
PROBE_MS = const(150)  # a module may answer an opcode that it lacks with silence
LIGHT_SPEED = const(0x50)
GROW_COLOURS = const(b"\x00\x02\x04\x06\x01\x03\x05\x07")  # by a signal's blue, green and red bits

# An upload does not state its dimensions, so they are told from its length.
IMAGE_SIZES = ((256, 288), (192, 192), (160, 160), (80, 64))


def frame(packet_id: int, payload: bytes) -> bytes:
    summed = bytes((packet_id,)) + (len(payload) + 2).to_bytes(2, "big") + payload
    return MARKER + summed + (sum(summed) & 0xFFFF).to_bytes(2, "big")


class Driver(Sensor):
    rates = (9600, 19200, 38400, 57600, 115200)
    bits = 4
    has_minutiae = True

    def __init__(self, line: Line) -> None:
        self.line = line
        self.width, self.height = IMAGE_SIZES[0]
        self.dpi = 500
        self.light_opcode = self.stored_baud = self.packet_bytes = self.reply_bytes = capacity = 0
        self.ping()
        body = line.body
        if self._offers(READ_PARAMETERS, PARAMETER_BYTES):  # an R308 does not
            capacity = (body[5] << 8) | body[6]
            packet_code = body[14] & 3
            self.packet_bytes = 32 << packet_code
            self.stored_baud = ((body[15] << 8) | body[16]) * BAUD_STEP
            if packet_code < USUAL_PACKET_CODE and self._set(PACKET_REGISTER, USUAL_PACKET_CODE):
                self.packet_bytes = 32 << USUAL_PACKET_CODE
        name = "EF01"
        if self._offers(GROW_HANDSHAKE, 0):
            name, self.light_opcode, self.dpi = "Grow", GROW_LIGHT, 508
            self.width, self.height = IMAGE_SIZES[1]
            if self._offers(GROW_PRODUCT, PRODUCT_BYTES):
                name += " " + printable(body[1:17])
                self.set_size((body[39] << 8) | body[40], (body[41] << 8) | body[42])
        elif self._offers(HILINK_HANDSHAKE, 0):
            name, self.light_opcode = "Hi-Link", HILINK_LIGHT
        self.has_light = bool(self.light_opcode)
        self.model = f"{name} ({capacity} slots)"

    def ping(self) -> None:
        self._demand(bytes((VERIFY_PASSWORD, 0, 0, 0, 0)))

    def request_baud(self, baud: int) -> bool:
        if baud == self.stored_baud or self._set(BAUD_REGISTER, baud // BAUD_STEP):
            self.stored_baud = baud
        return baud == self.stored_baud

    def capture(self) -> bool:
        self.line.clear()
        code = self._ask(bytes((GEN_IMAGE,)), WORK_MS)
        if code not in (OK, NO_FINGER, CAPTURE_FAILED):
            raise self.line.fail(REFUSED)
        return code == OK

    def is_touched(self) -> bool:
        return self.capture() or self.line.body[0] == CAPTURE_FAILED

    def read_image(self, sink: Sink) -> None:
        previous = 0
        for _ in range(2):  # an image of another size than expected is asked for again
            code = self._ask(bytes((UP_IMAGE,)))
            if code != OK:
                lacking = code in (UPLOAD_FAILED, BARRED_BY_ENCRYPTION, UNSUPPORTED)
                raise self.line.fail(NO_IMAGES if lacking else REFUSED)
            expected = self.width * self.height // 2
            sink.begin_image(self.width, self.height, 4, self.dpi)
            total = self._receive(sink.feed, expected)
            if total == expected and self.height >= MIN_SIDE_PX:
                return
            sizes = [size for size in IMAGE_SIZES if size[0] * size[1] == total * 2]
            if sizes:
                self.set_size(*sizes[0])
            elif total * 2 >= MIN_SIDE_PX * MIN_SIDE_PX:
                break
            elif total == previous:
                raise SensorError(TOO_SMALL)
            previous = total
        raise self.line.fail(GARBLED)

    def read_minutiae(self, points: array[int]) -> int:
        code = self._ask(bytes((IMAGE_TO_CHARACTERS, 1)), WORK_MS)
        if code in (MESSY_IMAGE, FEW_FEATURES):
            return 0
        if code != OK:
            raise self.line.fail(REFUSED)
        self._demand(bytes((UP_CHARACTERS, 1)))
        start = bytearray()
        total = self._receive(lambda data, count: start.extend(data[:count]), LARGEST_FILE_BYTES)
        try:
            count = decode(start, total, points)
        except SensorError as error:
            if error.args[0] == UNKNOWN_LAYOUT:
                self.has_minutiae, self.layout = False, 0
            raise
        self.layout = start[1]
        return count

    def show(self, signal: int) -> None:
        mode, colour = signal >> MODE_SHIFT, signal & COLOUR_MASK
        self.line.clear()
        if self.light_opcode == HILINK_LIGHT:
            self._ask(bytes((HILINK_LIGHT, mode, colour, colour, 0)))
        elif self.light_opcode:
            for shade in (colour, BLUE):  # older rings have no green
                if self._ask(bytes((GROW_LIGHT, mode, LIGHT_SPEED, GROW_COLOURS[shade], 0))) == OK:
                    break

    def _set(self, register: int, value: int) -> bool:
        return self._ask(bytes((SET_PARAMETER, register, value))) == OK

    def _offers(self, opcode: int, result_bytes: int) -> bool:
        try:
            return self._ask(bytes((opcode,)), PROBE_MS) == OK and self.reply_bytes > result_bytes
        except SensorError:
            return False

    def _demand(self, command: bytes) -> None:
        if self._ask(command) != OK:
            raise self.line.fail(REFUSED)

    def _ask(self, command: bytes, patience_ms: int = REPLY_MS) -> int:
        """Send a command and return its confirmation code. The whole reply is left in the line's body."""
        line = self.line
        line.send(frame(COMMAND, command), MAX_UPLOAD_BYTES if command[0] == UP_IMAGE else MAX_REPLY_BYTES)
        self.reply_bytes = self._read_packet(patience_ms)
        if line.head[6] != ACK:
            raise line.fail(GARBLED)
        if line.body[0] in (WRONG_PASSWORD, PASSWORD_NEEDED):
            raise line.fail(PASSWORD)
        return line.body[0]

    def _read_packet(self, patience_ms: int) -> int:
        line = self.line
        head = line.head
        body = line.body
        line.read_head(MARKER, HEAD_BYTES, patience_ms)
        count = ((head[7] << 8) | head[8]) - 2
        if not 0 < count <= MAX_PAYLOAD_BYTES:
            raise line.fail(GARBLED)
        line.read(body, count + 2)
        if ((head[6] + head[7] + head[8] + byte_sum(body, count)) & 0xFFFF) != (
            (body[count] << 8) | body[count + 1]
        ):
            raise line.fail(GARBLED)
        return count

    def _receive(self, feed: Callable[[bytearray, int], None], wanted: int) -> int:
        """Pass on the first `wanted` bytes of an upload, and return the length of all of it."""
        line = self.line
        total = 0
        while True:
            count = self._read_packet(REPLY_MS)
            packet_id = line.head[6]
            if packet_id != DATA and packet_id != LAST_DATA or total + count > MAX_UPLOAD_BYTES:
                raise line.fail(GARBLED)
            if total < wanted:
                feed(line.body, min(count, wanted - total))
            total += count
            if packet_id == LAST_DATA or not line.wait(1, REPLY_MS):  # some clones never mark the last
                return total
