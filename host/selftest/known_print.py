"""A synthetic print that fits in one message, and what this computer's kernels make of it."""

from functools import cache
from typing import NamedTuple

import numpy as np

from device.formats.readings import KNOWN_HEIGHT_PX, KNOWN_WIDTH_PX, probe_mark
from device.formats.template import DPI
from device.recognition.recognizer import Recognizer
from host.lab.simulation.fingers import impression
from host.prints import engine

FINGER_SEED = 7
MID_GREY = 135


class KnownPrint(NamedTuple):
    squares: bytes  # a bit for each 2×2 pixels, lowest first, and set where they are white
    template: bytes  # from another touch of the same finger
    mark: bytes  # of the probe that the squares give
    score: int  # of that probe against the template


@cache
def known_print() -> KnownPrint:
    touch, other = (impression(FINGER_SEED, seed, KNOWN_WIDTH_PX, KNOWN_HEIGHT_PX) for seed in (1, 2))
    is_white = touch.reshape(KNOWN_HEIGHT_PX // 2, 2, -1, 2).mean(axis=(1, 3)) > MID_GREY
    template = bytes(engine.as_reference(engine.extract(other)))

    def read(_number: int, buffer: memoryview) -> None:
        buffer[:] = template

    recognizer = Recognizer(with_looks=False)
    pixel_pairs = bytearray((is_white * np.uint8(255)).repeat(2, axis=0).tobytes())
    recognizer.begin_image(KNOWN_WIDTH_PX, KNOWN_HEIGHT_PX, 4, DPI)
    recognizer.feed(pixel_pairs, len(pixel_pairs))
    recognizer.finish_image()
    mark = probe_mark(recognizer.export(), recognizer.phases)
    recognizer.search(1, read, bool)
    return KnownPrint(
        np.packbits(is_white, bitorder="little").tobytes(), template, mark, recognizer.best_score
    )
