"""The door, which alone knows all the parts.

`turn` does the next piece of work, and `idle` serves what cannot wait for it to end.
"""

import gc
from binascii import unhexlify
from collections.abc import Callable
from typing import TYPE_CHECKING

from device.access.admission import Admission
from device.access.clock import Clock
from device.access.latch import Latch
from device.access.lockout import Guard
from device.access.modes import Modes
from device.access.policy import ruling
from device.credentials.finger import Finger
from device.formats.events import (
    BOOT,
    CLOCK_SET,
    GRANTED,
    REFUSED_IN_LOCKDOWN,
    SENSOR_FAULT,
    SENSOR_RECOVERED,
    STORAGE_FAULT,
)
from device.formats.orders import LOCKDOWN_FILE, OPENING_FILE
from device.formats.roster import ONE_CREDENTIAL
from device.formats.settings import DoorSettings, only_reports
from device.formats.small_files import GUARD_FILE
from device.formats.status import (
    HAS_CLOCK_FAULT,
    HAS_SENSOR_FAULT,
    IS_DAMAGED,
    IS_ERASING,
    IS_FORCED_OPEN,
    IS_HELD_OPEN,
    IS_LOCKED_DOWN,
    IS_LOCKED_OUT,
    IS_OPEN,
    IS_PUBLIC,
    IS_TAMPERED,
    IS_UNLOCKED,
    LACKS_TIME,
    SENSOR_OK,
    TAKES_SHORTCUT,
    pack_status,
)
from device.link.operations import Operations
from device.link.seal import Seal
from device.link.server import Server
from device.storage.files import NO_SPACE, open_flag, open_small
from device.storage.log import Log
from device.storage.store import Store
from device.storage.upkeep import Upkeep
from sensor_drivers.sensor import LOCKED_OUT, READY
from sensor_drivers.ticks import ticks_diff, ticks_ms
from sensor_drivers.viper import const

if TYPE_CHECKING:
    from device.board.panel import Panel
    from device.board.receiver import Receiver
    from device.credentials.loan import Loan
    from device.link.seal import Aes
    from device.recognition.recognizer import Recognizer
    from sensor_drivers.reader import Reader

IDLE_INTERVAL_MS = const(10)
# After a write fails, background writes rest for this long.
STORAGE_REST_S = const(60)
# A module must stay sick or well for this long before the log says so.
SENSOR_SETTLE_S = const(2)


class Door:
    def __init__(
        self,
        settings: DoorSettings,
        panel: "Panel",
        clock: Clock,
        recognizer: "Recognizer",
        open_reader: Callable[[Callable[[], None]], "Reader"],
        send_card: Callable[[int], None] | None,
        aes: "Aes",
        root: str,
        blocks: int,
        is_on_trial: Callable[[], bool],
        receiver: "Receiver | None" = None,
    ) -> None:
        """`open_reader` is given `idle`. The files are in `root`, on a file system of so many `blocks`."""
        self.panel = panel
        self.clock = clock
        self.send_card = send_card
        self.receiver = receiver
        self.is_on_trial = is_on_trial
        self.salt: str = settings["salt"]
        self.sensor_ok = True
        self.sensor_agreed_s = self.rest_until_s = self.next_retry_s = 0
        self.log = log = Log(root, self.salt.encode(), clock)
        note, idle, signal = log.note, self.idle, self.signal
        lived_through = log.latest_time
        clock.follow_chip(lived_through)
        note(BOOT)
        self.guard = Guard(settings, note, *open_small(root + GUARD_FILE))
        self.latch = Latch(settings, note, panel.is_open)
        self.idled_at = ticks_ms()
        # The exit button works from here on, while the roster is being read.
        self.reader = open_reader(idle)
        self.store = store = Store(root, blocks, idle, recognizer.spare)
        gc.collect()  # or the parts that follow would lie scattered among the roster's litter
        self.upkeep = Upkeep(store, clock, note)
        opening = None
        if settings["may_open"]:
            from device.access.opening import Opening

            opening = Opening(store, clock, note, lived_through, *open_small(root + OPENING_FILE))
        self.modes = modes = Modes(
            self.latch, self.guard, clock, note, self.release, opening, *open_flag(root + LOCKDOWN_FILE)
        )
        self.access = Admission(
            self.guard,
            self.latch,
            lambda entry: REFUSED_IN_LOCKDOWN if modes.is_locked_down else ruling(entry, store, clock.now),
            lambda: store.is_open(ONE_CREDENTIAL, clock.now),
            self.admit,
            signal,
            note,
        )
        self.finger = Finger(self.reader, recognizer, store, log.has_seen, idle)
        if recognizer.look:
            from device.lookout import Lookout

            self.finger.read_touch = Lookout(self.finger, recognizer.look, self.access, log).read_image
        self.operations = Operations(store, self.upkeep, log, clock, self._new_loan, modes, self.status)
        self.cards = None
        if receiver:
            from device.card_reader import CardReader

            self.cards = CardReader(receiver, self.access, self.finger, store, clock, idle)
            self.operations.lend_reader = self.cards.lend
        seal = Seal(unhexlify(settings["key"]), aes)
        self.link = Server(seal, self.salt.encode() + log.identity, clock, self.operations.answer)
        self.network = None
        self.trouble = ""
        if settings["network"]:
            try:
                from device.network.service import Network

                self.network = Network(
                    settings,
                    settings["network"],
                    log,
                    clock,
                    store,
                    self.conditions,
                    self.link.handle,
                    self.obey,
                    lambda: self.operations.is_retired,
                )
            except Exception as error:  # a missing radio must not keep anybody out
                self.trouble = repr(error)

    def idle(self) -> None:
        """Serve the inputs, the strike's timer and the watchdog. This never touches the flash."""
        now = ticks_ms()
        elapsed_ms = ticks_diff(now, self.idled_at)
        if elapsed_ms < IDLE_INTERVAL_MS:
            return
        self.idled_at = now
        panel, latch, guard = self.panel, self.latch, self.guard
        if self.receiver:
            self.receiver.drain()
        panel.sample()
        latch.step(elapsed_ms, panel.pressed, panel.is_open, panel.tampered)
        panel.drive(elapsed_ms, latch.unlocked, guard.locked_out, latch.held_open)
        self.clock.advance(elapsed_ms)
        guard.advance(elapsed_ms)

    def turn(self) -> bool:
        """Returns whether more work is waiting."""
        is_busy = self._work()
        is_busy = (self.network is not None and self.network.poll()) or is_busy
        self.store.close()
        return is_busy

    def _work(self) -> bool:
        self.idle()
        clock, log = self.clock, self.log
        try:
            self.modes.step()
            if self.cards:
                self.cards.serve()
            self._serve_sensor()
            clock.follow_chip(log.latest_time)
            if log.lacks_time and clock.now:
                log.note(CLOCK_SET)
            if clock.uptime_s < self.rest_until_s:
                return False
            self.idle()
            self.guard.expire()
            if log.is_due():
                log.flush(self.idle)
            return self.upkeep.step()
        except OSError as error:
            self.store.close()
            if error.errno == NO_SPACE and clock.uptime_s >= self.next_retry_s:  # the first may be false
                self.next_retry_s = clock.uptime_s + STORAGE_REST_S
                return True
            if clock.uptime_s >= self.rest_until_s:
                self.rest_until_s = clock.uptime_s + STORAGE_REST_S
                log.note(STORAGE_FAULT)
            return False

    def release(self) -> None:
        # Time that passed before this moment must not come off the strike's.
        self.idle()
        self.latch.release()
        self.panel.drive(0, self.latch.unlocked, self.guard.locked_out, self.latch.held_open)

    def admit(self, card: int) -> None:
        self.release()
        self.modes.see_entry()
        self.log.is_urgent |= only_reports(self.latch.settings)  # then the entry is published from the log
        if card and self.send_card:
            self.send_card(card)

    def obey(self, unlock: bool) -> None:
        """A command from the network."""
        if unlock:
            self.modes.unlock()
        else:
            self.modes.lock()

    def signal(self, signal: int) -> None:
        self.reader.show(signal)
        self.panel.signal(signal)

    def conditions(self) -> int:
        latch = self.latch
        return (
            (SENSOR_OK if self.sensor_ok else HAS_SENSOR_FAULT)
            + IS_ERASING * self.upkeep.is_erasing
            + IS_DAMAGED * self.store.damaged
            + IS_UNLOCKED * latch.unlocked
            + IS_OPEN * latch.is_open
            + IS_HELD_OPEN * latch.held_open
            + IS_FORCED_OPEN * latch.forced_open
            + IS_TAMPERED * latch.tampered
            + IS_LOCKED_OUT * self.guard.locked_out
            + IS_LOCKED_DOWN * self.modes.is_locked_down
            + IS_PUBLIC * latch.is_public
            + HAS_CLOCK_FAULT * self.clock.has_fault
            + LACKS_TIME * (self.clock.now is None)
        )

    def status(self) -> bytes:
        store, guard = self.store, self.guard
        gc.collect()
        return pack_status(
            digest=b"" if store.damaged else store.digest,
            revision=store.revision,
            count=store.count,
            slots=store.slot_count,
            threshold=store.threshold,
            now=self.clock.now,
            failures=guard.failures,
            lockout_s=(max(guard.left_ms, 1) + 999) // 1000 if guard.locked_out else 0,
            conditions=self.conditions(),
            health=self.reader.health + TAKES_SHORTCUT * self.finger.shortcut.is_in_use(),
            name=self.log.name,
            next=self.log.next,
            mem_alloc=getattr(gc, "mem_alloc", int)(),  # CPython does not count its heap
            salt="" if self.is_on_trial() else self.salt,  # naming no installation tells the host to wait
            trouble=self.network.trouble if self.network else self.trouble,
        )

    def _new_loan(self) -> "Loan":
        from device.credentials.loan import Loan

        return Loan(self.finger, self.clock, self.signal, self.log.note, self.idle)

    def _serve_sensor(self) -> None:
        reader, finger, locked_out = self.reader, self.finger, self.access.is_barred()
        if locked_out != (reader.signal == LOCKED_OUT):
            reader.show(LOCKED_OUT if locked_out else READY)
        if not self.operations.serve_loan() and finger.poll(locked_out):
            self.idle()  # either way, a write to flash comes next
            if finger.answered:
                self.guard.forgive(finger.answered == GRANTED)
            else:
                self.access.attempt(finger)
            finger.finish()
        now = self.clock.uptime_s
        if self.sensor_ok == (not reader.health):
            self.sensor_agreed_s = now
        elif now - self.sensor_agreed_s >= SENSOR_SETTLE_S:
            self.sensor_ok = not self.sensor_ok
            self.log.note(SENSOR_RECOVERED if self.sensor_ok else SENSOR_FAULT)
