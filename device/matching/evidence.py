"""What speaks for and against a pairing. Each term is in 256ths, and the raw score is their weighted sum."""

from device.geometry import BIAS, COSINE, HALF_TURN, QUARTER_TURN, SINE_BITS, TURN
from device.matching.pairing import (
    MISFIT,
    NONE,
    PAIR_COUNT,
    PAIRED,
    PROBE_X,
    PROBE_Y,
    REFERENCE_X,
    REFERENCE_Y,
    ROTATION,
)
from device.matching.stages import REFERENCE
from device.matching.template import (
    CELL_BITS,
    CELL_BYTES,
    CELL_PX,
    FIELD_AT,
    FIELD_SIDE,
    FLOW,
    MATE,
    MAX_CLARITY,
    POINT,
    QUALITY,
    SIDE_PX,
    WAVE,
    X,
    Y,
)
from sensor_drivers.viper import const, micropython, ptr8, ptr16, ptr32

PAIRED_SHARE = const(0)  # pairs x the share of the overlap's minutiae that they are
PAIR_QUALITY = const(1)
PAIR_MISFIT = const(2)
UNPAIRED = const(3)  # good minutiae with no mate, where the other print is clear
TILT = const(4)
OVERLAP = const(5)
FLOW_ERROR = const(6)  # means over the overlap
PERIOD_ERROR = const(7)
PAIRS = const(8)
TERMS = const(9)

FREE_TILT = const(12)  # fingers come down within about 17 degrees of the last time
MAX_TILT = const(28)  # beyond, any rotation costs the same
MAX_FLOW_ERROR = const(16)  # one bad cell may cost only so much
MAX_WAVE_ERROR = const(24)
DOUBTFUL_PAIRS = const(3)  # keep a share or a mean of very little from looking certain
DOUBTFUL_CLARITY = const(10 * MAX_CLARITY)


@micropython.viper
def _unpaired(
    points: ptr16, other: ptr8, terms: ptr32, pairing: ptr16, sines: ptr16, point: int, end: int
) -> int:
    """Count one print's unpaired points, in 256ths, by their quality and the other's clarity there."""
    source = REFERENCE_X if point else PROBE_X
    target = PROBE_X if point else REFERENCE_X
    cosine = sines[COSINE + pairing[ROTATION]] - BIAS
    sine = sines[pairing[ROTATION]] - BIAS
    if not point:
        sine = 0 - sine
    total = 0
    while point < end:
        if points[point + MATE] == NONE:
            dx = points[point + X] - pairing[source]
            dy = points[point + Y] - pairing[source + 1]
            x = pairing[target] + (cosine * dx - sine * dy >> SINE_BITS)
            y = pairing[target + 1] + (sine * dx + cosine * dy >> SINE_BITS)
            if x >= 0 and x < SIDE_PX and y >= 0 and y < SIDE_PX:
                flow = other[
                    FIELD_AT + ((y >> CELL_BITS) * FIELD_SIDE + (x >> CELL_BITS)) * CELL_BYTES + FLOW
                ]
                weight = points[point + QUALITY] * (flow & MAX_CLARITY) // MAX_CLARITY
                total += weight
                terms[UNPAIRED] = terms[UNPAIRED] + (weight * weight >> 8)
        point += POINT
    return total


@micropython.viper
def _compare_fields(reference: ptr8, probe: ptr8, terms: ptr32, pairing: ptr16, sines: ptr16) -> int:
    rotation = pairing[ROTATION]
    cosine = sines[COSINE + rotation] - BIAS
    sine = sines[rotation] - BIAS
    overlap = flow_error = wave_error = 0
    at = FIELD_AT
    for row in range(FIELD_SIDE):
        dx = CELL_PX // 2 - pairing[REFERENCE_X]
        dy = row * CELL_PX + CELL_PX // 2 - pairing[REFERENCE_Y]
        x = (pairing[PROBE_X] << SINE_BITS) + cosine * dx - sine * dy
        y = (pairing[PROBE_Y] << SINE_BITS) + sine * dx + cosine * dy
        end = at + FIELD_SIDE * CELL_BYTES
        while at < end:
            flow = reference[at + FLOW]
            if flow and x | y >= 0 and x < SIDE_PX << SINE_BITS and y < SIDE_PX << SINE_BITS:
                cell = (y >> SINE_BITS + CELL_BITS) * FIELD_SIDE + (x >> SINE_BITS + CELL_BITS)
                cell = FIELD_AT + cell * CELL_BYTES
                other = probe[cell + FLOW]
                clarity = other & MAX_CLARITY
                if flow & MAX_CLARITY < clarity:
                    clarity = flow & MAX_CLARITY
                overlap += clarity
                error = ((other >> 3) - (flow >> 3) << 2) - rotation
                error = (error + QUARTER_TURN & HALF_TURN - 1) - QUARTER_TURN
                if error < 0:
                    error = 0 - error
                flow_error += clarity * (error if error < MAX_FLOW_ERROR else MAX_FLOW_ERROR)
                error = probe[cell + WAVE] - reference[at + WAVE]
                if error < 0:
                    error = 0 - error
                wave_error += clarity * (error if error < MAX_WAVE_ERROR else MAX_WAVE_ERROR)
            x += cosine << CELL_BITS
            y += sine << CELL_BITS
            at += CELL_BYTES
    terms[OVERLAP] = (overlap << 8) // DOUBTFUL_CLARITY
    overlap += DOUBTFUL_CLARITY
    terms[FLOW_ERROR] = (flow_error // MAX_FLOW_ERROR + DOUBTFUL_CLARITY // 2 << 8) // overlap
    terms[PERIOD_ERROR] = (wave_error // MAX_WAVE_ERROR + DOUBTFUL_CLARITY // 2 << 8) // overlap
    return 0


@micropython.viper
def weigh(
    points: ptr16,
    terms: ptr32,
    pairing: ptr16,
    reference: ptr8,
    probe: ptr8,
    weights: ptr16,
    sines: ptr16,
    probe_end: int,
    end: int,
) -> int:
    """Fill in the terms and return the raw score, in 256ths of a natural log of the odds."""
    pairs = pairing[PAIR_COUNT]
    quality = 0
    for at in range(PAIRED, PAIRED + pairs):
        point = pairing[at]
        quality += points[point + QUALITY] * points[points[point + MATE] + QUALITY]
    terms[PAIRS] = pairs << 8
    terms[PAIR_QUALITY] = quality >> 8
    terms[PAIR_MISFIT] = pairing[MISFIT]

    terms[UNPAIRED] = 0
    unpaired = int(_unpaired(points, probe, terms, pairing, sines, REFERENCE, end))
    unpaired += int(_unpaired(points, reference, terms, pairing, sines, 0, probe_end))
    terms[PAIRED_SHARE] = (pairs * pairs << 16) // ((pairs + DOUBTFUL_PAIRS << 8) + unpaired)

    tilt = pairing[ROTATION]
    tilt = (tilt if tilt < HALF_TURN else TURN - tilt) - FREE_TILT
    terms[TILT] = 0 if tilt < 0 else 256 if tilt > MAX_TILT else (tilt << 8) // MAX_TILT
    _compare_fields(reference, probe, terms, pairing, sines)

    raw = 0
    for term in range(TERMS):
        raw += terms[term] * (weights[term] - BIAS)
    return raw >> 8
