"""Reads a print from any file that can hold one: an image, minutiae, or a template."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from device.matching import template
from host.errors import RidgelatchError
from host.prints import engine, images, iso, xyt
from host.prints.engine import Minutia, Print
from host.prints.files import contents_of
from host.prints.resolution import MAX_SIDE_PX, USUAL_DPI, WORKING_DPI

SUFFIXES = (*images.SUFFIXES, ".iso", ".ist", ".fmr", ".dat", ".xyt", ".rlt")
TEMPLATE_MAGIC = template.MAGIC[:-1]  # of any version


class Source(NamedTuple):
    print: Print
    image: NDArray[np.uint8] | None = None
    note: str | None = None  # an assumption that the user should hear of

    @property
    def size(self) -> tuple[int, int]:
        """The image's width and height, or else just enough to hold the minutiae."""
        if self.image is not None:
            return self.image.shape[1], self.image.shape[0]
        points = self.print.minutiae
        return max((at.x for at in points), default=0) + 1, max((at.y for at in points), default=0) + 1


def read_print(path: Path | str, dpi: float | None = None) -> Print:
    return read_source(path, dpi).print


def read_source(path: Path | str, dpi: float | None = None, crop: tuple[int, int] | None = None) -> Source:
    """`crop` keeps only that width and height from the middle of an image."""
    with contents_of(path) as data:
        if data.startswith(iso.MAGIC):
            found = _from_minutiae(iso.read_iso(data, dpi))
        elif data.startswith(TEMPLATE_MAGIC):
            found = Print.from_record(data)
        elif Path(path).suffix.lower() == ".xyt":
            found = _from_minutiae(xyt.read_xyt(data, dpi))
        else:
            scan = images.decode_image(data, dpi)
            image = middle_of(scan.pixels, *crop) if crop else scan.pixels
            note = f"{path}: scaled from the {scan.dpi[0]:.0f} dpi in its tag. If that is wrong, use --dpi."
            return Source(
                engine.extract(image), image, note if dpi is None and scan.dpi != USUAL_DPI else None
            )
        if crop:
            raise RidgelatchError("only images can be cropped. Leave out --crop.")
        return Source(found)


def middle_of(image: NDArray[np.uint8], width: int, height: int) -> NDArray[np.uint8]:
    top, left = max(image.shape[0] - height, 0) // 2, max(image.shape[1] - width, 0) // 2
    return image[top : top + height, left : left + width].copy()


def _from_minutiae(minutiae: list[Minutia]) -> Print:
    if any(max(minutia.x, minutia.y) >= MAX_SIDE_PX for minutia in minutiae):
        raise RidgelatchError(
            f"its minutiae lie beyond {MAX_SIDE_PX} pixels at {WORKING_DPI} dpi. "
            "Give its true resolution with --dpi."
        )
    return engine.from_minutiae(minutiae)
