"""TLS. The handshake computes for seconds inside single calls, so it runs on the second core."""

import _thread
from binascii import a2b_base64
from time import gmtime
from typing import TYPE_CHECKING, Any

import machine
import tls

from device.formats.settings import TLS_ROOM_BYTES, NetworkSettings
from sensor_drivers.ticks import sleep_ms, ticks_diff, ticks_ms
from sensor_drivers.viper import const

if TYPE_CHECKING:
    from device.network.waiting import Task

HANDSHAKE_TIMEOUT_MS = const(30_000)
HANDSHAKE_POLL_MS = const(10)
STACK_BYTES = const(6144)
UNIX_SECONDS_IN_2000 = const(946_684_800)


class Tls:
    """Trusts only the certificate in the settings.

    A session needs one large piece of heap, which a running door seldom has. So the boot sets one aside, and
    it is given up only for as long as a session lasts.
    """

    def __init__(self, network: NetworkSettings) -> None:
        self._room: bytearray | None = network.pop("room")
        self._broker = network["broker"]
        self._context = tls.SSLContext(tls.PROTOCOL_TLS_CLIENT)
        self._context.verify_mode = tls.CERT_REQUIRED  # type: ignore[attr-defined]
        self._context.load_verify_locations(a2b_base64(network["authority"]))

    def wrap(self, socket: Any) -> Any:
        self._room = None
        return self._context.wrap_socket(socket, server_hostname=self._broker, do_handshake_on_connect=False)

    def shake_hands(self, stream: Any, greeting: bytes) -> "Task[None]":
        """Sends `greeting`, which TLS does only after it has checked the broker's certificate."""
        outcome: list[Exception | None] = []
        _thread.stack_size(STACK_BYTES)
        _thread.start_new_thread(_greet, (stream, greeting, outcome))
        while not outcome:  # the stream is the other core's until then
            yield None
        if outcome[0]:
            raise OSError(f"TLS failed: {outcome[0]}")

    def take_room_back(self) -> None:
        try:
            self._room = self._room or bytearray(TLS_ROOM_BYTES)
        except MemoryError:  # it is tried again after the next attempt to connect
            pass


def set_calendar(unix_time: int) -> None:
    """Certificates' dates are checked against the chip's calendar, which restarts with the board."""
    epoch = UNIX_SECONDS_IN_2000 if gmtime(0)[0] == 2000 else 0
    year, month, day, hour, minute, second, weekday = gmtime(unix_time - epoch)[:7]
    machine.RTC().datetime((year, month, day, weekday, hour, minute, second, 0))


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
