"""Cut an image of any size down to what the extractor takes, or a sensor sees."""

import numpy as np
from numpy.typing import NDArray

from device.formats.template import CELL_PX, DPI, SIDE_PX
from device.recognition.extraction.extractor import MIN_SIDE_PX

Pixels = NDArray[np.uint8]  # rows of greys, with dark ridges


def middle_of(image: Pixels, width: int, height: int) -> Pixels:
    top, left = max(image.shape[0] - height, 0) // 2, max(image.shape[1] - width, 0) // 2
    return image[top : top + height, left : left + width].copy()


def print_window(image: Pixels, dpi: int) -> tuple[Pixels, tuple[int, int]]:
    """The part of the image round the middle of its ridges, and where its corner was, at 500 dpi."""
    if min(image.shape) < MIN_SIDE_PX:
        return np.zeros((MIN_SIDE_PX, MIN_SIDE_PX), np.uint8), (0, 0)
    side = SIDE_PX * min(dpi, DPI) // DPI
    if max(image.shape) <= side:
        return image, (0, 0)
    rows, columns = np.array(image.shape) // CELL_PX
    cells = image[: rows * CELL_PX, : columns * CELL_PX].reshape(rows, CELL_PX, columns, CELL_PX)
    contrast = cells.std(axis=(1, 3))
    middle = (np.argwhere(contrast >= contrast.max() / 3).mean(axis=0) + 0.5) * CELL_PX
    top, left = (
        np.clip(middle - side / 2, 0, np.maximum(np.array(image.shape) - side, 0)).astype(int).tolist()
    )
    return image[top : top + side, left : left + side], (left * DPI // dpi, top * DPI // dpi)
