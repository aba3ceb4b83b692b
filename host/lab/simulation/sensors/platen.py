"""The glass of a simulated module: what lies on it, fingers or weather."""

import random
from collections.abc import Iterable, Iterator

import numpy as np

from host.lab.simulation import fingers, spoilers
from host.lab.simulation.sensors.faults import Fault
from host.prints.window import Pixels, middle_of

LOOKS_BETWEEN_FINGERS = 2
BURST_S, BURST_PERIOD_S = 18, 20
PULSE_S = 0.25
PULSE_CHANCE = 0.4
RIPPLE_GREYS = 90
OTHER_FINGER_SEED = 4040


class Platen:
    """Images are 500 dpi, with dark ridges, and of any size."""

    def __init__(self, faults: set[Fault], seed: int) -> None:
        self.faults = faults
        self.seed = seed
        self.finger: Pixels | None = None
        self.captures = 0
        self.is_blind = False  # its collector has no power
        self._queue: Iterator[Pixels] | None = None
        self._looks_to_wait = 0

    def press(self, image: Pixels) -> None:
        """Lay a finger on the glass until `lift`."""
        self.finger, self._queue = image, None

    def lift(self) -> None:
        self.finger = self._queue = None

    def queue(self, images: Iterable[Pixels]) -> None:
        """Offer fingers in turn. Each lifts once captured, and the next comes when that has been seen."""
        self._queue = iter(images)
        self.finger = next(self._queue, None)
        self._looks_to_wait = 0

    def is_covered(self, now: float) -> bool:
        """Whether the module, looking now, believes that there is a finger."""
        if self.is_blind:
            return False
        if self._queue is not None and self.finger is None:
            self._looks_to_wait -= 1
            if self._looks_to_wait < 0:
                self.finger = next(self._queue, None)
        return self.finger is not None or self._is_sunny(now) or self._is_dripping(now)

    def is_touched(self, now: float) -> bool:
        """The state of the touch line."""
        if self.faults & {Fault.DEAD_TOUCH_LINE, Fault.STUCK_TOUCH_LINE}:
            return Fault.STUCK_TOUCH_LINE in self.faults
        has_phantoms = bool(self.faults & {Fault.RAIN, Fault.PHANTOM_TOUCHES})
        return self.finger is not None or has_phantoms and self._is_pulsing(now)

    def capture(self, now: float, width: int, height: int) -> Pixels | None:
        if not self.is_covered(now):
            return None
        self.captures += 1
        seed = self.seed + self.captures
        image = self.finger
        if image is None:
            return (spoilers.sun if self._is_sunny(now) else spoilers.droplets)(seed, width, height)
        if self._queue is not None:
            self.finger, self._looks_to_wait = None, LOOKS_BETWEEN_FINGERS
        if Fault.CHANGING_FINGER in self.faults and self.captures % 2 == 0:
            image = fingers.impression(OTHER_FINGER_SEED, seed)
        if Fault.SUPPLY_RIPPLE in self.faults:
            ripple = np.random.default_rng(seed).normal(0, RIPPLE_GREYS, image.shape)
            image = np.clip(image + ripple, 0, 255).astype(np.uint8)
        return image

    def _is_sunny(self, now: float) -> bool:
        in_burst = Fault.DAYLIGHT_BURSTS in self.faults and now % BURST_PERIOD_S < BURST_S
        return in_burst or Fault.SUNLIGHT in self.faults

    def _is_dripping(self, now: float) -> bool:
        return Fault.RAIN in self.faults and self._is_pulsing(now)

    def _is_pulsing(self, now: float) -> bool:
        return random.Random(self.seed + int(now / PULSE_S)).random() < PULSE_CHANCE


def window(image: Pixels, width: int, height: int) -> Pixels:
    """The middle of an image, on white where it is too small."""
    seen = middle_of(image, width, height)
    spare = height - seen.shape[0], width - seen.shape[1]
    return np.pad(seen, [(each // 2, each - each // 2) for each in spare], constant_values=255)
