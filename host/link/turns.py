"""Threads and processes take turns at a door's USB port, which only one may have open."""

import errno
import time
from contextlib import suppress

from host.errors import Unavailable, Unreachable
from host.link import transport

WAIT_FOR_PORT_S = 30
RETRY_S = 0.05


def open_in_turn(port: str) -> transport.SerialTransport:
    deadline = time.monotonic() + WAIT_FOR_PORT_S
    while True:
        try:
            return transport.SerialTransport(port)
        except Unreachable as error:
            if not _is_busy(error.__cause__):
                raise
        if time.monotonic() > deadline:
            raise Unavailable(
                f"another command or program has kept the door's port {port} for {WAIT_FOR_PORT_S} s:"
                " let it finish or close it, and try again"
            )
        time.sleep(RETRY_S)


def await_turn(port: str) -> None:
    """For a caller that opens the port in its own way, and reports any other failure itself."""
    with suppress(Unreachable), open_in_turn(port):
        pass


def _is_busy(cause: BaseException | None) -> bool:
    """Windows denies access to a port that is open, and there pyserial gives the error only as text."""
    return getattr(cause, "errno", None) in (errno.EAGAIN, errno.EBUSY) or "PermissionError" in str(cause)
