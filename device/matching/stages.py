"""The two stages: feature vectors propose pairs of centres, and a warp tests each."""

from device.geometry import ANGLE_MASK, HALF_TURN
from device.matching.neighbourhoods import NEIGHBOURHOOD_BYTES, NO_NEIGHBOUR, TURNING, VECTOR_BYTES
from device.matching.template import (
    ANGLE,
    BEARING,
    DISTANCE,
    IS_FORK,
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
from sensor_drivers.viper import const, micropython, ptr8, ptr16

# One array holds the probe's points and then the reference's.
INDEX_MASK = const(63)  # keeps any stored neighbour within the array
REFERENCE = const((INDEX_MASK + 1) * POINT)
POINTS_HALFWORDS = const(2 * REFERENCE)

CANDIDATE_BYTES = const(8)
REFERENCE_CENTRE = const(0)
TEST_CENTRE = const(1)
HITS = const(2)  # how many of the four vectors the index found
REFERENCE_RANK = const(3)  # which of the four is in the best pair; NO_PAIR if stage 1 found none
TEST_NEIGHBOUR = const(4)
POINTS_WON = const(5)
MERIT = const(6)  # orders candidates for consolidation
NO_PAIR = const(255)

# Rules are a table, so that the classic score and the door's share this code.
SAME_TYPE = const(0)
DISTANCE_PX = const(1)
DISTANCE_GROWTH = const(2)  # 256ths of the distance, on top
BEARING_ANGLE = const(3)
BEARING_NEARNESS = const(4)  # divided by the distance, on top
TURNING_ANGLE = const(5)
WARP_PX = const(6)
RULES = const(7)
# Skin stretches and pressure flips types.
DOOR_RULES = bytearray((0, 4, 20, 7, 150, 14, 9))

WARP_BITS = const(10)
MERIT_PER_HIT = const(12)
MERIT_PER_POINT = const(22)
MERIT_UPRIGHT = const(20)  # any rotation may match, but small ones are likelier
UPRIGHT = const(24)


@micropython.viper
def stage_one(vectors: ptr8, points: ptr16, candidates: ptr8, template: ptr8, rules: ptr8, count: int) -> int:
    """Find each candidate's best pair of close feature vectors."""
    same_type = rules[SAME_TYPE]
    for index in range(count):
        candidate = index * CANDIDATE_BYTES
        centre = REFERENCE + candidates[candidate + REFERENCE_CENTRE] * POINT
        test_centre = candidates[candidate + TEST_CENTRE]
        candidates[candidate + REFERENCE_RANK] = NO_PAIR
        if same_type and points[centre + IS_FORK] != points[test_centre * POINT + IS_FORK]:
            continue
        least = 1024
        stored = MINUTIAE_AT + candidates[candidate + REFERENCE_CENTRE] * MINUTIA_BYTES + VECTORS
        for rank in range(REFERENCE_NEIGHBOURS):
            distance = template[stored + DISTANCE]
            slack = rules[DISTANCE_PX] + (rules[DISTANCE_GROWTH] * distance >> 8)
            at = test_centre * NEIGHBOURHOOD_BYTES
            while vectors[at + DISTANCE] < distance - slack:
                at += VECTOR_BYTES
            while vectors[at + DISTANCE] <= distance + slack and vectors[at + DISTANCE] != NO_NEIGHBOUR:
                bearing = (
                    vectors[at + BEARING] - template[stored + BEARING] + HALF_TURN & ANGLE_MASK
                ) - HALF_TURN
                if bearing < 0:
                    bearing = 0 - bearing
                if (bearing - rules[BEARING_ANGLE]) * distance <= rules[BEARING_NEARNESS]:
                    neighbour = REFERENCE + (template[stored + NEIGHBOUR] & INDEX_MASK) * POINT
                    turning = vectors[at + TURNING] - points[neighbour + ANGLE] + points[centre + ANGLE]
                    turning = (turning + HALF_TURN & ANGLE_MASK) - HALF_TURN
                    if turning < 0:
                        turning = 0 - turning
                    stretch = vectors[at + DISTANCE] - distance
                    error = (stretch if stretch > 0 else 0 - stretch) * 2 + bearing + turning
                    test_neighbour = vectors[at + NEIGHBOUR]
                    flipped = points[neighbour + IS_FORK] ^ points[test_neighbour * POINT + IS_FORK]
                    if turning <= rules[TURNING_ANGLE] and error < least and not same_type * flipped:
                        least = error
                        candidates[candidate + REFERENCE_RANK] = rank
                        candidates[candidate + TEST_NEIGHBOUR] = test_neighbour
                at += VECTOR_BYTES
            stored += STORED_VECTOR_BYTES
    return 0


@micropython.viper
def stage_two(vectors: ptr8, points: ptr16, candidates: ptr8, template: ptr8, rules: ptr8, count: int) -> int:
    """Warp each candidate's other three neighbours into the probe: a point for each that lands on one."""
    slack = rules[WARP_PX]
    for index in range(count):
        candidate = index * CANDIDATE_BYTES
        candidates[candidate + POINTS_WON] = 0
        candidates[candidate + MERIT] = 0
        best_rank = candidates[candidate + REFERENCE_RANK]
        if best_rank == NO_PAIR:
            continue
        stored = MINUTIAE_AT + candidates[candidate + REFERENCE_CENTRE] * MINUTIA_BYTES + VECTORS
        centre = REFERENCE + candidates[candidate + REFERENCE_CENTRE] * POINT
        point = REFERENCE + (template[stored + best_rank * STORED_VECTOR_BYTES] & INDEX_MASK) * POINT
        dx = points[point + X] - points[centre + X]
        dy = points[point + Y] - points[centre + Y]
        test_centre = candidates[candidate + TEST_CENTRE] * POINT
        anchor = candidates[candidate + TEST_NEIGHBOUR] * POINT
        test_dx = points[anchor + X] - points[test_centre + X]
        test_dy = points[anchor + Y] - points[test_centre + Y]
        factor = dx * dx + dy * dy
        if not factor:
            continue
        a = (test_dx * dx + test_dy * dy << WARP_BITS) // factor
        b = (test_dx * dy - test_dy * dx << WARP_BITS) // factor
        gx = (
            (2 * points[test_centre + X] + 1 << WARP_BITS - 1)
            - a * points[centre + X]
            - b * points[centre + Y]
        )
        gy = (
            (2 * points[test_centre + Y] + 1 << WARP_BITS - 1)
            - a * points[centre + Y]
            + b * points[centre + X]
        )

        won = 0
        merit = candidates[candidate + HITS] * MERIT_PER_HIT
        if points[test_centre + ANGLE] - points[centre + ANGLE] + UPRIGHT & ANGLE_MASK < 2 * UPRIGHT:
            merit += MERIT_UPRIGHT
        for rank in range(REFERENCE_NEIGHBOURS):
            point = REFERENCE + (template[stored + NEIGHBOUR] & INDEX_MASK) * POINT
            stored += STORED_VECTOR_BYTES
            if rank == best_rank:
                continue
            x = a * points[point + X] + b * points[point + Y] + gx >> WARP_BITS
            y = a * points[point + Y] - b * points[point + X] + gy >> WARP_BITS
            at = candidates[candidate + TEST_CENTRE] * NEIGHBOURHOOD_BYTES
            while vectors[at + DISTANCE] != NO_NEIGHBOUR:
                point = vectors[at + NEIGHBOUR] * POINT
                dx = points[point + X] - x
                if dx <= slack and dx + slack >= 0:
                    dy = points[point + Y] - y
                    if dy <= slack and dy + slack >= 0 and point != anchor:
                        won += 1
                        merit += MERIT_PER_POINT - (dx if dx > 0 else 0 - dx) - (dy if dy > 0 else 0 - dy)
                        break
                at += VECTOR_BYTES
        candidates[candidate + POINTS_WON] = won
        candidates[candidate + MERIT] = merit if won else 0
    return 0
