"""A simulated module of the 55AA family."""

import struct

from host.lab.simulation.sensors.faults import Fault
from host.lab.simulation.sensors.module import EMPTY_LOOK_S, REPLY_S, Module, Reply, pieces
from sensor_drivers import id809 as wire
from sensor_drivers.line import with_sum

COMMAND_BYTES = 26
FLASH_ERROR, BAD_PARAMETER = 0x1C, 0x22


def module_frame(marker: bytes, command: int, result: int, data: bytes, padded_bytes: int = 0) -> bytes:
    fields = struct.pack("<BBHHH", 1, 0, command, len(data) + 2, result)
    return with_sum(marker + fields + data.ljust(padded_bytes, b"\0"))


def response(command: int, result: int = wire.OK, data: bytes = b"") -> bytes:
    return module_frame(wire.RESPONSE_MARKER, command, result, data, wire.RESPONSE_DATA_BYTES)


class Id809(Module):
    plain_ok = response(wire.CAPTURE)

    def take_request(self) -> bytes | None:
        return self.take_summed(wire.COMMAND_MARKER, COMMAND_BYTES)

    def answer(self, request: bytes, now: float) -> Reply:
        command, length = struct.unpack_from("<HH", request, 4)
        data = request[8:-2]

        def reply(result: int = wire.OK, results: bytes = b"", work_s: float = REPLY_S) -> Reply:
            return Reply([response(command, result, results)], work_s)

        if Fault.LOST_PASSWORD in self.faults:
            return reply(wire.NOT_AUTHORISED)
        match command:
            case wire.TEST_CONNECTION:
                return reply()
            case wire.GET_PARAMETER if data[0] == wire.BAUD_PARAMETER:
                return reply(results=struct.pack("<I", sum(rate <= self.stored_baud for rate in wire.RATES)))
            case wire.SET_PARAMETER if data[0] == wire.BAUD_PARAMETER:
                return reply(self._set_baud(int.from_bytes(data[1:5], "little")))
            case wire.GET_PARAMETER | wire.SET_PARAMETER:
                return reply(BAD_PARAMETER)
            case wire.DEVICE_INFO:
                text = self.model.dialect.encode() + b"\0"
                length_frame = response(command, data=struct.pack("<H", len(text)))
                return Reply([length_frame, module_frame(wire.DATA_MARKER, command, wire.OK, text)])
            case wire.DETECT_FINGER | wire.CAPTURE if Fault.EMPTY_REPLIES in self.faults:
                return Reply([])
            case wire.DETECT_FINGER:
                return reply(results=bytes([self.platen.is_covered(now)]), work_s=EMPTY_LOOK_S)
            case wire.CAPTURE:
                if not self.capture(now):
                    return reply(wire.NO_FINGER, work_s=EMPTY_LOOK_S)
                return reply(
                    wire.FAILED if self.has_capture_failed() else wire.OK, work_s=self.model.capture_s
                )
            case wire.UP_IMAGE if self.model.sends_images:
                return self._up_image(step=2 if data[0] else 1)
            case wire.LIGHT:
                self.light = data[:length]
                return reply()
        return Reply([response(wire.UNRECOGNISED)])

    def _set_baud(self, index: int) -> int:
        if not 1 <= index <= (wire.ID809_RATES if "ID809" in self.model.dialect else len(wire.RATES)):
            return BAD_PARAMETER
        if not self.write_flash():
            return FLASH_ERROR
        self.store_baud(wire.RATES[index - 1])
        return wire.OK

    def _up_image(self, step: int) -> Reply:
        if self.image is None:
            return Reply([response(wire.UP_IMAGE, wire.FAILED)])
        image = self.image[::step, ::step]
        frames = [
            module_frame(wire.DATA_MARKER, wire.UP_IMAGE, wire.OK, struct.pack("<H", len(pixels)) + pixels)
            for pixels in pieces(image.tobytes(), wire.MAX_DATA_BYTES)
        ]
        return Reply([response(wire.UP_IMAGE, data=struct.pack("<HH", *reversed(image.shape))), *frames])
