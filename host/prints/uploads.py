"""A module's image, saved as it was sent: rows of pixels with no header, so known only by their number."""

from typing import NamedTuple

import numpy as np

from host.prints.window import Pixels

GREYS_PER_LEVEL = 17  # 4 bits to 8
# The difference between neighbouring rows, as a share of that between random pixels. Other data is near 1.
MOST_DIFFERENCE = 0.75
BLANK_DIFFERENCE = 8  # a blank image has only noise, in which no row resembles the next


class Raster(NamedTuple):
    width: int
    height: int
    bits: int
    dpi: int

    @property
    def size(self) -> int:
        return self.width * self.height * self.bits // 8

    def pixels(self, data: bytes) -> Pixels:
        values = np.frombuffer(data, np.uint8)
        if self.bits == 4:
            values = np.stack((values >> 4, values & 15), axis=1) * np.uint8(GREYS_PER_LEVEL)
        return values.reshape(self.height, self.width)


RASTERS = (
    Raster(256, 288, 4, 500),
    Raster(192, 192, 4, 508),
    Raster(160, 160, 4, 500),
    Raster(80, 64, 4, 500),
    Raster(256, 288, 8, 500),  # the first, unpacked
    Raster(192, 192, 8, 508),
    Raster(160, 160, 8, 508),
    Raster(202, 258, 8, 450),
    Raster(258, 202, 8, 450),
)


def raster_of(data: bytes) -> Raster | None:
    """Of the rasters of this size, the one in which each row most resembles the next, if it does at all."""
    rasters = [raster for raster in RASTERS if raster.size == len(data)]
    if not rasters:
        return None
    values = np.frombuffer(data, np.uint8).astype(int)
    differences = {each: abs(np.diff(values.reshape(each.height, -1), axis=0)).mean() for each in rasters}
    best = min(rasters, key=differences.__getitem__)
    at_random = abs(values - np.random.default_rng(0).permutation(values)).mean()
    return best if differences[best] <= max(MOST_DIFFERENCE * at_random, BLANK_DIFFERENCE) else None
