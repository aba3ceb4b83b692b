"""A serial port of this computer, in the shape that the drivers expect."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager

import serial

from host.errors import RidgelatchError

WRITE_TIMEOUT_S = 2
READ_BYTES = 1 << 16
REMEDIES = {
    errno.ENOENT: "no such serial port. `python -m serial.tools.list_ports` lists them.",
    errno.EACCES: "permission denied. On Linux, add yourself to the group that owns it (often dialout).",
    errno.EAGAIN: "another program is using it. Close that first.",
    errno.EBUSY: "another program is using it. Close that first.",
}


class SerialPort:
    def __init__(self, device: serial.Serial) -> None:
        self.device = device
        self.received = bytearray()

    def init(self, *, baudrate: int) -> None:
        try:
            self.device.baudrate = baudrate
        except ValueError:
            pass  # an adapter that lacks this rate stays at the last one, and the module is not found there

    def any(self) -> int:
        if len(self.received) < READ_BYTES:
            self.received += self.device.read(READ_BYTES)
        return len(self.received)

    def readinto(self, buffer: bytearray, count: int, /) -> int:
        data = self.received[:count]
        buffer[: len(data)] = data
        del self.received[:count]
        return len(data)

    def write(self, data: bytes, /) -> int | None:
        return self.device.write(data)


@contextmanager
def open_port(name: str) -> Iterator[SerialPort]:
    try:
        device = serial.Serial(name, timeout=0, write_timeout=WRITE_TIMEOUT_S, exclusive=True)
    except serial.SerialException as error:
        remedy = REMEDIES.get(error.errno or 0, "cannot be opened as a serial port. Check its name.")
        raise RidgelatchError(f"{name}: {remedy}") from error
    try:
        with device:
            yield SerialPort(device)
    except serial.SerialException as error:
        raise RidgelatchError(f"{name}: the port went away. Plug the adapter in again.") from error
