"""What carries sealed messages to a door and back, and the carrier that is a USB cable."""

import binascii
import os
import time
from typing import Protocol, Self

import serial

from device.formats.messages import LINE_MARK, MAX_LINE_BYTES
from host.errors import Unreachable

USB_BAUD = 115_200  # USB ignores it, but a board behind a serial bridge does not
READ_SLICE_S = 0.05
WRITE_TIMEOUT_S = 20


class Transport(Protocol):
    """May lose, repeat, delay or invent messages."""

    def send(self, message: bytes) -> None: ...

    def receive(self, timeout_s: float) -> bytes | None: ...


class SerialTransport:
    def __init__(self, port: str) -> None:
        self._name = port
        self._unread = b""
        try:
            self._port = serial.Serial(
                port, USB_BAUD, timeout=READ_SLICE_S, write_timeout=WRITE_TIMEOUT_S, exclusive=True
            )
        except (OSError, ValueError) as error:
            raise self._failure("cannot open", error) from error

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._port.close()

    def send(self, message: bytes) -> None:
        try:
            self._port.write(LINE_MARK + binascii.b2a_base64(message))
        except OSError as error:
            raise self._failure("cannot write to", error) from error

    def receive(self, timeout_s: float) -> bytes | None:
        """The next message. Whatever else the board prints is skipped."""
        deadline = time.monotonic() + timeout_s
        while True:
            line, is_whole, rest = self._unread.partition(b"\n")
            if is_whole:
                self._unread = rest
                if message := _decode(line):
                    return message
            elif time.monotonic() >= deadline:
                return None
            else:
                self._unread = line[-2 * MAX_LINE_BYTES :] + self._read()

    def _read(self) -> bytes:
        try:
            return self._port.read(self._port.in_waiting or 1)
        except OSError as error:
            raise self._failure("cannot read from", error) from error

    def _failure(self, action: str, error: Exception) -> Unreachable:
        number = getattr(error, "errno", None)
        return Unreachable(
            f"{action} the door's port {self._name} ({os.strerror(number) if number else error}): "
            "check the USB cable and the port's name, and that no other program is using it"
        )


def _decode(line: bytes) -> bytes | None:
    _, is_marked, text = line.rpartition(LINE_MARK)
    try:
        return binascii.a2b_base64(text) if is_marked else None
    except binascii.Error:
        return None
