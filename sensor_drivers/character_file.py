"""Decode the minutiae in an EF01 character file.

No maker documents these layouts. They come from public dumps, so whatever departs from them is refused.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from sensor_drivers.errors import GARBLED, UNKNOWN_LAYOUT, SensorError
from sensor_drivers.sensor import POINT_FIELDS
from sensor_drivers.viper import const

if TYPE_CHECKING:
    from array import array

LARGEST_FILE_BYTES = const(384)
COUNT_OFFSET = const(3)
MINUTIA_BYTES = const(4)
WIDTH_PX = const(256)
HEIGHT_PX = const(288)

# By the first two bytes: the size of a file, and where its minutiae start.
LAYOUTS = {b"\x03\x01": (256, 56), b"\x03\x03": (LARGEST_FILE_BYTES, 128)}


def decode(start: bytes | bytearray, upload_bytes: int, points: array[int]) -> int:
    """Fill `points` from the start of an upload, and return the number of minutiae.

    An upload is two files, and the second may be an earlier user's finger. So only the first is read,
    and only if the upload is whole: had its opening packets been lost, the second would look like the first.
    """
    layout = LAYOUTS.get(bytes(start[:2]))
    if not layout:
        raise SensorError(UNKNOWN_LAYOUT)
    size, first = layout
    if upload_bytes != 2 * size or len(start) < size:
        raise SensorError(GARBLED if upload_bytes < 2 * size else UNKNOWN_LAYOUT)
    count = start[COUNT_OFFSET]
    end = first + count * MINUTIA_BYTES
    if end > size or any(start[end:size]):
        raise SensorError(UNKNOWN_LAYOUT)
    count = min(count, len(points) // POINT_FIELDS)
    for index in range(count):
        # From the top bit down: x (9), y (9), degrees (9), quality (4), type (1).
        at = first + index * MINUTIA_BYTES
        x = (start[at] << 1) | (start[at + 1] >> 7)
        y = ((start[at + 1] & 0x7F) << 2) | (start[at + 2] >> 6)
        degrees = ((start[at + 2] & 0x3F) << 3) | (start[at + 3] >> 5)
        if x >= WIDTH_PX or y >= HEIGHT_PX or degrees >= 360:
            raise SensorError(UNKNOWN_LAYOUT)
        field = index * POINT_FIELDS
        points[field] = x
        points[field + 1] = y
        points[field + 2] = degrees
        points[field + 3] = start[at + 3] & 1
    return count
