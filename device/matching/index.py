"""Stage 1 as a look-up, and the vote that picks the short list.

The index has a cell for each quantised feature vector. It holds a mask of the probe's centres that have a
vector near it.
"""

from device.geometry import ANGLE_MASK, BIAS, COSINE, SINE_BITS
from device.matching.neighbourhoods import NEIGHBOURHOOD_BYTES, NO_NEIGHBOUR, TURNING, VECTOR_BYTES
from device.matching.stages import (
    BEARING_ANGLE,
    BEARING_NEARNESS,
    CANDIDATE_BYTES,
    DISTANCE_GROWTH,
    DISTANCE_PX,
    HITS,
    INDEX_MASK,
    REFERENCE,
    REFERENCE_CENTRE,
    TEST_CENTRE,
    TURNING_ANGLE,
)
from device.matching.template import (
    ANGLE,
    BEARING,
    DISTANCE,
    IS_CENTRE,
    MAX_MINUTIAE,
    MINUTIA_BYTES,
    MINUTIAE_AT,
    NEIGHBOUR,
    POINT,
    REFERENCE_NEIGHBOURS,
    SIDE_PX,
    STORED_VECTOR_BYTES,
    VECTORS,
    X,
    Y,
)
from sensor_drivers.viper import const, micropython, ptr8, ptr16, ptr32

DISTANCE_BITS = const(3)  # bins of 8 px
DISTANCE_BINS = const(8)  # they wrap round: few neighbours are further than 64 px
ANGLE_BITS = const(4)
ANGLE_BINS = const(256 >> ANGLE_BITS)
MASK_BITS = const(MAX_MINUTIAE // 2)  # a cell is two words
INDEX_WORDS = const(2 * DISTANCE_BINS * ANGLE_BINS * ANGLE_BINS)

MAX_CANDIDATES = const(256)  # bounds the time that a crowded print can take

# Multiplying a lone bit by a de Bruijn sequence gives it a unique top five bits.
DE_BRUIJN = const(0x077CB531)
BIT_NUMBERS = bytes(sorted(range(32), key=lambda bit: DE_BRUIJN << bit >> 27 & 31))

# A pose is a rotation and the place where the reference's middle lands. Poses wrap round a small table.
POSE_ANGLE_BITS = const(4)
POSE_PLACE_BITS = const(5)
POSE_PLACES = const(8)
VOTE_BYTES = const(ANGLE_BINS * POSE_PLACES * POSE_PLACES)


@micropython.viper
def build_index(index: ptr32, vectors: ptr8, rules: ptr8, count: int) -> int:
    """Mark the cells whose middles are within tolerance of each of the probe's vectors."""
    half_bin = 1 << ANGLE_BITS - 1
    for centre in range(count):
        word = centre // MASK_BITS
        bit = 1 << centre % MASK_BITS
        at = centre * NEIGHBOURHOOD_BYTES
        while vectors[at + DISTANCE] != NO_NEIGHBOUR:
            distance = vectors[at + DISTANCE]
            slack = rules[DISTANCE_PX] + (rules[DISTANCE_GROWTH] * distance >> 8) - (1 << DISTANCE_BITS - 1)
            swing = rules[BEARING_ANGLE] + rules[BEARING_NEARNESS] // (distance + 4) - half_bin
            if swing < 0:
                swing = 0
            first_bearing = vectors[at + BEARING] - swing >> ANGLE_BITS
            last_bearing = vectors[at + BEARING] + swing >> ANGLE_BITS
            first_turning = vectors[at + TURNING] - rules[TURNING_ANGLE] + half_bin >> ANGLE_BITS
            last_turning = vectors[at + TURNING] + rules[TURNING_ANGLE] - half_bin >> ANGLE_BITS
            for ring in range(distance - slack >> DISTANCE_BITS, (distance + slack >> DISTANCE_BITS) + 1):
                for bearing in range(first_bearing, last_bearing + 1):
                    row = ((ring & DISTANCE_BINS - 1) * ANGLE_BINS + (bearing & ANGLE_BINS - 1)) * ANGLE_BINS
                    for turning in range(first_turning, last_turning + 1):
                        cell = 2 * (row + (turning & ANGLE_BINS - 1)) + word
                        index[cell] = index[cell] | bit
            at += VECTOR_BYTES
    return 0


@micropython.viper
def look_up(
    template: ptr8, index: ptr32, points: ptr16, candidates: ptr8, bit_numbers: ptr8, end: int, sparse: int
) -> int:
    """List the pairs of centres that share a vector, or two vectors unless `sparse`."""
    count = 0
    for centre in range((end - REFERENCE) // POINT):
        if not points[REFERENCE + centre * POINT + IS_CENTRE]:
            continue
        angle = points[REFERENCE + centre * POINT + ANGLE]
        for word in range(2):
            once = twice = thrice = every = 0  # counts the hits of 28 centres at a time
            stored = MINUTIAE_AT + centre * MINUTIA_BYTES + VECTORS
            last = stored + REFERENCE_NEIGHBOURS * STORED_VECTOR_BYTES
            while stored < last:
                neighbour = REFERENCE + (template[stored + NEIGHBOUR] & INDEX_MASK) * POINT
                cell = (template[stored + DISTANCE] >> DISTANCE_BITS & DISTANCE_BINS - 1) * ANGLE_BINS
                cell = (cell + (template[stored + BEARING] >> ANGLE_BITS)) * ANGLE_BINS
                mask = index[
                    2 * (cell + ((points[neighbour + ANGLE] - angle & ANGLE_MASK) >> ANGLE_BITS)) + word
                ]
                every |= thrice & mask
                thrice |= twice & mask
                twice |= once & mask
                once |= mask
                stored += STORED_VECTOR_BYTES
            wanted = once if sparse else twice
            while wanted and count < MAX_CANDIDATES:
                bit = wanted & 0 - wanted
                wanted ^= bit
                at = count * CANDIDATE_BYTES
                candidates[at + REFERENCE_CENTRE] = centre
                candidates[at + TEST_CENTRE] = word * MASK_BITS + bit_numbers[bit * DE_BRUIJN >> 27 & 31]
                candidates[at + HITS] = 4 if every & bit else 3 if thrice & bit else 2 if twice & bit else 1
                count += 1
    return count


@micropython.viper
def vote(votes: ptr8, points: ptr16, candidates: ptr8, sines: ptr16, count: int) -> int:
    """The support for the pose on which most candidates agree, above what chance gives."""
    most = 0
    for index in range(count):
        at = index * CANDIDATE_BYTES
        centre = REFERENCE + candidates[at + REFERENCE_CENTRE] * POINT
        test_centre = candidates[at + TEST_CENTRE] * POINT
        rotation = points[test_centre + ANGLE] - points[centre + ANGLE] & ANGLE_MASK
        cosine = sines[COSINE + rotation] - BIAS
        sine = sines[rotation] - BIAS
        dx = SIDE_PX // 2 - points[centre + X]
        dy = SIDE_PX // 2 - points[centre + Y]
        x = points[test_centre + X] + (cosine * dx - sine * dy >> SINE_BITS) >> POSE_PLACE_BITS
        y = points[test_centre + Y] + (sine * dx + cosine * dy >> SINE_BITS) >> POSE_PLACE_BITS
        weight = 2 * candidates[at + HITS] - 3
        corner = 0
        while corner < 8:  # two bins each way, so that no bin's edge splits a cluster
            at = ((rotation >> POSE_ANGLE_BITS) + (corner >> 2) & ANGLE_BINS - 1) * POSE_PLACES
            at = (at + (y + (corner >> 1 & 1) & POSE_PLACES - 1)) * POSE_PLACES
            at += x + (corner & 1) & POSE_PLACES - 1
            total = votes[at] + weight
            if total <= 255:
                votes[at] = total
                if total > most:
                    most = total
            corner += 1
    return most * 1024 // (count + 64)
