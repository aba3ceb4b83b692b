"""A board's MicroPython prompt, through mpremote."""

import io
import struct
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, redirect_stdout, suppress

from mpremote.transport import TransportError, TransportExecError
from mpremote.transport_serial import SerialTransport

from device.formats.settings import WATCHDOG_MS
from host.errors import Unreachable

EARLY_TRIES_S = (2, 3)
ANSWER_TIMEOUT_S = 10
ECHO_TIMEOUT_S = 0.5
PROMPT = b">>> "

# A running door's watchdog cannot be stopped. It also brings the lock back if this command is killed.
FEED = f"import machine; feed = machine.WDT(timeout={WATCHDOG_MS}).feed; feed()\n"

Run = Callable[[str], str]


@contextmanager
def prompt(port: str) -> Iterator[Run]:
    """Stops the board's program and yields `run(code) -> output`. The board is reset afterwards."""
    try:
        transport = SerialTransport(port, timeout=ANSWER_TIMEOUT_S)
    except (TransportError, ValueError):
        raise Unreachable(
            f"Cannot open {port}: check the cable, that nothing else has it open,"
            " and your permission to use it."
        ) from None
    with closing(transport.serial):
        with _explained(
            f"No MicroPython prompt on {port}: put MicroPython on the board, or plug it in again."
        ):
            _interrupt(transport)

        def run(code: str) -> str:
            with _explained(
                f"The board on {port} stopped answering: plug it in again and repeat the command."
            ):
                return str(transport.exec(FEED + code).decode(errors="replace"))

        try:
            yield run
        finally:
            with suppress(Unreachable), _explained(""):
                transport.exec_raw_no_follow("import machine, time; time.sleep_ms(100); machine.reset()")


def is_idle(port: str) -> bool:
    """Whether the board runs no program. One that does is not disturbed: a door skips an empty line."""
    with suppress(TransportError, OSError, ValueError), closing(SerialTransport(port).serial) as cable:
        cable.timeout = cable.write_timeout = ECHO_TIMEOUT_S
        cable.write(b"\r\n")
        return PROMPT in cable.read_until(PROMPT)
    return False


def _interrupt(transport: SerialTransport) -> None:
    """A board that is still importing its firmware may swallow a Ctrl-C."""
    for patience_s in EARLY_TRIES_S:
        transport.serial.timeout = patience_s
        with suppress(TransportError):
            transport.enter_raw_repl(timeout_overall=patience_s)
            break
    transport.serial.timeout = ANSWER_TIMEOUT_S
    if not transport.in_raw_repl:
        transport.enter_raw_repl(timeout_overall=ANSWER_TIMEOUT_S)


@contextmanager
def _explained(silence: str) -> Iterator[None]:
    try:
        with redirect_stdout(io.StringIO()):  # mpremote prints what it could not understand
            yield
    except TransportExecError as error:
        reason = error.error_output.strip().splitlines()[-1]
        raise Unreachable(f"The board refused ({reason}): repeat the command.") from None
    except (TransportError, OSError, struct.error):
        raise Unreachable(silence) from None
