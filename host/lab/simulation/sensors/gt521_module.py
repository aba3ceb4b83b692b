"""A simulated GT-511C3 or GT-521F."""

import struct

from host.lab.simulation.sensors.faults import Fault
from host.lab.simulation.sensors.module import EMPTY_LOOK_S, REPLY_S, Module, Reply
from sensor_drivers import gt521 as wire
from sensor_drivers.line import with_sum

COMMAND_BYTES = 12
BAD_BAUD, DEVICE_ERROR = 0x1002, 0x100F
FIRMWARE_VERSION = 0x20170313


def ack(parameter: int = 0, data: bytes = b"", work_s: float = REPLY_S) -> Reply:
    block = [with_sum(wire.DATA_MARKER + data)] if data else []
    return Reply([wire.frame(wire.ACK, parameter), *block], work_s)


def nack(error: int, work_s: float = REPLY_S) -> Reply:
    return Reply([wire.frame(wire.NACK, error)], work_s)


class Gt521(Module):
    plain_ok = wire.frame(wire.ACK)

    def restart(self) -> None:
        self.stored_baud = self.model.baud  # this family keeps no rate
        super().restart()

    def take_request(self) -> bytes | None:
        return self.take_summed(wire.MARKER, COMMAND_BYTES)

    def answer(self, request: bytes, now: float) -> Reply:
        parameter, command = struct.unpack_from("<IH", request, 4)
        match command:
            case wire.OPEN if parameter:
                return ack(data=struct.pack("<II16s", FIRMWARE_VERSION, 0, b"%016d" % self.platen.seed))
            case wire.OPEN | 0x02:  # Close has no effect
                return ack()
            case wire.CHANGE_BAUD:
                if parameter not in wire.Driver.rates:
                    return nack(BAD_BAUD)
                self.baud = parameter
                return ack()
            case wire.LAMP:
                self.light = b"\1" if parameter else b""
                return ack()
            case wire.IS_PRESSED | wire.CAPTURE if Fault.EMPTY_REPLIES in self.faults:
                return Reply([])
            case wire.IS_PRESSED:
                is_pressed = self.light and self.platen.is_covered(now)
                return ack(0 if is_pressed else wire.NO_FINGER, work_s=EMPTY_LOOK_S)
            case wire.CAPTURE:
                if not (self.light and self.capture(now)):
                    return nack(wire.NO_FINGER, EMPTY_LOOK_S)
                work_s = self.model.capture_s
                return nack(wire.BAD_FINGER, work_s) if self.has_capture_failed() else ack(work_s=work_s)
            case wire.GET_IMAGE if self.model.sends_images:
                return nack(DEVICE_ERROR) if self.image is None else ack(data=self.image.tobytes())
        return nack(wire.UNSUPPORTED)
