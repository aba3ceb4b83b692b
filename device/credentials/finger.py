"""Says whose finger is on the sensor."""

from collections.abc import Callable, Sequence

from device.credentials.scanner import Scanner
from device.credentials.shortcut import Shortcut
from device.formats.events import BY_FINGER, POOR_TOUCH, REPEATED_SCAN, finger_mark
from device.formats.template import BLANK, USABLE
from device.recognition.matching.calibration import threshold
from device.recognition.parameters import RECENT_FINGERS
from device.recognition.recognizer import Recognizer
from device.recognition.search import CLEAR_MARGIN
from device.recognition.shares import WHOLE_MARGIN
from device.storage.store import Store
from sensor_drivers.reader import Reader


class Finger(Scanner):
    kind = BY_FINGER

    def __init__(
        self,
        reader: Reader,
        recognizer: Recognizer,
        store: Store,
        has_seen: Callable[[int], bool],
        idle: Callable[[], None],
    ) -> None:
        super().__init__(reader, recognizer)
        self.store = store
        self.has_seen = has_seen
        self.idle = idle
        self.shortcut = Shortcut(self, store.root, has_seen, self._search)
        self.read_touch: Callable[[], int | None] = self.read_image  # or with looks, where there are any
        self.only = 0  # the person whose finger it must be, if another credential has said so
        self.known: tuple[bytes, int, int] | None = None  # by the short cut or a look
        self.by_image: tuple[bytes | None] | None = None  # whom the image named, if it was compared
        self.flaw = 0  # the event that says why the last touch is not to be compared, if it is not
        self.answered = 0  # the outcome, if it was given before the image was whole
        self.leaders: Sequence[int] = ()  # of the last look
        self.lately: list[int] = []  # only a hint, so a change of roster may leave it stale
        self._slots: Sequence[int] = ()
        self._slot = 0

    @property
    def mark(self) -> int:
        return finger_mark(self.store.label_of(self._slot))

    def poll(self, locked_out: bool) -> bool:
        """Whether there is a new touch. During a lockout none is read."""
        reader = self.reader
        if not reader.poll():
            return False
        if locked_out:
            reader.settle(True)
            return False
        self.by_image, self.leaders = None, ()
        self.flaw = self.answered = 0
        self.known = self.shortcut.recognise()
        if self.known:
            self.flaw = 0 if self.shortcut.is_fresh() else REPEATED_SCAN
            return reader.settle(True)
        verdict = self.read_touch()
        if self.known:  # whatever became of the rest
            self.by_image = (None if verdict is None else self.known[0],)
            reader.settle(True)
            return True
        if verdict is None or not reader.settle(verdict != BLANK):
            return False
        self.flaw = POOR_TOUCH if verdict != USABLE else REPEATED_SCAN if self.is_replay() else 0
        return True

    def is_replay(self) -> bool:
        """The first release logged every image by all its bytes."""
        return self.has_seen(self.scan) or self.has_seen(self.all_bytes)

    def identify(self) -> tuple[bytes | None, int, int]:
        if self.known:
            return self.known
        entry, score = self._search(WHOLE_MARGIN, True)
        self.by_image = (entry,)
        return entry, score, self.scan

    def finish(self) -> None:
        """What can wait until the attempt is over."""
        if self.by_image:
            self.shortcut.learn(*self.by_image)

    def candidates(self) -> tuple[int, int]:
        """How many templates the touch is to be compared with, and the threshold for that many."""
        store = self.store
        slots = self._slots = store.slots_of(self.only) if self.only else store.slots
        return (
            (len(slots), threshold(len(slots), store.one_in)) if self.only else (store.count, store.threshold)
        )

    def read(self, number: int, buffer: memoryview) -> None:
        self.store.read_slot(self._slots[number], buffer)

    def entry(self, number: int) -> bytes | None:
        """Of the candidate that matched."""
        if not self.only:
            self.lately = [each for each in self.lately[1 - RECENT_FINGERS :] if each != number] + [number]
        self._slot = self._slots[number]
        return self.store.by_slot(self._slot)

    def _search(self, margin: int, is_image: bool = False) -> tuple[bytes | None, int]:
        """The best finger's entry, or None below the threshold, and its score less `margin`."""
        count, least = self.candidates()
        # A character file that missed is not in the log. Replayed after a card, it must face the same bar.
        if not is_image:
            least = self.store.threshold
        recognizer = self.recognizer
        clear = least + margin + CLEAR_MARGIN * is_image
        best = recognizer.search(count, self.read, self.idle, clear, self.lately, self.leaders)
        score = max(recognizer.best_score - margin, 0) if best >= 0 else 0
        return self.entry(best) if best >= 0 and score >= least else None, score
