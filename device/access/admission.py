"""The one way in, whatever was presented: the lockout, the ruling, the strike and the log."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Protocol

from device.access.latch import Latch
from device.access.lockout import Guard
from device.formats.events import DURESS, GRANTED, MARK_SHIFT, NO_MATCH, ONE_OF_TWO, OPEN_ENTRY, POOR_TOUCH
from device.formats.roster import unpack_entry
from sensor_drivers.sensor import DENIED, SECOND_PLEASE, TRY_AGAIN
from sensor_drivers.sensor import GRANTED as WELCOME

if TYPE_CHECKING:
    from device.access.factors import Factors

    class Credential(Protocol):
        kind: int  # BY_FINGER, BY_CARD or BY_PIN
        flaw: int  # the event that says why there is nothing to compare, or 0

        @property
        def mark(self) -> int:
            """Of the finger that matched, or 0."""

        def identify(self) -> tuple[bytes | None, int, int]:
            """The roster's entry or None, and for the log a score and a scan's CRC-32, or 0."""


class Admission:
    def __init__(
        self,
        guard: Guard,
        latch: Latch,
        rule: Callable[[bytes], int],
        is_one_enough: Callable[[], bool],
        admit: Callable[[int], None],
        signal: Callable[[int], None],
        note: Callable[..., None],
    ) -> None:
        """`rule` gives the ruling on an entry now. `admit` releases the strike, and sends a card number."""
        self.guard = guard
        self.latch = latch
        self.rule = rule
        self.is_one_enough = is_one_enough
        self.admit = admit
        self.signal = signal
        self.note = note
        self.factors: Factors | None = None  # only a door with a reader can take a second credential

    def is_barred(self) -> bool:
        """A lockout keeps nobody from a door that is open to all."""
        return self.guard.locked_out and not self.latch.is_public

    def answer_early(self, credential: "Credential") -> int:
        """For a credential that is known and charged, but still arriving. Returns the outcome.

        A refusal is left for `attempt`, and gives 0. Otherwise `guard.forgive` is all that remains.
        """
        found = credential.identify()
        return self._answer(credential, *found) if found[0] and self.rule(found[0]) == GRANTED else 0

    def attempt(self, credential: "Credential") -> bool:
        """False if it was counted as a failure. A flawed attempt is not."""
        guard = self.guard
        if self.latch.welcome():
            self._greet(credential)
            return True
        if guard.locked_out:
            return True
        if credential.flaw:
            self.note(credential.flaw, 0, 0, 0, credential.kind)
            self.signal(TRY_AGAIN if credential.flaw == POOR_TOUCH else DENIED)
            return True
        failures = guard.charge()
        outcome = self._answer(credential, *credential.identify())
        if outcome == NO_MATCH:
            guard.fail(failures)
            return False
        guard.forgive(outcome == GRANTED)  # last, so that the strike does not wait for the flash
        return True

    def _greet(self, credential: "Credential") -> None:
        """No attempt is counted while the door is open to all, so none may be seen to succeed."""
        self.signal(WELCOME)
        entry, score, scan = (None, 0, 0) if credential.flaw else credential.identify()
        person, _, is_duress = unpack_entry(entry)[:3] if entry else (0, 0, 0)
        mark = credential.mark if entry else 0
        self.note(OPEN_ENTRY, person, score, scan, credential.kind | (mark << MARK_SHIFT))
        if is_duress:
            self.note(DURESS, person, 0, 0, credential.kind)

    def _answer(self, credential: "Credential", entry: bytes | None, score: int, scan: int) -> int:
        factors = self.factors
        first, first_score, first_scan, how = factors.take(credential.kind) if factors else (0, 0, 0, 0)
        person, card, is_duress = unpack_entry(entry)[:3] if entry else (0, 0, 0)
        outcome = self.rule(entry) if entry and first in (0, person) else NO_MATCH
        if outcome == GRANTED and not (first or self.is_one_enough()):
            outcome = ONE_OF_TWO
        if outcome == GRANTED:
            self.admit(card)
        if outcome == NO_MATCH:  # the log names the one that failed, and whose the first was
            details = first, score, scan or first_scan, credential.kind
        else:
            how |= credential.kind | (credential.mark << MARK_SHIFT)
            details = person, score or first_score, scan or first_scan, how
        if outcome == ONE_OF_TWO and factors:
            self.signal(SECOND_PLEASE)
            factors.hold(*details)
        else:
            self.signal(WELCOME if outcome == GRANTED else DENIED)
            self.note(outcome, *details)
        if is_duress:  # it changes nothing that can be seen or heard
            self.note(DURESS, person, 0, 0, credential.kind)
        return outcome
