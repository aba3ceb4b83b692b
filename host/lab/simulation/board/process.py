"""A board in a process of its own, in real time, with its power, its watchdog and its serial ports."""

import json
import os
import select
import struct
import subprocess
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from itertools import count
from pathlib import Path
from typing import Self

import serial

from device.formats.settings import SETTINGS_FILE
from host.errors import Unreachable
from host.lab.simulation.board import launch
from host.lab.simulation.board.bench import Bench
from host.lab.simulation.board.runtime import wires
from host.lab.simulation.clock_chip import SimulatedDs3231

START_TIMEOUT_S = 60
WATCH_INTERVAL_S = 0.1


class SimulatedBoard(Bench):
    """A context manager. What is on its flash stays in `folder`."""

    def __init__(
        self,
        folder: Path,
        settings: Mapping[str, object],
        sensor_port: str | None = None,
        runtime: str = "cpython",
        on_change: Callable[[int, int], None] = lambda pin, level: None,
    ) -> None:
        self.folder = Path(folder).absolute()
        self.folder.mkdir(parents=True, exist_ok=True)
        super().__init__(settings, SimulatedDs3231(self.folder / "clock.json"))
        self.boots = 0
        self._sensor_port = sensor_port
        self._on_change = on_change
        self._changed = threading.Condition()
        self._echoes = count(1)
        self._echoed = 0
        self._is_stopping = self._has_stopped = False
        (self.folder / SETTINGS_FILE).write_bytes(json.dumps(self.settings, ensure_ascii=False).encode())
        prepare = launch.on_micropython if runtime == "micropython" else launch.on_cpython
        self._command, self.flash = prepare(self.folder)

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            self._usb, self.port = _terminal(stack)
            self._sensor = stack.enter_context(serial.Serial(self._sensor_port or _terminal(stack)[1]))
            self._console = stack.enter_context((self.folder / "console.txt").open("wb"))
            self._power_up()
            bench = threading.Thread(target=self._run, daemon=True)
            bench.start()
            stack.callback(bench.join)
            stack.callback(self._stop)
            self.sync()
            self._resources = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._resources.close()

    @property
    def console(self) -> str:
        """What the firmware has printed, its crashes included."""
        return (self.folder / "console.txt").read_text(errors="replace")

    def drive(self, pin: int, level: int | None) -> None:
        with self._changed:
            super().drive(pin, level)
            if self.boots:
                self._send(wires.LEVEL, pin, self._driven[pin])

    def skip(self, duration_ms: int) -> None:
        with self._changed:
            self.clock.skip(duration_ms / 1000)
        self._send(wires.SKIP, 0, duration_ms)
        self.sync()

    def sync(self) -> None:
        deadline = time.monotonic() + START_TIMEOUT_S
        with self._changed:
            for _ in range(2):  # the firmware has had a whole turn between the two
                wanted = next(self._echoes)
                while self._echoed < wanted:
                    if self._has_stopped or time.monotonic() > deadline:
                        last_words = self.console.strip().rpartition("\n")[2]
                        raise Unreachable(
                            f"the simulated board is not running ({last_words}): see {self.folder}"
                        )
                    self._send(wires.ECHO, wanted)
                    self._changed.wait_for(lambda n=wanted: self._echoed >= n, WATCH_INTERVAL_S)  # type: ignore[misc]

    def power_cycle(self) -> None:
        with self._changed:
            boots = self.boots
            self._process.kill()
            self._changed.wait_for(lambda: self.boots > boots or self._has_stopped)
        self.sync()

    def _push(self, word: int) -> None:
        self._send(wires.PIO_WORD, 0, word)

    def _send(self, kind: int, first: int = 0, second: int = 0) -> None:
        with self._changed, suppress(BrokenPipeError, ValueError):
            self._process_input.write(struct.pack(wires.MESSAGE, kind, first, second))

    def _power_up(self) -> None:
        board_input, bench_output = os.pipe()
        bench_input, board_output = os.pipe()
        self._process_input, self._process_output = open(bench_output, "wb", 0), open(bench_input, "rb", 0)
        for pin, level in self._driven.items():
            self._send(wires.LEVEL, pin, level)
        handed = (board_input, board_output, self._sensor.fileno())
        self._process = subprocess.Popen(
            [*self._command, *map(str, handed), self.folder, self.flash],
            stdin=self._usb,
            stdout=self._usb,
            stderr=self._console,
            pass_fds=handed,
            start_new_session=True,
        )
        os.close(board_input)
        os.close(board_output)
        self.boots += 1

    def _run(self) -> None:
        while True:
            self._serve()
            status = self._process.wait()
            with self._changed:
                self._process_input.close()
                self._process_output.close()
                self._levels = {}
                # A process that ends by itself has crashed at boot or returned for maintenance.
                self._has_stopped = self._is_stopping or 0 <= status != wires.RESET_STATUS
                if not self._has_stopped:
                    self._power_up()
                self._changed.notify_all()
            if self._has_stopped:
                return

    def _serve(self) -> None:
        """Until the process ends. It is killed if it starves its watchdog."""
        starves_at = float("inf")
        while True:
            if not select.select([self._process_output], [], [], WATCH_INTERVAL_S)[0]:
                if time.monotonic() > starves_at:
                    self._process.kill()
                continue
            message = self._process_output.read(wires.MESSAGE_BYTES)
            if not message:
                return
            kind, first, second = struct.unpack(wires.MESSAGE, message)
            if kind == wires.FEED:
                starves_at = time.monotonic() + first / 1000
            elif kind == wires.BAUD:
                self._sensor.baudrate = first
                if self.level(tx := self.settings["sensor_tx_pin"]) == 0:  # the UART takes its pin back
                    self._record(tx, 1)
                self._send(wires.BAUD)
            elif kind == wires.LEVEL:
                self._record(first, second)
            elif kind == wires.ECHO:
                with self._changed:
                    self._echoed = first
                    self._changed.notify_all()
            else:
                with self._changed:
                    self._send(kind, self._transfer(kind, first, second))

    def _record(self, pin: int, level: int) -> None:
        with self._changed:
            super()._record(pin, level)
        self._on_change(pin, level)

    def _stop(self) -> None:
        with self._changed:
            self._is_stopping = True
            self._process.kill()


def _terminal(stack: ExitStack) -> tuple[int, str]:
    """A pseudo-terminal: the end that the board holds, and the path of the other."""
    import tty  # Windows lacks it

    ours, theirs = os.openpty()
    stack.callback(os.close, ours)
    stack.callback(os.close, theirs)
    tty.setraw(theirs)
    return ours, os.ttyname(theirs)
