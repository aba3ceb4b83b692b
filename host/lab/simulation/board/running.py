"""A board inside this process that runs by itself, in step with the real time."""

import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from host.lab.simulation.board.bench import Bench
from host.lab.simulation.board.lockstep import LockstepBoard
from host.lab.simulation.sensors.simulated_sensor import SimulatedSensor

REST_S = 0.01
LONGEST_STEP_S = 0.1  # after slow work its clock catches up by steps, or its time limits would all run out


class RunningBoard(LockstepBoard):
    """Any thread may wait for it, and several can be plugged in under ports of their own."""

    poll_s = 0.003
    wait_until = Bench.wait_until  # in real time, since its own thread runs the firmware

    def __init__(
        self, flash: Path, settings: Mapping[str, object], sensor: SimulatedSensor, port: str
    ) -> None:
        super().__init__(flash, settings, sensor)
        self.port, self._socket = port, threading.Lock()
        self._turns = 0

    def skip(self, duration_ms: int) -> None:
        time.sleep(duration_ms / 1000)

    def sync(self) -> None:
        turns = self._turns
        self.wait_until(lambda: self._turns > turns + 3, 1)

    @contextmanager
    def plugged_in(self) -> Iterator[None]:
        stopped = threading.Event()
        thread = threading.Thread(target=self._run, args=[stopped], name=self.port, daemon=True)
        thread.start()
        try:
            with super().plugged_in():
                yield
        finally:
            stopped.set()
            thread.join()

    def _run(self, stopped: threading.Event) -> None:
        began = time.monotonic() - self._time.now
        while not stopped.wait(0 if self._to_board.waiting else REST_S):
            self._time.sleep(min(max(time.monotonic() - began - self._time.now, 0), LONGEST_STEP_S))
            self._turn()
            self._turns += 1
