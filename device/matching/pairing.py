"""Grow one pair of centres into a pairing of the whole print, letting the skin stretch."""

from device.buffers import fill_halfwords
from device.geometry import ANGLE_MASK, ANGLES_PER_RADIAN, BIAS, COSINE, HALF_TURN, SINE_BITS
from device.matching.stages import REFERENCE
from device.matching.template import ANGLE, MATE, MAX_MINUTIAE, NEXT, POINT, X, Y
from sensor_drivers.viper import const, micropython, ptr16

NONE = const(0xFFFF)  # as a MATE, or the end of a chain of NEXTs

# The pairing array.
PAIR_COUNT = const(0)
ROTATION = const(1)
REFERENCE_X = const(2)  # the middles of the paired points
REFERENCE_Y = const(3)
PROBE_X = const(4)
PROBE_Y = const(5)
MISFIT = const(6)  # summed over the pairs; 256 is at the tolerance
PAIRED = const(7)  # the paired reference points
ROWS = const(PAIRED + MAX_MINUTIAE)  # chains of the probe's points, by y
ROW_BITS = const(4)
ROW_COUNT = const(512 >> ROW_BITS)
RINGS = const(ROWS + ROW_COUNT)  # chains of the reference's points, by distance from the seed
RING_BITS = const(4)
RING_COUNT = const(768 >> RING_BITS)
PAIRING_HALFWORDS = const(RINGS + RING_COUNT)

# The squared tolerance grows with the squared distance from the nearest pair: about 6 px + a tenth of it.
TOLERANCE_PX2 = const(56)
STRETCH_DIVISOR = const(46)
MAX_TOLERANCE_PX2 = const(400)
ANGLE_TOLERANCE = const(16)
PULL_PX2 = const(400)  # a pair's say in the warp fades beyond 20 px
SEED_INERTIA_PX2 = const(900)  # the seed's own rotation counts as much as a pair 30 px away


@micropython.viper
def chain_rows(points: ptr16, pairing: ptr16, end: int) -> int:
    fill_halfwords(pairing, ROWS, ROWS + ROW_COUNT, NONE)
    point = 0
    while point < end:
        row = ROWS + (points[point + Y] >> ROW_BITS)
        points[point + NEXT] = pairing[row]
        pairing[row] = point
        point += POINT
    return 0


@micropython.viper
def _start(points: ptr16, pairing: ptr16, seed: int, probe_end: int, end: int) -> int:
    """Free every point, and order the reference's by rough distance from the seed."""
    point = 0
    while point < probe_end:
        points[point + MATE] = NONE
        point += POINT
    fill_halfwords(pairing, RINGS, RINGS + RING_COUNT, NONE)
    point = REFERENCE
    while point < end:
        points[point + MATE] = NONE
        dx = points[point + X] - points[seed + X]
        dy = points[point + Y] - points[seed + Y]
        if dx < 0:
            dx = 0 - dx
        if dy < 0:
            dy = 0 - dy
        ring = RINGS + (dx + dy + (dx if dx > dy else dy) >> RING_BITS + 1)
        if point != seed:
            points[point + NEXT] = pairing[ring]
            pairing[ring] = point
        point += POINT
    pairing[PAIR_COUNT] = 0
    pairing[MISFIT] = 0
    return 0


@micropython.viper
def _join(points: ptr16, pairing: ptr16, sines: ptr16, point: int, mate: int) -> int:
    """Add a pair, and fit the pose to all of them by least squares."""
    points[point + MATE] = mate
    points[mate + MATE] = point
    count = pairing[PAIR_COUNT] + 1
    pairing[PAIR_COUNT] = count
    pairing[PAIRED + count - 1] = point
    x = y = probe_x = probe_y = dot = cross = 0
    for at in range(PAIRED, PAIRED + count):
        point = pairing[at]
        mate = points[point + MATE]
        x += points[point + X]
        y += points[point + Y]
        probe_x += points[mate + X]
        probe_y += points[mate + Y]
        dot += points[point + X] * points[mate + X] + points[point + Y] * points[mate + Y]
        cross += points[point + X] * points[mate + Y] - points[point + Y] * points[mate + X]
    pairing[REFERENCE_X] = (x + (count >> 1)) // count
    pairing[REFERENCE_Y] = (y + (count >> 1)) // count
    pairing[PROBE_X] = (probe_x + (count >> 1)) // count
    pairing[PROBE_Y] = (probe_y + (count >> 1)) // count
    dot = dot - (x * probe_x + y * probe_y) // count >> 4
    cross = cross - (x * probe_y - y * probe_x) // count >> 4

    # The correction to the seed's rotation is small, so its tangent will do for the angle.
    seed = pairing[PAIRED]
    rotation = points[points[seed + MATE] + ANGLE] - points[seed + ANGLE] & ANGLE_MASK
    cosine = sines[COSINE + rotation] - BIAS
    sine = sines[rotation] - BIAS
    along = (dot * cosine + cross * sine >> SINE_BITS) + (SEED_INERTIA_PX2 >> 4)
    aside = cross * cosine - dot * sine >> SINE_BITS
    if along > 0:
        rotation += (aside * ANGLES_PER_RADIAN + (along >> 1)) // along
    pairing[ROTATION] = rotation & ANGLE_MASK
    return 0


@micropython.viper
def grow(
    points: ptr16,
    pairing: ptr16,
    sines: ptr16,
    seed: int,
    seed_mate: int,
    probe_end: int,
    end: int,
    patience: int,
) -> int:
    """Work outwards from the seed, warping each point by the pairs near it. Returns the number of pairs.

    It gives up after `patience` misses for each pair made.
    """
    _start(points, pairing, seed, probe_end, end)
    _join(points, pairing, sines, seed, seed_mate)
    ring = RINGS
    point = NONE
    misses = 0
    while misses < patience * pairing[PAIR_COUNT]:
        point = NONE if point == NONE else points[point + NEXT]
        while point == NONE:
            if ring == RINGS + RING_COUNT:
                return pairing[PAIR_COUNT]
            point = pairing[ring]
            ring += 1

        total = offset_x = offset_y = x = y = 0
        nearest = 1 << 20
        at = PAIRED + pairing[PAIR_COUNT]
        while at > PAIRED:
            at -= 1
            other = pairing[at]
            dx = points[point + X] - points[other + X]
            dy = points[point + Y] - points[other + Y]
            gap = dx * dx + dy * dy
            if gap < nearest:
                nearest = gap
            pull = (PULL_PX2 << 7) // (gap + PULL_PX2) + 1
            pull *= pull
            total += pull
            offset_x += pull * dx
            offset_y += pull * dy
            other = points[other + MATE]
            x += pull * points[other + X]
            y += pull * points[other + Y]
        rotation = pairing[ROTATION]
        cosine = sines[COSINE + rotation] - BIAS
        sine = sines[rotation] - BIAS
        dx = 4 * offset_x // total  # in quarters of a px
        dy = 4 * offset_y // total
        x = 4 * x // total + (cosine * dx - sine * dy >> SINE_BITS) + 3 >> 2
        y = 4 * y // total + (sine * dx + cosine * dy >> SINE_BITS) + 3 >> 2

        tolerance = TOLERANCE_PX2 + nearest // STRETCH_DIVISOR
        if tolerance > MAX_TOLERANCE_PX2:
            tolerance = MAX_TOLERANCE_PX2
        reach = 8 + (tolerance >> 5)  # never less than the tolerance's root
        angle = points[point + ANGLE] + rotation - HALF_TURN
        least = 1024
        mate = NONE
        row = y - reach >> ROW_BITS
        while row <= y + reach >> ROW_BITS:
            other = pairing[ROWS + (row & ROW_COUNT - 1)]
            while other != NONE:
                dx = points[other + X] - x
                dy = points[other + Y] - y
                gap = dx * dx + dy * dy
                if gap < tolerance and points[other + MATE] == NONE:
                    dx = (points[other + ANGLE] - angle & ANGLE_MASK) - HALF_TURN
                    gap = (gap << 8) // tolerance + dx * dx
                    if dx * dx < ANGLE_TOLERANCE * ANGLE_TOLERANCE and gap < least:
                        least = gap
                        mate = other
                other = points[other + NEXT]
            row += 1
        if mate == NONE:
            misses += 1
        else:
            pairing[MISFIT] = pairing[MISFIT] + least
            _join(points, pairing, sines, point, mate)
    return pairing[PAIR_COUNT]
