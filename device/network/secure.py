"""TLS. The handshake computes for seconds inside single calls, so it runs on the second core."""

import _thread
from binascii import a2b_base64
from time import gmtime
from typing import TYPE_CHECKING, Any

import machine
import tls

from sensor_drivers.ticks import sleep_ms, ticks_diff, ticks_ms
from sensor_drivers.viper import const

if TYPE_CHECKING:
    from device.network.waiting import Task

HANDSHAKE_TIMEOUT_MS = const(30_000)
HANDSHAKE_POLL_MS = const(10)
STACK_BYTES = const(6144)
UNIX_SECONDS_IN_2000 = const(946_684_800)


def context(authority: str) -> Any:
    """Trusts only `authority`, a certificate in base 64."""
    trusting: Any = tls.SSLContext(tls.PROTOCOL_TLS_CLIENT)
    trusting.verify_mode = tls.CERT_REQUIRED
    trusting.load_verify_locations(a2b_base64(authority))
    return trusting


def set_calendar(unix_time: int) -> None:
    """Certificates' dates are checked against the chip's calendar, which restarts with the board."""
    epoch = UNIX_SECONDS_IN_2000 if gmtime(0)[0] == 2000 else 0
    year, month, day, hour, minute, second, weekday = gmtime(unix_time - epoch)[:7]
    machine.RTC().datetime((year, month, day, weekday, hour, minute, second, 0))


def shake_hands(stream: Any, greeting: bytes) -> "Task[None]":
    """Sends `greeting`, which TLS does only after it has checked the broker's certificate."""
    outcome: list[Exception | None] = []
    _thread.stack_size(STACK_BYTES)
    _thread.start_new_thread(_greet, (stream, greeting, outcome))
    while not outcome:  # the stream is the other core's until then
        yield None
    if outcome[0]:
        raise OSError(f"TLS failed: {outcome[0]}")


def _greet(stream: Any, greeting: bytes, outcome: list[Exception | None]) -> None:
    try:
        started = ticks_ms()
        while not stream.write(greeting):
            if ticks_diff(ticks_ms(), started) > HANDSHAKE_TIMEOUT_MS:
                raise OSError("the handshake timed out")
            sleep_ms(HANDSHAKE_POLL_MS)
        outcome.append(None)
    except Exception as error:
        outcome.append(error)
