"""One touch as a module reported it."""

from __future__ import annotations

import io
from array import array
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from host.private import write_private
from sensor_drivers.sensor import MAX_MINUTIAE, POINT_FIELDS

if TYPE_CHECKING:
    from host.prints.engine import Print

GREYS_PER_LEVEL = 17  # 4 bits to 8


class ImageSink:
    """Collects an upload."""

    def begin_image(self, width: int, height: int, bits: int, dpi: int, /) -> None:
        self.width, self.height, self.bits, self.dpi = width, height, bits, dpi
        self.raster = bytearray()

    def feed(self, data: bytearray, count: int, /) -> None:
        self.raster += data[:count]

    def pixels(self) -> NDArray[np.uint8]:
        values = np.array(self.raster, np.uint8)
        if self.bits == 4:
            values = np.stack((values >> 4, values & 15), axis=1) * np.uint8(GREYS_PER_LEVEL)
        return values.reshape(self.height, self.width)


@dataclass
class Scan:
    pixels: NDArray[np.uint8]  # as sent
    dpi: int
    capture_s: float
    upload_s: float
    module_print: Print | None = None  # from the module's own minutiae
    minutiae_s: float | None = None

    def extract(self) -> Print:
        from host.prints import engine

        return engine.extract(self.pixels, self.dpi)

    def save(self, path: Path) -> None:
        """In the format that the name implies, tagged with its resolution, and for its owner's eyes only."""
        encoded = io.BytesIO()
        kind = Image.registered_extensions()[path.suffix.lower()]
        Image.fromarray(self.pixels).save(encoded, kind, dpi=(self.dpi, self.dpi))
        write_private(path, encoded.getvalue())


def new_points() -> array[int]:
    return array("H", [0] * (MAX_MINUTIAE * POINT_FIELDS))


def module_print(points: array[int], count: int) -> Print:
    from device.formats.template import FROM_MODULE
    from host.prints import engine

    rows = np.reshape(points, (-1, POINT_FIELDS))[:count].tolist()
    minutiae = [engine.Minutia(x, y, degrees, bool(kind)) for x, y, degrees, kind in rows]
    return engine.from_minutiae(minutiae, FROM_MODULE)
