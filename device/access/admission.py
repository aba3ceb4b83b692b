"""The one way in, whatever was presented: the lockout, the ruling, the strike and the log."""

from collections.abc import Callable

from device.access.lockout import Guard
from device.formats.events import DURESS, GRANTED, NO_MATCH, POOR_TOUCH
from device.formats.roster import unpack_entry
from sensor_drivers.sensor import DENIED, TRY_AGAIN
from sensor_drivers.sensor import GRANTED as WELCOME


class Admission:
    def __init__(
        self,
        guard: Guard,
        rule: Callable[[bytes], int],
        admit: Callable[[int], None],
        signal: Callable[[int], None],
        note: Callable[..., None],
    ) -> None:
        """`rule` gives the ruling on an entry now. `admit` releases the strike, and sends a card number."""
        self.guard = guard
        self.rule = rule
        self.admit = admit
        self.signal = signal
        self.note = note

    def attempt(self, identify: Callable[[], tuple[bytes | None, int, int]], flaw: int = 0) -> None:
        """`identify` gives the roster's entry or None, and for the log a score and a scan's CRC-32, or 0.

        A `flaw` is the event that says why there is nothing to compare. Such an attempt is not counted.
        """
        guard = self.guard
        if guard.locked_out:
            return
        if flaw:
            self.note(flaw)
            self.signal(TRY_AGAIN if flaw == POOR_TOUCH else DENIED)
            return
        failures = guard.charge()
        entry, score, scan = identify()
        if not entry:
            self.note(NO_MATCH, 0, score, scan)
            guard.fail(failures)
            self.signal(DENIED)
            return
        outcome = self.rule(entry)
        person, card, is_duress, _, _, _ = unpack_entry(entry)
        if outcome == GRANTED:
            self.admit(card)
        self.signal(WELCOME if outcome == GRANTED else DENIED)
        self.note(outcome, person, score, scan)
        if is_duress:  # it changes nothing that can be seen or heard
            self.note(DURESS, person)
        guard.forgive(outcome == GRANTED)  # last, so that the strike does not wait for the flash
