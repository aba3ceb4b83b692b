"""What the simulated families share: a module turns requests into replies, and knows nothing of the wire."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import PIL.Image

from host.lab.simulation.sensors.faults import Fault
from host.lab.simulation.sensors.platen import Platen, window
from host.prints.window import Pixels

# Nobody has published measurements. Capture times are the makers' upper limits, and these are guesses.
REPLY_S = 0.002
EMPTY_LOOK_S = 0.02
FINGER_DPI = 500
FAILED_CAPTURES_ONE_IN = 3


@dataclass(frozen=True)
class Model:
    """A product, as it leaves the factory."""

    name: str
    kind: type["Module"]
    width: int
    height: int
    baud: int
    capture_s: float
    dpi: int = FINGER_DPI
    capacity: int = 200
    start_up_s: float = 0.3
    rest_s: float = 0.0  # after a reply, it hears nothing for this long
    start_byte: bytes = b""
    touch_active_high: bool = True
    changes_baud_at_once: bool = True
    dialect: str = ""
    layout: bytes = b""
    sends_images: bool = True


class Reply(NamedTuple):
    frames: list[bytes]
    work_s: float = REPLY_S


class Module(ABC):
    plain_ok: bytes  # the reply that a stray or doubled "ok" repeats

    def __init__(self, model: Model, platen: Platen) -> None:
        self.model = model
        self.platen = platen
        self.faults = platen.faults
        self.stored_baud = model.baud
        self.flash_writes = 0
        self.restart()

    def restart(self) -> None:
        self.baud = self.stored_baud
        self.received = bytearray()
        self.image: Pixels | None = None
        self.light = b""

    @abstractmethod
    def take_request(self) -> bytes | None:
        """Remove the first whole frame from `received`, with any noise before it."""

    @abstractmethod
    def answer(self, request: bytes, now: float) -> Reply: ...

    def capture(self, now: float) -> bool:
        """Put what lies on the glass into `image`. Without a finger, the previous image stays."""
        width, height = self.model.width, self.model.height
        if Fault.OTHER_IMAGE_SIZE in self.faults:
            width, height = (256, 288) if width == 192 else (192, 192)
        image = self.platen.capture(now, width, height)
        if image is None:
            return False
        if self.model.dpi != FINGER_DPI:
            rows, columns = (round(side * self.model.dpi / FINGER_DPI) for side in image.shape)
            image = np.asarray(PIL.Image.fromarray(image).resize((columns, rows)))
        self.image = window(image, width, height)
        return True

    def has_capture_failed(self) -> bool:
        return Fault.SUPPLY_RIPPLE in self.faults and self.platen.captures % FAILED_CAPTURES_ONE_IN == 1

    def write_flash(self) -> bool:
        self.flash_writes += 1
        return Fault.BROWN_OUT not in self.faults

    def store_baud(self, baud: int) -> None:
        self.stored_baud = baud
        at_once = self.model.changes_baud_at_once or Fault.BAUD_AT_ONCE in self.faults
        if at_once and Fault.BAUD_AFTER_RESTART not in self.faults:
            self.baud = baud

    def skip_to(self, marker: bytes) -> None:
        """Drop received bytes that cannot be the start of a frame."""
        while self.received and not marker.startswith(self.received[: len(marker)]):
            del self.received[0]

    def take_summed(self, marker: bytes, size: int) -> bytes | None:
        """The next fixed-size frame whose little-endian sum is right."""
        while True:
            self.skip_to(marker)
            if len(self.received) < size:
                return None
            frame = bytes(self.received[:size])
            is_sound = sum(frame[:-2]) == int.from_bytes(frame[-2:], "little")
            del self.received[: size if is_sound else 1]
            if is_sound:
                return frame


def pieces(data: bytes, size: int) -> list[bytes]:
    return [data[start : start + size] for start in range(0, len(data), size)]
