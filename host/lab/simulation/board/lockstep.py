"""A board inside this process, on virtual time. Its main loop turns only while somebody waits for it."""

import errno
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace
from typing import Any
from unittest import mock

import serial

from host.lab.simulation.board.bench import Bench
from host.lab.simulation.board.guest import GuestFirmware, Pipe
from host.lab.simulation.clock_chip import SimulatedDs3231
from host.lab.simulation.sensors.simulated_sensor import SimulatedSensor
from host.lab.simulation.sensors.virtual import WHOLE_IMAGE_BYTES, VirtualClock, VirtualPort

TURN_S = 0.001
SETTLE_S = 0.03  # the door has served its pins by then
USB_PATIENCE_S = 0.05


class LockstepBoard(Bench):
    """It runs on any system, Windows too, but has no watchdog and no network."""

    port = "lockstep"
    _socket = threading.Lock()  # boards take turns at the one port name

    def __init__(self, flash: Path, settings: Mapping[str, object], sensor: SimulatedSensor) -> None:
        self._time = VirtualClock()
        super().__init__(settings, SimulatedDs3231(now=self._time.monotonic))
        self._flash, self._sensor = flash, sensor
        self._to_board, self._to_host = Pipe(), Pipe()
        flash.mkdir(exist_ok=True)
        self.wiring.sensor = sensor
        self.wiring.settle()
        self.power_cycle()

    def wait_until(self, condition: Callable[[], object], timeout_s: float) -> bool:
        deadline = self._time.now + timeout_s
        while not condition() and self._time.now < deadline:
            self._turn()
            self._time.sleep(TURN_S)
        return bool(condition())

    def skip(self, duration_ms: int) -> None:
        self._time.sleep(duration_ms / 1000)
        self.sync()

    def sync(self) -> None:
        self.wait_until(lambda: False, SETTLE_S)

    def power_cycle(self) -> None:
        self._words: list[int] = []
        leads = SimpleNamespace(
            driven=self._read, send=self._write, ask=self._transfer, pio_words=self._words
        )
        firmware = GuestFirmware(self._flash, self._to_board, self._to_host, self._time, leads)
        self._turn: Callable[[], None] = firmware.load("device.assembly").assemble(
            self.settings,
            firmware.load("device.board.pins").Output(self.settings, "strike"),
            lambda: None,
            firmware.load("device.recognition.recognizer").Recognizer(),
            VirtualPort(self._sensor, self._time, WHOLE_IMAGE_BYTES),
        )

    @contextmanager
    def plugged_in(self) -> Iterator[None]:
        """Meanwhile, this process can open `port`. Other serial ports open as usual."""

        def open_port(name: str, *arguments: Any, **options: Any) -> object:
            if name != self.port:
                return real(name, *arguments, **options)
            if not in_use.acquire(blocking=False):
                raise serial.SerialException(errno.EBUSY, "the port is open already")
            return _Cable(self, self._to_board, self._to_host, in_use.release)

        with self._socket:
            real, in_use = serial.Serial, threading.Lock()
            with mock.patch("serial.Serial", open_port):
                yield

    def _push(self, word: int) -> None:
        self._words.append(word)

    def _read(self, pin: int, loose: int) -> int:
        if pin == self.settings["touch_pin"]:
            self.wiring.settle()
        return self._driven.get(pin, loose)

    def _write(self, _kind: int, pin: int, level: int) -> None:
        self._record(pin, level)
        if pin == self.settings["sensor_tx_pin"]:
            self._sensor.is_line_low = not level
        elif pin == self.settings["power_pin"]:
            self._sensor.now = self._time.now
            self._sensor.power(level == self.settings["power_active_high"])


class _Cable:
    """The host's end, in the shape of `serial.Serial`."""

    def __init__(
        self, board: LockstepBoard, to_board: Pipe, to_host: Pipe, close: Callable[[], None]
    ) -> None:
        self._board, self._to_host = board, to_host
        self.write, self.close = to_board.write, close

    @property
    def in_waiting(self) -> int:
        return len(self._to_host.waiting)

    def read(self, count: int) -> bytes:
        self._board.wait_until(lambda: self.in_waiting, USB_PATIENCE_S)
        return self._to_host.read(count)
