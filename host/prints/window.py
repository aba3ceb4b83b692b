"""Fit an image of any size to what the extractor takes."""

import numpy as np
from numpy.typing import NDArray

from device.formats.template import CELL_PX, DPI, SIDE_PX
from device.recognition.extraction.extractor import MIN_SIDE_PX


def print_window(image: NDArray[np.uint8], dpi: int) -> tuple[NDArray[np.uint8], tuple[int, int]]:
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
