"""Centres and their feature vectors, which do not change when a print is turned or moved."""

from device.geometry import ANGLE_MASK, BIAS, to_polar
from device.matching.template import (
    ANGLE,
    BEARING,
    CENTRE_FLAG,
    DISTANCE,
    FLAGS,
    IS_CENTRE,
    MAX_MINUTIAE,
    MINUTIA_BYTES,
    MINUTIAE_AT,
    NEIGHBOUR,
    POINT,
    REFERENCE_NEIGHBOURS,
    STORED_VECTOR_BYTES,
    VECTORS,
    X,
    Y,
)
from sensor_drivers.viper import const, micropython, ptr8, ptr16, ptr32

RADIUS_PX = const(150)
TEST_NEIGHBOURS = const(10)  # more than a reference's four, so that false minutiae crowd out no true one

# A probe's vectors, nearest first and ended by NO_NEIGHBOUR: the three stored bytes, then TURNING.
TURNING = const(3)  # the neighbour's direction less the centre's
VECTOR_BYTES = const(4)
NEIGHBOURHOOD_BYTES = const((TEST_NEIGHBOURS + 1) * VECTOR_BYTES)
NEIGHBOURHOODS_BYTES = const(MAX_MINUTIAE * NEIGHBOURHOOD_BYTES)
NO_NEIGHBOUR = const(255)  # as a DISTANCE

INDEX_BITS = const(6)  # a neighbour sorts by squared distance, with its index below


@micropython.viper
def find_neighbours(points: ptr16, nearest: ptr32, vectors: ptr8, offsets: ptr16, count: int) -> int:
    for centre in range(count):
        x = points[centre * POINT + X]
        y = points[centre * POINT + Y]
        found = 0
        limit = RADIUS_PX * RADIUS_PX + 1 << INDEX_BITS
        other = 0
        while other < count:
            dx = points[other * POINT + X] - x
            dy = points[other * POINT + Y] - y
            key = dx * dx + dy * dy << INDEX_BITS | other
            if key < limit and key >> INDEX_BITS:
                at = found
                while at and nearest[at - 1] > key:
                    nearest[at] = nearest[at - 1]
                    at -= 1
                nearest[at] = key
                if found < TEST_NEIGHBOURS:
                    found += 1
                if found == TEST_NEIGHBOURS:
                    limit = nearest[found - 1]
            other += 1

        points[centre * POINT + IS_CENTRE] = CENTRE_FLAG if found >= REFERENCE_NEIGHBOURS else 0
        if found < REFERENCE_NEIGHBOURS:
            found = 0
        for rank in range(found):
            other = (nearest[rank] & (1 << INDEX_BITS) - 1) * POINT
            offsets[2 * rank] = points[other + X] - x + BIAS
            offsets[2 * rank + 1] = points[other + Y] - y + BIAS
        to_polar(offsets, found)
        angle = points[centre * POINT + ANGLE]
        at = centre * NEIGHBOURHOOD_BYTES
        for rank in range(found):
            other = nearest[rank] & (1 << INDEX_BITS) - 1
            vectors[at + NEIGHBOUR] = other
            vectors[at + DISTANCE] = offsets[2 * rank + 1]
            vectors[at + BEARING] = offsets[2 * rank] - angle & ANGLE_MASK
            vectors[at + TURNING] = points[other * POINT + ANGLE] - angle & ANGLE_MASK
            at += VECTOR_BYTES
        vectors[at + DISTANCE] = NO_NEIGHBOUR
    return 0


@micropython.viper
def store_centres(template: ptr8, vectors: ptr8, count: int) -> int:
    """Keep each centre's four nearest in the template, which makes it a reference."""
    for centre in range(count):
        source = centre * NEIGHBOURHOOD_BYTES
        at = MINUTIAE_AT + centre * MINUTIA_BYTES
        if vectors[source + DISTANCE] != NO_NEIGHBOUR:
            template[at + FLAGS] = template[at + FLAGS] | CENTRE_FLAG
            at += VECTORS
            for _ in range(REFERENCE_NEIGHBOURS):
                template[at + NEIGHBOUR] = vectors[source + NEIGHBOUR]
                template[at + DISTANCE] = vectors[source + DISTANCE]
                template[at + BEARING] = vectors[source + BEARING]
                at += STORED_VECTOR_BYTES
                source += VECTOR_BYTES
    return 0
