"""A simulated EF01 module, in the plain, Grow or Hi-Link dialect."""

import random
import struct
from collections.abc import Callable
from functools import partial

import numpy as np

from host.lab.simulation.sensors import ef01_characters, ef01_library
from host.lab.simulation.sensors.faults import Fault
from host.lab.simulation.sensors.module import EMPTY_LOOK_S, REPLY_S, Model, Module, Reply, pieces
from host.lab.simulation.sensors.platen import Platen
from sensor_drivers import ef01 as wire

GROW, HILINK = "grow", "hi-link"
EXTRACTION_S = 0.5  # the R503's claimed limit
DOWN_CHARACTERS, SET_PASSWORD, RANDOM_CODE, WRITE_NOTEPAD, READ_NOTEPAD = 0x09, 0x12, 0x14, 0x18, 0x19
BAD_PACKET, NO_CHARACTERS, NO_VALID_IMAGE = 0x01, 0x0D, 0x15
FLASH_ERROR, BAD_REGISTER, BAD_VALUE = 0x18, 0x1A, 0x1B
WRITES = {SET_PASSWORD, WRITE_NOTEPAD, *ef01_library.WRITES}
SECURITY_REGISTER = 5
REGISTER_VALUES = {
    wire.BAUD_REGISTER: range(1, 13),
    SECURITY_REGISTER: range(1, 6),
    wire.PACKET_REGISTER: range(4),
}
PAGE_BYTES = 32
SHORT_PACKET_BYTES = 54
JUNK = b"\x01\xee\x00\x00"  # as in a captured R503 reply
FORCED_PACKET_CODES = [Fault.PACKETS_OF_32, Fault.PACKETS_OF_64, Fault.PACKETS_OF_128, Fault.PACKETS_OF_256]
FORCED_LAYOUTS = {Fault.LAYOUT_0301: b"\3\1", Fault.LAYOUT_0303: b"\3\3", Fault.UNKNOWN_LAYOUT: b"\4\x0b"}


class Ef01(Module):
    plain_ok = wire.frame(wire.ACK, b"\0")

    def __init__(self, model: Model, platen: Platen) -> None:
        self.registers = {SECURITY_REGISTER: 3, wire.PACKET_REGISTER: wire.USUAL_PACKET_CODE}
        self.password = bytes(4)
        self.notepad: dict[int, bytes] = {}
        self.library = ef01_library.Library(model.capacity)
        self.earlier_print = b""
        self.random = random.Random(platen.seed)
        super().__init__(model, platen)

    def restart(self) -> None:
        super().restart()
        self.is_verified = False
        self.buffers: dict[int, bytes] = {}
        self.download: tuple[int, bytes] | None = None

    @property
    def packet_code(self) -> int:
        forced = (code for code, fault in enumerate(FORCED_PACKET_CODES) if fault in self.faults)
        return next(forced, self.registers[wire.PACKET_REGISTER])

    @property
    def layout(self) -> bytes:
        forced = (layout for fault, layout in FORCED_LAYOUTS.items() if fault in self.faults)
        return next(forced, self.model.layout)

    def take_request(self) -> bytes | None:
        while True:
            self.skip_to(wire.MARKER)
            if len(self.received) < wire.HEAD_BYTES:
                return None
            length = int.from_bytes(self.received[7:9])
            if 2 < length <= wire.MAX_PAYLOAD_BYTES + 2:
                break
            del self.received[0]
        if len(self.received) < wire.HEAD_BYTES + length:
            return None
        request = bytes(self.received[: wire.HEAD_BYTES + length])
        del self.received[: len(request)]
        return request

    def answer(self, request: bytes, now: float) -> Reply:
        packet_id, payload = request[6], request[wire.HEAD_BYTES : -2]
        if request != wire.frame(packet_id, payload):
            return self._code(BAD_PACKET)
        if packet_id != wire.COMMAND:
            self._take_data(packet_id, payload)
            return Reply([])
        opcode, arguments = payload[0], payload[1:]
        if opcode != wire.VERIFY_PASSWORD and not self.is_verified and self._true_password() != bytes(4):
            return self._code(wire.PASSWORD_NEEDED)
        commands = self._commands(opcode, now)
        if opcode not in commands:
            return self._code(wire.UNSUPPORTED if self.model.dialect == GROW else BAD_PACKET)
        argument_bytes, run = commands[opcode]
        if len(arguments) != argument_bytes:
            return self._code(BAD_PACKET)
        return self._code(FLASH_ERROR) if opcode in WRITES and not self.write_flash() else run(arguments)

    def _commands(self, opcode: int, now: float) -> dict[int, tuple[int, Callable[[bytes], Reply]]]:
        """By opcode: how many bytes of arguments a command takes, and what it does."""
        commands: dict[int, tuple[int, Callable[[bytes], Reply]]] = {
            wire.GEN_IMAGE: (0, lambda _: self._gen_image(now)),
            wire.IMAGE_TO_CHARACTERS: (1, self._extract),
            wire.UP_CHARACTERS: (1, self._up_characters),
            DOWN_CHARACTERS: (1, self._down_characters),
            wire.UP_IMAGE: (0, self._up_image),
            wire.SET_PARAMETER: (2, self._set_parameter),
            wire.READ_PARAMETERS: (0, self._read_parameters),
            SET_PASSWORD: (4, self._set_password),
            wire.VERIFY_PASSWORD: (4, self._verify_password),
            RANDOM_CODE: (0, lambda _: self._code(wire.OK, self.random.randbytes(4))),
            WRITE_NOTEPAD: (1 + PAGE_BYTES, self._write_notepad),
            READ_NOTEPAD: (1, self._read_notepad),
        }
        if opcode in ef01_library.ARGUMENT_BYTES:
            commands[opcode] = ef01_library.ARGUMENT_BYTES[opcode], partial(self._use_library, opcode)
        if self.model.dialect == HILINK or Fault.HILINK_OPCODES in self.faults:
            commands[wire.HILINK_HANDSHAKE] = 0, lambda _: self._code(wire.OK)
            commands[wire.HILINK_LIGHT] = 4, self._set_light
        elif self.model.dialect == GROW:
            commands[wire.GROW_HANDSHAKE] = 0, lambda _: self._code(wire.OK)
            commands[wire.GROW_LIGHT] = 4, self._set_light
            commands[wire.GROW_PRODUCT] = 0, self._product
        return commands

    def _code(self, code: int, results: bytes = b"", work_s: float = REPLY_S) -> Reply:
        if code != wire.OK and Fault.JUNK_IN_REFUSALS in self.faults:
            results = JUNK
        return Reply([wire.frame(wire.ACK, bytes([code]) + results)], work_s)

    def _gen_image(self, now: float) -> Reply:
        if Fault.EMPTY_REPLIES in self.faults:
            return Reply([])
        if Fault.JUNK_IN_REFUSALS in self.faults:
            self.buffers.clear()
        if not self.capture(now):
            return self._code(wire.NO_FINGER, work_s=EMPTY_LOOK_S)
        code = wire.CAPTURE_FAILED if self.has_capture_failed() else wire.OK
        return self._code(code, work_s=self.model.capture_s)

    def _extract(self, arguments: bytes) -> Reply:
        if self.image is None:
            return self._code(NO_VALID_IMAGE)
        file = ef01_characters.extract(self.image, self.layout)
        if file is None:
            return self._code(self.random.choice((wire.MESSY_IMAGE, wire.FEW_FEATURES)), work_s=EXTRACTION_S)
        self.buffers[arguments[0]] = file
        if not self.earlier_print.startswith(self.layout):
            self.earlier_print = file
        return self._code(wire.OK, work_s=EXTRACTION_S)

    def _up_characters(self, arguments: bytes) -> Reply:
        file = self.buffers.get(arguments[0])
        if file is None:
            return self._code(NO_CHARACTERS)
        second = self.earlier_print if file.startswith(b"\3\3") else b""
        return self._upload((file + second).ljust(2 * len(file), b"\0"))

    def _down_characters(self, arguments: bytes) -> Reply:
        self.download = arguments[0], b""
        return self._code(wire.OK)

    def _take_data(self, packet_id: int, payload: bytes) -> None:
        if self.download:
            buffer, data = self.download
            data = (data + payload)[: ef01_characters.file_bytes(self.layout)]
            self.buffers[buffer] = data
            self.download = None if packet_id == wire.LAST_DATA else (buffer, data)

    def _up_image(self, _: bytes) -> Reply:
        if self.image is None or not self.model.sends_images:
            return self._code(wire.UPLOAD_FAILED)
        levels = self.image >> 4
        return self._upload((levels[:, 0::2] << 4 | levels[:, 1::2]).astype(np.uint8).tobytes())

    def _upload(self, data: bytes) -> Reply:
        tail = SHORT_PACKET_BYTES if Fault.SHORT_LAST_PACKET in self.faults else 0
        packets = pieces(data[: len(data) - tail], 32 << self.packet_code) + ([data[-tail:]] if tail else [])
        last_id = wire.DATA if Fault.NO_LAST_PACKET in self.faults else wire.LAST_DATA
        frames = [wire.frame(wire.DATA, packet) for packet in packets[:-1]]
        return Reply([self.plain_ok, *frames, wire.frame(last_id, packets[-1])])

    def _set_parameter(self, arguments: bytes) -> Reply:
        register, value = arguments
        if register not in REGISTER_VALUES:
            return self._code(BAD_REGISTER)
        if value not in REGISTER_VALUES[register]:
            return self._code(BAD_VALUE)
        if not self.write_flash():
            return self._code(FLASH_ERROR)
        if register == wire.BAUD_REGISTER:
            self.store_baud(value * wire.BAUD_STEP)
        else:
            self.registers[register] = value
        return self._code(wire.OK)

    def _read_parameters(self, _: bytes) -> Reply:
        status = (self.is_verified << 2) | ((self.image is not None) << 3)
        module = status, 0, self.model.capacity, self.registers[SECURITY_REGISTER]
        link = 0xFFFFFFFF, self.packet_code, self.stored_baud // wire.BAUD_STEP
        return self._code(wire.OK, struct.pack(">4HI2H", *module, *link))

    def _true_password(self) -> bytes:
        return b"lost" if Fault.LOST_PASSWORD in self.faults else self.password

    def _set_password(self, password: bytes) -> Reply:
        self.password = password
        return self._code(wire.OK)

    def _verify_password(self, password: bytes) -> Reply:
        self.is_verified = password == self._true_password()
        return self._code(wire.OK if self.is_verified else wire.WRONG_PASSWORD)

    def _write_notepad(self, arguments: bytes) -> Reply:
        self.notepad[arguments[0]] = arguments[1:]
        return self._code(wire.OK)

    def _read_notepad(self, arguments: bytes) -> Reply:
        if Fault.BROWN_OUT in self.faults:
            return self._code(wire.OK, self.random.randbytes(PAGE_BYTES))
        return self._code(wire.OK, self.notepad.get(arguments[0], bytes(PAGE_BYTES)))

    def _use_library(self, opcode: int, arguments: bytes) -> Reply:
        payload = self.library.answer(opcode, arguments, self.buffers, Fault.CHANGING_FINGER in self.faults)
        return self._code(payload[0], payload[1:])

    def _set_light(self, setting: bytes) -> Reply:
        self.light = setting
        return self._code(wire.OK)

    def _product(self, _: bytes) -> Reply:
        model = self.model
        texts = model.name.upper().encode(), b"SIM", b"%08d" % self.platen.seed, b"\1\1", b"SIM"
        sizes = model.width, model.height, 2 * ef01_characters.file_bytes(self.layout), model.capacity
        return self._code(wire.OK, struct.pack(">16s4s8s2s8s4H", *texts, *sizes))
