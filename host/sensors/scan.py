"""One touch as a module reported it."""

from __future__ import annotations

import io
from array import array
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from PIL import Image

from device.formats.template import FROM_MODULE
from host.prints import engine
from host.prints.record import Minutia, Print
from host.prints.uploads import Raster
from host.prints.window import Pixels
from host.private import write_private
from sensor_drivers.sensor import MAX_MINUTIAE, POINT_FIELDS


class ImageSink:
    """Collects an upload."""

    def begin_image(self, width: int, height: int, bits: int, dpi: int, /) -> None:
        self.width, self.height, self.bits, self.dpi = width, height, bits, dpi
        self.raster = bytearray()

    def feed(self, data: bytearray, count: int, /) -> None:
        self.raster += data[:count]

    def pixels(self) -> Pixels:
        return Raster(self.width, self.height, self.bits, self.dpi).pixels(bytes(self.raster))


@dataclass
class Scan:
    pixels: Pixels  # as sent
    dpi: int
    capture_s: float
    upload_s: float
    module_print: Print | None = None  # from the module's own minutiae
    minutiae_s: float | None = None
    _extracted: Print | None = field(default=None, init=False)

    def extract(self) -> Print:
        self._extracted = self._extracted or engine.extract(self.pixels, self.dpi)
        return self._extracted

    def save(self, path: Path) -> None:
        """In the format that the name implies, tagged with its resolution, and for its owner's eyes only."""
        encoded = io.BytesIO()
        kind = Image.registered_extensions()[path.suffix.lower()]
        Image.fromarray(self.pixels).save(encoded, kind, dpi=(self.dpi, self.dpi))
        write_private(path, encoded.getvalue())


def new_points() -> array[int]:
    return array("H", [0] * (MAX_MINUTIAE * POINT_FIELDS))


def module_print(points: array[int], count: int) -> Print:
    rows = np.reshape(points, (-1, POINT_FIELDS))[:count].tolist()
    minutiae = [Minutia(x, y, degrees, bool(kind)) for x, y, degrees, kind in rows]
    return engine.from_minutiae(minutiae, FROM_MODULE)
