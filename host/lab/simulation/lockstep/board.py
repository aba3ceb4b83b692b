"""The firmware's main loop, turned only while somebody waits for it."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import SimpleNamespace
from typing import Any
from unittest import mock

from device.formats.settings import DEFAULTS
from host.lab.simulation.clock_chip import SimulatedDs3231
from host.lab.simulation.lockstep.firmware import Firmware
from host.lab.simulation.lockstep.flash import Flash
from host.lab.simulation.lockstep.machine import Pipe, machine, select
from host.lab.simulation.sensors.simulated_sensor import SimulatedSensor
from host.lab.simulation.sensors.virtual import VirtualClock, VirtualPort
from host.link import cipher

TURN_S = 0.001
SETTLE_S = 0.03  # the door has served its pins by then
USB_PATIENCE_S = 0.05
UART_ROOM_BYTES = 1 << 17  # for the whole image of a sensor that takes no time


class LockstepBoard:
    """Offers what a visitor needs of `SimulatedBoard`. Its switches are at rest, and it has no network."""

    port = "lockstep"

    def __init__(self, settings: dict[str, Any], sensor: SimulatedSensor) -> None:
        self.settings: dict[str, Any] = DEFAULTS | {"salt": os.urandom(8).hex()} | settings
        self.history: list[tuple[int, int]] = []  # every change of an output: its pin and level
        self.time = VirtualClock()
        self.clock = SimulatedDs3231(now=self.time.monotonic)
        self._sensor = sensor
        self._levels: dict[int, int] = {}
        self._driven = {
            self.settings[f"{part}_pin"]: int(not self.settings[f"{part}_active_high"])
            for part in ("exit", "contact", "tamper")
        }
        self._to_board, self._to_host = Pipe(), Pipe()
        self._turn = self._power_up()

    @property
    def unlocked(self) -> bool:
        return bool(self._levels[self.settings["strike_pin"]] == self.settings["strike_active_high"])

    def drive(self, pin: int, level: int) -> None:
        self._driven[pin] = int(level)

    def wait_until(self, condition: Callable[[], object], timeout_s: float) -> bool:
        deadline = self.time.now + timeout_s
        while not condition() and self.time.now < deadline:
            self._turn()
            self.time.sleep(TURN_S)
        return bool(condition())

    def wait_for(self, pin: int, level: int, timeout_s: float) -> bool:
        return self.wait_until(lambda: self._levels.get(pin) == level, timeout_s)

    def skip(self, duration_ms: int) -> None:
        self.time.sleep(duration_ms / 1000)
        self.sync()

    def sync(self) -> None:
        self.wait_until(lambda: False, SETTLE_S)

    @contextmanager
    def plugged_in(self) -> Iterator[None]:
        """Meanwhile, the serial port that this process opens is the board's USB port."""
        with mock.patch("serial.Serial", lambda *_, **__: _Cable(self, self._to_board, self._to_host)):
            yield

    def _power_up(self) -> Callable[[], None]:
        flash = Flash()
        board_sys = SimpleNamespace(
            stdin=self._to_board, stdout=self._to_host, modules={}, implementation=sys.implementation
        )
        stand_ins = {"os": flash, "sys": board_sys, "select": select, "time": self.time, "cryptolib": cipher}
        stand_ins["machine"] = machine(self._read, self._write, self.clock)
        stand_ins["gc"] = SimpleNamespace(collect=lambda: None)  # the board has no heap of its own
        firmware = Firmware(stand_ins, flash.open)
        turn: Callable[[], None] = firmware.load("device.assembly").assemble(
            self.settings,
            firmware.load("device.board.pins").Output(self.settings, "strike"),
            lambda: None,
            firmware.load("device.recognition.recognizer").Recognizer(),
            VirtualPort(self._sensor, self.time, UART_ROOM_BYTES),
        )
        return turn

    def _read(self, pin: int) -> int:
        if pin == self.settings["touch_pin"]:
            return self._sensor.touch_line
        return self.clock.sda if pin == self.settings["clock_sda_pin"] else self._driven.get(pin, 1)

    def _write(self, pin: int, level: int) -> None:
        settings = self.settings
        if self._levels.get(pin) != level:
            self.history.append((pin, int(level)))
        self._levels[pin] = int(level)
        if pin == settings["clock_scl_pin"] and not level:
            self.clock.pulse_scl()
        elif pin == settings["sensor_tx_pin"]:
            self._sensor.is_line_low = not level
        elif pin == settings["power_pin"]:
            self._sensor.now = self.time.now
            self._sensor.power(level == settings["power_active_high"])


class _Cable:
    """The host's end, in the shape of `serial.Serial`."""

    def __init__(self, board: LockstepBoard, to_board: Pipe, to_host: Pipe) -> None:
        self._board, self._to_host = board, to_host
        self.write = to_board.write

    @property
    def in_waiting(self) -> int:
        return len(self._to_host.waiting)

    def read(self, count: int) -> bytes:
        self._board.wait_until(lambda: self.in_waiting, USB_PATIENCE_S)
        return self._to_host.read(count)

    def close(self) -> None:
        pass
