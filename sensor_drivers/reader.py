"""Keep a module working unattended: find it, notice touches, and bring it back when it fails.

    if reader.poll() and reader.read_image(sink) and reader.settle(has_ridges):
        ...  # a new touch

Nothing here raises SensorError. Trouble shows in `health`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from sensor_drivers.discovery import USUAL_PATIENCE_MS
from sensor_drivers.errors import HEALTHY, NO_IMAGES, PASSWORD, SILENT, UNKNOWN_LAYOUT, SensorError
from sensor_drivers.line import Line
from sensor_drivers.sensor import FASTEST_BAUD, LOCKED_OUT, OFF, READY, SAFE_BAUD
from sensor_drivers.ticks import ticks_diff, ticks_ms
from sensor_drivers.viper import const

if TYPE_CHECKING:
    from array import array

    from sensor_drivers.line import Port
    from sensor_drivers.sensor import Sensor, Sink

    Tries = Iterator[tuple[str, int, int]]

QUICK_POLL_MS = const(40)
SLOW_POLL_MS = const(300)  # while the touch line is still; it may be dead or stuck
ALERT_MS = const(1500)  # polling stays quick for this long after the touch line moves
HELD_MS = const(8000)  # a "finger" that stays this long is looked at again: it may be sunlight by now
SIGNAL_MS = const(1500)
POWER_OFF_MS = const(2000)  # what an R503 needs before a restart
START_UP_MS = const(600)
SWEEPS_PER_RESTART = const(3)
FAILURES_TO_RECONNECT = const(3)
FAILURES_TO_SLOW_DOWN = const(2)
UPLOADS_TO_SPEED_UP = const(100)


def _is_recent(then: int, duration_ms: int) -> bool:
    return 0 <= ticks_diff(ticks_ms(), then) < duration_ms


class Reader:
    """`touch` reads the touch line, of either polarity.

    `power` switches the module's supply. To cut it, it also holds TX low, until the port's next `init`.
    """

    def __init__(
        self,
        port: Port,
        idle: Callable[[], object],
        family: str | None = None,
        touch: Callable[[], object] | None = None,
        power: Callable[[bool], object] | None = None,
        max_baud: int = FASTEST_BAUD,
    ) -> None:
        self.line = Line(port, idle)
        self.family = family
        self.touch = touch
        self.power = power
        self.max_baud = self.ceiling = max_baud
        self.sensor: Sensor | None = None
        self.health = HEALTHY
        self.discovery: tuple[Callable[..., Sensor], Callable[..., Tries]] | None = None  # until it is found
        self.search: Tries | None = None
        # `streak` counts whole uploads in a row, or broken ones below zero.
        self.sweeps = self.failures = self.streak = self.pause_ms = 0
        self.is_on = self.is_held = self.is_captured = self.has_restarted = False
        self.level: object = None
        self.signal, self.shown = READY, 0
        self.polled_at = self.moved_at = self.held_at = self.signalled_at = ticks_ms()

    def poll(self) -> bool:
        """Do a short step of work. True if the module now holds a capture: read it, then call `settle`."""
        self.is_captured = False
        sensor = self.sensor
        if self.touch and self.touch() != self.level:
            self.level = self.touch()
            self.moved_at = ticks_ms()
            if sensor:
                self.pause_ms = min(self.pause_ms, QUICK_POLL_MS)
        if _is_recent(self.polled_at, self.pause_ms):
            return False
        if sensor:
            is_alert = self.is_held or not self.touch or _is_recent(self.moved_at, ALERT_MS)
            self.pause_ms = QUICK_POLL_MS if is_alert else SLOW_POLL_MS
            try:
                self._watch(sensor)
            except SensorError as error:
                self._recover(sensor, error.args[0])
        else:
            self._look()
        self.polled_at = ticks_ms()
        return self.is_captured

    def read_image(self, sink: Sink) -> bool:
        """Whether the whole capture reached `sink`. If not, a finger still there is captured again."""
        sensor = self.sensor
        if not (sensor and self.is_captured):
            return False
        try:
            sensor.read_image(sink)
        except SensorError as error:
            self.streak = min(self.streak, 0) - 1
            self._recover(sensor, error.args[0])
            return False
        self.streak = max(self.streak, 0) + 1
        self.health = HEALTHY
        return True

    def read_minutiae(self, points: array[int]) -> int:
        """The number of the module's own minutiae, or -1: then go on to `read_image`."""
        sensor = self.sensor
        if not (sensor and self.is_captured and sensor.has_minutiae):
            return -1
        try:
            return sensor.read_minutiae(points)
        except SensorError as error:
            if error.args[0] != UNKNOWN_LAYOUT:
                self._recover(sensor, error.args[0])
            return -1

    def settle(self, has_ridges: bool) -> bool:
        """Say what the capture showed. True if it is a new touch, and not a blank or a finger left lying."""
        is_new = has_ridges and not self.is_held
        self.is_held = has_ridges
        self.held_at = ticks_ms()
        return is_new

    def show(self, signal: int) -> None:
        """Set the light at the next poll. All but LOCKED_OUT and OFF give way to READY by themselves."""
        self.signal = signal
        self.signalled_at = ticks_ms()
        if self.sensor:
            self.pause_ms = 0

    def _watch(self, sensor: Sensor) -> None:
        if self.signal not in (LOCKED_OUT, OFF) and not _is_recent(self.signalled_at, SIGNAL_MS):
            self.signal = READY
        if self.signal != self.shown:
            self.shown = self.signal
            sensor.show(self.signal)
        self._adapt_speed(sensor)
        if self.is_held and _is_recent(self.held_at, HELD_MS):
            self.is_held = sensor.is_touched()
        else:
            self.is_captured = sensor.capture()
            if self.is_held and not self.is_captured:
                self.is_held = sensor.is_touched()
        self.failures = 0
        if self.health < NO_IMAGES:
            self.health = HEALTHY

    def _adapt_speed(self, sensor: Sensor) -> None:
        """Halve a rate at which uploads keep breaking, and try the full rate again much later."""
        if self.streak <= -FAILURES_TO_SLOW_DOWN and self.line.baud > SAFE_BAUD:
            self.ceiling = max(self.line.baud // 2, SAFE_BAUD)
        elif self.streak >= UPLOADS_TO_SPEED_UP and self.ceiling < self.max_baud:
            self.ceiling = self.max_baud
        else:
            return
        self.streak = 0
        sensor.set_speed(self.ceiling)

    def _recover(self, sensor: Sensor, reason: int) -> None:
        self.is_captured = False
        if reason >= NO_IMAGES:
            self.health = reason
            self.pause_ms = SLOW_POLL_MS
            return
        self.failures += 1
        if self.failures < FAILURES_TO_RECONNECT:
            try:
                sensor.ping()
                return
            except SensorError:
                pass
        self.sensor = None
        self.is_held = False  # a lift would now go unseen
        self.health = reason
        self.search = iter([(sensor.family, self.line.baud, USUAL_PATIENCE_MS)])
        self.sweeps = SWEEPS_PER_RESTART - 2  # that one attempt, one sweep, and then a restart
        if self.failures >= FAILURES_TO_RECONNECT:  # it answers, but does no work
            self._cut_power()

    def _look(self) -> None:
        """Try one family at one rate."""
        self.pause_ms = 0
        if self.power and not self.is_on:
            self.power(True)
            self.line.baud = 0  # so that the port is set up anew
            self.line.set_baud(SAFE_BAUD)
            self.is_on = True
            self.pause_ms = START_UP_MS
            return
        if not self.discovery:
            from sensor_drivers.discovery import connect, sweep

            self.discovery = connect, sweep
            return
        connect_to, sweep_of = self.discovery
        self.search = self.search or sweep_of(self.family)
        for family, baud, patience_ms in self.search:
            try:
                sensor = connect_to(self.line, family, baud, patience_ms, self.ceiling)
            except SensorError as error:
                if error.args[0] >= PASSWORD:
                    self.health = error.args[0]
                return
            if sensor.needs_restart and self.power and not self.has_restarted:
                self.has_restarted = True
                self.search = None
                self._cut_power()
                return
            self.sensor = sensor
            self.discovery = self.search = None
            self.failures = self.shown = 0
            return
        self.health = self.health or SILENT
        self.search = None
        self.sweeps += 1
        if self.sweeps >= SWEEPS_PER_RESTART:
            self._cut_power()

    def _cut_power(self) -> None:
        self.sweeps = 0
        if self.power:
            self.power(False)
            self.is_on = False
            self.pause_ms = POWER_OFF_MS
