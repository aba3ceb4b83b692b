"""The door: `turn` does the next piece of work, and `idle` serves what cannot wait for it to end."""

from binascii import unhexlify
from typing import TYPE_CHECKING

from device.access.latch import Latch
from device.access.lockout import Guard
from device.credentials.finger import Touches
from device.formats.events import BOOT, REMOTE_UNLOCK, SENSOR_FAULT, SENSOR_RECOVERED, STORAGE_FAULT
from device.link.operations import Operations
from device.link.seal import Seal
from device.link.server import Server
from device.storage.files import NO_SPACE
from device.storage.log import Log
from device.storage.store import Store
from sensor_drivers.ticks import ticks_diff, ticks_ms
from sensor_drivers.viper import const

if TYPE_CHECKING:
    from collections.abc import Callable

    from device.access.clock import Clock
    from device.board.panel import Panel
    from device.formats.settings import Settings
    from device.link.seal import Aes
    from device.recognition.recognizer import Recognizer
    from sensor_drivers.reader import Reader

IDLE_INTERVAL_MS = const(10)
# After a write fails, background writes rest for this long.
STORAGE_REST_S = const(60)
# A module must stay sick or well for this long before the log says so.
SENSOR_SETTLE_S = const(2)


class Door:
    def __init__(self, settings: "Settings", panel: "Panel", clock: "Clock", root: str = "") -> None:
        """Ready for `idle`: the exit button works from here on, while `start` is still reading the roster."""
        self.settings = settings
        self.panel = panel
        self.clock = clock
        self.log = Log(root, settings["salt"].encode(), clock)
        clock.follow_chip(self.log.latest_time)
        self.log.note(BOOT)
        self.guard = Guard(root, settings, self.log.note)
        self.latch = Latch(settings, self.log.note, panel.is_open)
        self.sensor_ok = True
        self.sensor_agreed_s = self.rest_until_s = self.next_retry_s = 0
        self.send_card: Callable[[int], None] | None = None
        self.network_trouble: Callable[[], str] = str
        self.idled_at = ticks_ms()

    def start(self, recognizer: "Recognizer", reader: "Reader", blocks: int, aes: "Aes") -> None:
        self.store = Store(self.log.root, blocks, self.idle, recognizer.spare)
        self.touches = Touches(self, recognizer, reader)
        self.operations = Operations(self)
        seal = Seal(unhexlify(self.settings["key"]), aes)
        boot = self.settings["salt"].encode() + self.log.identity
        self.link = Server(seal, boot, self.clock, self.operations.answer)

    def idle(self) -> None:
        """Serve the inputs, the strike's timer and the watchdog. This never touches the flash."""
        now = ticks_ms()
        elapsed_ms = ticks_diff(now, self.idled_at)
        if elapsed_ms < IDLE_INTERVAL_MS:
            return
        self.idled_at = now
        panel, latch, guard = self.panel, self.latch, self.guard
        panel.sample()
        latch.step(elapsed_ms, panel.pressed, panel.is_open, panel.tampered)
        panel.drive(elapsed_ms, latch.unlocked, guard.locked_out, latch.held_open)
        self.clock.advance(elapsed_ms)
        if guard.left_ms > 0:
            guard.left_ms -= elapsed_ms

    def turn(self) -> bool:
        """Returns whether more work is waiting."""
        self.idle()
        clock, log = self.clock, self.log
        try:
            self.touches.poll()
            self._watch_sensor()
            clock.follow_chip(log.latest_time)
            if log.lacks_time and clock.now:
                log.note_clock()
            if clock.uptime_s < self.rest_until_s:
                return False
            self.idle()
            self.guard.expire()
            if log.is_due():
                log.flush(self.idle)
            return self.operations.tidy()
        except OSError as error:
            self.store.close()
            if error.errno == NO_SPACE and clock.uptime_s >= self.next_retry_s:
                self.next_retry_s = clock.uptime_s + STORAGE_REST_S
                return True
            if clock.uptime_s >= self.rest_until_s:
                self.rest_until_s = clock.uptime_s + STORAGE_REST_S
                log.note(STORAGE_FAULT)
            return False

    def admit(self, card: int) -> None:
        # Time that passed before this moment must not come off the strike's.
        self.idle()
        self.latch.release()
        self.panel.drive(0, self.latch.unlocked, self.guard.locked_out, self.latch.held_open)
        if card and self.send_card:
            self.send_card(card)

    def remote_unlock(self) -> None:
        self.admit(0)
        self.log.note(REMOTE_UNLOCK)

    def signal(self, signal: int) -> None:
        self.touches.reader.show(signal)
        self.panel.signal(signal)

    def _watch_sensor(self) -> None:
        touches, now = self.touches, self.clock.uptime_s
        if self.sensor_ok == (touches.is_usable and not touches.reader.health):
            self.sensor_agreed_s = now
        elif now - self.sensor_agreed_s >= SENSOR_SETTLE_S:
            self.sensor_ok = not self.sensor_ok
            self.log.note(SENSOR_RECOVERED if self.sensor_ok else SENSOR_FAULT)
