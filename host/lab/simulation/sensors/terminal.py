"""Serve a simulated sensor on a pseudo-terminal, which any program can open as a serial port."""

import fcntl
import os
import select
import sys
import termios
import threading
import time
import tty
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from host.lab.simulation.sensors.simulated_sensor import SimulatedSensor

SENDING_TICK_S = 0.004
RESTING_TICK_S = 0.05
MOST_UNREAD_BYTES = 1 << 17
UNSET_BAUD = termios.B50  # a client that sets no rate is taken to have the right one
TCGETS2, TERMIOS2_BYTES = 0x802C542A, 44  # Linux's way to a rate as a number


@contextmanager
def serve(sensor: SimulatedSensor) -> Iterator[str]:
    """The port's path. A pseudo-terminal has no wire, so the client's rate is read from its settings."""
    ours, theirs = os.openpty()
    tty.setraw(theirs)
    settings = termios.tcgetattr(theirs)
    settings[tty.ISPEED] = settings[tty.OSPEED] = UNSET_BAUD
    termios.tcsetattr(theirs, termios.TCSANOW, settings)
    os.set_blocking(ours, False)
    stop = threading.Event()
    path = os.ttyname(theirs)

    def run() -> None:
        try:
            _pump(sensor, ours, theirs, stop)
        finally:
            os.close(ours)  # so that no client waits for a sensor that has crashed

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    try:
        yield path
    finally:
        stop.set()
        thread.join()
        os.close(theirs)


def _pump(sensor: SimulatedSensor, ours: int, theirs: int, stop: threading.Event) -> None:
    unread = bytearray()
    while not stop.is_set():
        tick_s = SENDING_TICK_S if sensor.bursts else RESTING_TICK_S
        readable, _, _ = select.select([ours], [ours] if unread else [], [], tick_s)
        baud = _client_baud(theirs) or sensor.module.baud
        if readable:
            sensor.write(os.read(ours, 4096), baud, time.monotonic())
        unread += sensor.read(baud, time.monotonic())
        del unread[MOST_UNREAD_BYTES:]
        if unread:
            with suppress(BlockingIOError):
                del unread[: os.write(ours, unread)]


def _client_baud(terminal: int) -> int | None:
    speed: int = termios.tcgetattr(terminal)[tty.OSPEED]
    if speed == UNSET_BAUD:
        return None
    if sys.platform == "linux":
        return int.from_bytes(fcntl.ioctl(terminal, TCGETS2, bytes(TERMIOS2_BYTES))[-4:], sys.byteorder)
    return speed
