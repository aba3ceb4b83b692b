"""Knows a finger by the module's own minutiae, which arrive long before its image.

They are tried first only while the module's record earns it, and they never refuse anybody. The record is
kept in memory alone, so a restart, which may hide a change of module, wipes it.
"""

from array import array
from binascii import crc32
from collections.abc import Callable

from device.credentials.scanner import Scanner
from device.formats.roster import person_of
from device.formats.small_files import PROOFS_FILE, has_proof, with_proof
from device.formats.template import FROM_MODULE, USABLE
from device.storage.files import open_small
from sensor_drivers.sensor import MAX_MINUTIAE, POINT_FIELDS, Sensor
from sensor_drivers.viper import const

SHARE_MARGIN = const(1000)  # hundredths of a point, for a tenth of the owner's false-accept rate

# A known finger earns a credit if the minutiae name it, and costs one if only the image does. A miss loses
# about as much time as a hit saves.
CREDIT_TO_START = const(3)
MOST_CREDIT = const(10)


class Shortcut:
    def __init__(
        self,
        scanner: Scanner,
        root: str,
        has_seen: Callable[[int], bool],
        search: Callable[[int], tuple[bytes | None, int]],
    ) -> None:
        """`search` gives the entry that the probe matches by a margin over the threshold, and its score."""
        self.scanner, self.reader, self.has_seen, self.search = scanner, scanner.reader, has_seen, search
        self.path = root + PROOFS_FILE
        self.module: tuple[Sensor, int] | None = None  # whose record this is, and its layout
        self.credit = self.scan = self.repeated_minutiae = self.repeated_image = 0
        self.is_proven = self.was_tried = False
        # A miss is counted with its image. No more are tried until then, or a blank would buy a guess.
        self.owes_count = False

    def is_in_use(self) -> bool:
        sensor = self.reader.sensor
        return bool(self.is_proven and sensor and self.module == (sensor, sensor.layout))

    def recognise(self) -> tuple[bytes, int, int] | None:
        """The entry, score and CRC-32 for a new capture, or None: then it is for the image to say."""
        self.was_tried = self.is_in_use() and not (self.owes_count or self.reader.is_held)
        if self.was_tried:
            self.owes_count = True
            entry, score = self._compare()
            if entry and self.is_in_use():
                self.owes_count = False
                return entry, score, self.scan
        return None

    def is_fresh(self) -> bool:
        """Whether the minutiae just recognised are new, and not a replay."""
        if not self._is_repeat():
            self._earn(1)
            return True
        # A module that sent one file for every image would keep everybody out.
        if self.scanner.read_image() is not None:
            if self.scan == self.repeated_minutiae and self.scanner.scan != self.repeated_image:
                self._earn(-MOST_CREDIT)
            self.repeated_minutiae, self.repeated_image = self.scan, self.scanner.scan
        return False

    def learn(self, by_image: bytes | None) -> None:
        """Call after an image was counted as an attempt, while the module still holds it."""
        self.owes_count = False
        sensor = self.reader.sensor
        if not (by_image and sensor and sensor.has_minutiae):
            return
        entry = None if self.was_tried else self._compare()[0]
        if self.module != (sensor, sensor.layout):
            self.module = sensor, sensor.layout
            self._earn(-MOST_CREDIT)
        if not entry or self._is_repeat():
            self._earn(-1)
            return
        # These minutiae have crossed the wire, and the log knows only the image.
        saved, save = open_small(self.path)
        save(with_proof(saved, self.scan))
        sensor.has_minutiae = person_of(entry) == person_of(by_image)
        self._earn(1 if sensor.has_minutiae else -MOST_CREDIT)

    def _compare(self) -> tuple[bytes | None, int]:
        points = array("H", range(MAX_MINUTIAE * POINT_FIELDS))
        count = self.reader.read_minutiae(points)
        if count <= 0 or self.scanner.recognizer.load_minutiae(points, count, FROM_MODULE) != USABLE:
            return None, 0
        self.scan = crc32(memoryview(points)[: count * POINT_FIELDS])
        return self.search(SHARE_MARGIN)

    def _is_repeat(self) -> bool:
        return self.has_seen(self.scan) or has_proof(open_small(self.path)[0], self.scan)

    def _earn(self, credit: int) -> None:
        self.credit = max(0, min(self.credit + credit, MOST_CREDIT))
        self.is_proven = self.credit >= (1 if self.is_proven else CREDIT_TO_START)
