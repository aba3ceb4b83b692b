"""Extraction's intermediate results, caught band by band as the device's extractor runs."""

import numpy as np
from numpy.typing import NDArray

from device.formats.phases import PHASES_BYTES
from device.formats.template import DPI, TEMPLATE_BYTES
from device.recognition.buffers import Arena
from device.recognition.extraction import grid
from device.recognition.extraction.extractor import FILTER_LAG, LEVEL_LAG, Extractor
from device.recognition.geometry import TURN
from device.recognition.parameters import USUAL_PERIOD_PX
from device.recognition.recognizer import WORKING_BYTES
from host.prints.window import print_window


class _Observed(Extractor):
    def __init__(self) -> None:
        super().__init__(Arena(bytearray(WORKING_BYTES)), bytearray(TEMPLATE_BYTES), bytearray(PHASES_BYTES))
        self.pixel_bands: list[NDArray[np.uint8]] = []
        self.node_bands: list[NDArray[np.uint8]] = []

    def advance(self, band: int) -> None:
        super().advance(band)
        if band >= LEVEL_LAG:
            start = (band - LEVEL_LAG) * grid.NODE_PX * grid.STRIDE
            places = np.arange(start, start + grid.NODE_PX * grid.STRIDE) & grid.PIXEL_MASK
            self.pixel_bands.append(np.asarray(self.pixels)[places].reshape(grid.NODE_PX, grid.STRIDE))
        if band >= FILTER_LAG:
            planes = np.array(self.nodes).reshape(-1, grid.NODE_RING_MASK + 1, grid.NODE_ROW)
            self.node_bands.append(planes[:, (band - FILTER_LAG) & grid.NODE_RING_MASK, grid.NODE_MARGIN :])


def intermediates(image: NDArray[np.uint8]) -> dict[str, NDArray[np.float64]]:
    """Pictures the size of the print's window.

    `levelled` and `amplitude` run from 0 to 1, with ridges high. `orientation` is the direction along the
    ridges in radians. `ridge phase` is the ridges redrawn from the phase alone, from -1 to 1.
    """
    window, _ = print_window(image, DPI)
    extractor = _Observed()
    extractor.begin(window.shape[1], window.shape[0], 8, DPI)
    extractor.feed(bytearray(window.tobytes()), window.size)
    extractor.finish()

    y, x = np.indices(np.array(window.shape) // grid.NODE_PX * grid.NODE_PX)
    nodes = np.stack(extractor.node_bands, axis=1)[:, y // grid.NODE_PX, x // grid.NODE_PX]
    normal = nodes[grid.NORMAL // grid.PLANE] * (2 * np.pi / TURN)
    # Within a node's square, the phase is carried on at the usual period.
    across = (x % grid.NODE_PX - 2) * np.cos(normal) + (y % grid.NODE_PX - 2) * np.sin(normal)
    return {
        "levelled": np.concatenate(extractor.pixel_bands)[y, x] / 255,
        "orientation": (normal + np.pi / 2) % np.pi,
        "amplitude": nodes[grid.AMPLITUDE // grid.PLANE] / 255,
        "ridge phase": np.cos(
            2 * np.pi * (nodes[grid.PHASE // grid.PLANE] / TURN + across / USUAL_PERIOD_PX)
        ),
    }
