"""A simulated module on the end of its cable: power, touch line, wire time, baud mismatch and line faults.

Bytes and the time go in, and timed bytes come out. Times are seconds on any clock that never goes back.
"""

import random
import threading
from collections import deque
from collections.abc import Iterable
from typing import NamedTuple

from host.errors import BadInput
from host.lab.simulation.sensors.ef01_module import Ef01
from host.lab.simulation.sensors.faults import Fault
from host.lab.simulation.sensors.models import MODELS
from host.lab.simulation.sensors.module import Model, Reply
from host.lab.simulation.sensors.platen import Platen
from host.prints.window import Pixels

BITS_PER_BYTE = 10
BAUD_TOLERANCE = 0.03
DEAF_WITH_BACKLOG_BYTES = 1024  # a module that is uploading hears nothing
RESTART_OFF_S = 1.9  # a shorter cut does not clear a hang
BROWN_OUT_PERIOD_S = 1.7
LATE_START_S = 1.5
ERRORS_PER_BYTE_AT_TOP_BAUD = 1e-3
OVERRUN_BYTES = 100
IMPOSED_BAUD = {Fault.BAUD_AT_ONCE: 38400, Fault.BAUD_AFTER_RESTART: 38400, Fault.ODD_BAUD: 960_000}


class Burst(NamedTuple):
    """Bytes sent back to back. The first is complete at `start + byte_s`."""

    start: float
    byte_s: float
    baud: int
    data: bytes

    @property
    def end(self) -> float:
        return self.start + len(self.data) * self.byte_s


class SimulatedSensor:
    """`pace` scales every delay: 1 is real time and 0 is instant. It starts powered and ready."""

    def __init__(self, model: str | Model = "r307", *, pace: float = 1.0, seed: int = 0) -> None:
        if isinstance(model, str) and model not in MODELS:
            raise BadInput(f"There is no simulated module called {model!r}: choose from {', '.join(MODELS)}.")
        self.model = MODELS[model] if isinstance(model, str) else model
        self.pace = pace
        self.faults: set[Fault] = set()
        self.platen = Platen(self.faults, seed)
        self.module = self.model.kind(self.model, self.platen)
        self.bursts: deque[Burst] = deque()
        self.captured_at: list[float] = []  # when each capture ended
        self.is_powered = True
        self.can_hear = self.is_heard = True  # as far as its wires go
        self.is_line_low = False  # the host holds its TX low, where a UART would rest high
        self.now = self._ready_at = self._switched_at = 0.0
        self._replies = 0
        self._random = random.Random(seed)
        self._lock = threading.RLock()

    def press(self, image: Pixels) -> None:
        with self._lock:
            self.platen.press(image)

    def lift(self) -> None:
        with self._lock:
            self.platen.lift()

    def queue(self, images: Iterable[Pixels]) -> None:
        with self._lock:
            self.platen.queue(images)

    def write(self, data: bytes, baud: int, now: float) -> None:
        """The host starts sending `data`."""
        with self._lock:
            self._advance(now)
            module = self.module
            is_hung = self.faults & {Fault.HANG, Fault.HANG_UNTIL_RESTART}
            is_busy = sum(len(burst.data) for burst in self.bursts) > DEAF_WITH_BACKLOG_BYTES
            is_deaf = self.is_line_low or not self.can_hear
            if is_hung or is_busy or is_deaf or not self.is_powered or now < self._ready_at:
                return
            module.received += self._as_heard(data, baud, module.baud)
            heard_at = now + len(data) * self._byte_s(baud)
            while request := module.take_request():
                reply_baud, captures = module.baud, self.platen.captures
                reply = module.answer(request, now)
                done_at = heard_at + reply.work_s * self.pace
                self.captured_at += [done_at] * (self.platen.captures - captures)
                if Fault.STRAY_OK in self.faults and reply.frames[:1] != [module.plain_ok]:
                    self._send(module.plain_ok, reply_baud, heard_at)
                self._send(self._damaged(reply, reply_baud), reply_baud, done_at)
                if module.model.rest_s and self.bursts:
                    self._ready_at = self.bursts[-1].end + module.model.rest_s * self.pace

    def read(self, baud: int, now: float) -> bytes:
        """What has reached the host since the last call."""
        with self._lock:
            self._advance(now)
            arrived = b""
            while self.bursts and self.bursts[0].start + self.bursts[0].byte_s <= now:
                burst = self.bursts.popleft()
                count = len(burst.data)
                if burst.end > now:
                    count = max(1, int((now - burst.start) / burst.byte_s))
                arrived += self._as_heard(burst.data[:count], burst.baud, baud)
                if count < len(burst.data):
                    rest = burst._replace(start=burst.start + count * burst.byte_s, data=burst.data[count:])
                    self.bursts.appendleft(rest)
            return arrived

    @property
    def touch_line(self) -> bool:
        """The level of the touch output, which has its own supply."""
        return self.platen.is_touched(self.now) == self.module.model.touch_active_high

    def power(self, is_on: bool) -> None:
        with self._lock:
            if is_on == self.is_powered:
                return
            # A line that rests high feeds the module through its RX pin, and so keeps it hung.
            if is_on and self.is_line_low and self.now - self._switched_at >= RESTART_OFF_S * self.pace:
                self.faults.discard(Fault.HANG_UNTIL_RESTART)
            self.is_powered = is_on
            self._restart()

    def inject(self, fault: Fault) -> None:
        with self._lock:
            self.faults.add(fault)
            if fault is Fault.SWAPPED_MODULE:
                other = MODELS["r307" if self.model.name == "r503" else "r503"]
                self.module = substitute = Ef01(other, self.platen)
                substitute.library.slots[1], substitute.library.matches_anything = b"\3\1", True
            if fault in (Fault.SWAPPED_MODULE, Fault.BROWN_OUT, Fault.LATE_START, Fault.NO_START_BYTE):
                self._restart()
            if fault in IMPOSED_BAUD:
                self.module.baud = self.module.stored_baud = IMPOSED_BAUD[fault]
            if fault is Fault.LOST_PASSWORD:
                self.module.restart()

    def _advance(self, now: float) -> None:
        self.now = now
        if Fault.BROWN_OUT in self.faults and now - self._switched_at >= BROWN_OUT_PERIOD_S:
            self._restart()

    def _restart(self) -> None:
        module = self.module
        module.restart()
        self.bursts.clear()
        self._switched_at = self.now
        is_late = Fault.LATE_START in self.faults
        self._ready_at = self.now + (LATE_START_S if is_late else module.model.start_up_s) * self.pace
        if self.is_powered and Fault.NO_START_BYTE not in self.faults:
            self._send(b"\0" * is_late + module.model.start_byte, module.baud, self._ready_at)

    def _byte_s(self, baud: int) -> float:
        return BITS_PER_BYTE / baud * self.pace

    def _send(self, data: bytes, baud: int, earliest: float) -> None:
        if data and self.is_heard:
            start = max(earliest, self.bursts[-1].end) if self.bursts else earliest
            self.bursts.append(Burst(start, self._byte_s(baud), baud, data))

    def _as_heard(self, data: bytes, sent_baud: int, listening_baud: int) -> bytes:
        ratio = listening_baud / sent_baud
        if abs(ratio - 1) <= BAUD_TOLERANCE:
            return data
        return self._random.randbytes(int(len(data) * min(ratio, BITS_PER_BYTE / 2) + self._random.random()))

    def _damaged(self, reply: Reply, baud: int) -> bytes:
        self._replies += 1
        data = bytearray(b"".join(reply.frames))
        if not data or Fault.DROPPED_REPLY in self.faults and self._replies % 5 == 0:
            return b""
        if Fault.DOUBLED_OK in self.faults and data == self.module.plain_ok:
            data *= 2
        if Fault.DROPPED_BYTE in self.faults and self._replies % 3 == 0:
            del data[self._random.randrange(len(data))]
        if Fault.OVERRUN in self.faults and len(data) > 4 * OVERRUN_BYTES:
            del data[len(data) // 2 : len(data) // 2 + OVERRUN_BYTES]
        if Fault.NOISY_LINE in self.faults:
            errors = len(data) * ERRORS_PER_BYTE_AT_TOP_BAUD * (baud / 921_600) ** 3
            for _ in range(int(errors + self._random.random())):
                data[self._random.randrange(len(data))] ^= 1 << self._random.randrange(8)
        return bytes(data)
