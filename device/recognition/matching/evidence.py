"""What speaks for and against a pairing. Terms are in 256ths, and `add_up` makes the raw score of them."""

from device.formats.template import (
    CELL_BITS,
    CELL_BYTES,
    CELL_PX,
    CLARITY_BITS,
    FIELD_AT,
    FIELD_SIDE,
    FLOW,
    FLOW_STEP_BITS,
    MATE,
    MAX_CLARITY,
    PHASE_VERSION,
    POINT,
    QUALITY,
    SIDE_PX,
    VERSION_AT,
    WAVE,
    WAVES_AT,
    WAVES_SIDE,
    X,
    Y,
)
from device.recognition.geometry import BIAS, HALF_TURN, QUARTER_TURN, SINE_BITS, TURN
from device.recognition.matching.candidates import REFERENCE
from device.recognition.matching.pairing import (
    MISFIT,
    NONE,
    PAIR_COUNT,
    PAIRED,
    POSE_COSINE,
    POSE_SINE,
    PROBE_MIDDLE,
    REFERENCE_MIDDLE,
    ROTATION,
    SIZE,
)
from device.recognition.matching.terms import (
    FIRST_ROW,
    FIRST_WEIGHT,
    OFFSET,
    ROWS_WEIGHED,
    SIDE,
    SIGN,
    SIGN_MASK,
    TERM_BITS,
    TERMS_WEIGHED,
    WHOLE,
    place_of,
)
from device.recognition.parameters import (
    CHANCE_WEIGHT,
    DOUBTFUL_CELLS,
    DOUBTFUL_PAIRS,
    FREE_TILT_ANGLE,
    MAX_FLOW_ERROR_ANGLE,
    MAX_TILT_ANGLE,
    MAX_WAVE_ERROR,
)
from sensor_drivers.viper import const, micropython, ptr8, ptr16, ptr32

PAIRED_SHARE = const(place_of("paired_share"))  # pairs x the share of the overlap's minutiae that they are
PAIR_QUALITY = const(place_of("pair_quality"))
PAIR_MISFIT = const(place_of("pair_misfit"))
UNPAIRED = const(place_of("unpaired"))  # good minutiae with no mate, where the other print is clear
TILT = const(place_of("tilt"))
OVERLAP = const(place_of("overlap"))
FLOW_ERROR = const(place_of("flow_error"))  # means over the overlap
PERIOD_ERROR = const(place_of("period_error"))
PAIRS = const(place_of("pairs"))
RESIZE = const(place_of("resize"))  # by the mean periods, or without an image by the pairs

DOUBTFUL_CLARITY = const(DOUBTFUL_CELLS * MAX_CLARITY)
TO_CELL_BITS = const(SINE_BITS + CELL_BITS)


@micropython.viper
def _unpaired(points: ptr16, other: ptr8, terms: ptr32, pairing: ptr16, point: int, end: int) -> int:
    """Count one print's unpaired points, in 256ths, by their quality and the other's clarity there."""
    source = REFERENCE_MIDDLE if point else PROBE_MIDDLE  # the probe's points begin at 0
    target = PROBE_MIDDLE if point else REFERENCE_MIDDLE
    cosine = pairing[POSE_COSINE] - BIAS
    sine = pairing[POSE_SINE] - BIAS
    if not point:
        square = ((pairing[SIZE] * pairing[SIZE]) >> SINE_BITS) + 1
        cosine = (cosine << SINE_BITS) // square
        sine = ((0 - sine) << SINE_BITS) // square
    total = 0
    while point < end:
        if points[point + MATE] == NONE:
            dx = points[point + X] - pairing[source + X]
            dy = points[point + Y] - pairing[source + Y]
            x = pairing[target + X] + ((cosine * dx - sine * dy) >> SINE_BITS)
            y = pairing[target + Y] + ((sine * dx + cosine * dy) >> SINE_BITS)
            if x >= 0 and x < SIDE_PX and y >= 0 and y < SIDE_PX:
                flow = other[
                    FIELD_AT + ((y >> CELL_BITS) * FIELD_SIDE + (x >> CELL_BITS)) * CELL_BYTES + FLOW
                ]
                weight = points[point + QUALITY] * (flow & MAX_CLARITY) // MAX_CLARITY
                total += weight + (CHANCE_WEIGHT if flow else 0)
                terms[UNPAIRED] = terms[UNPAIRED] + ((weight * weight) >> TERM_BITS)
        point += POINT
    return total


@micropython.viper
def _compare_fields(reference: ptr8, probe: ptr8, terms: ptr32, pairing: ptr16) -> int:
    """Lay each cell of the reference on the probe, and compare their ridges where both are clear."""
    rotation = pairing[ROTATION]
    cosine = pairing[POSE_COSINE] - BIAS
    sine = pairing[POSE_SINE] - BIAS
    size = pairing[SIZE]
    overlap = flow_error = wave_error = waves = probe_waves = 0
    at = FIELD_AT
    for row in range(FIELD_SIDE):
        dx = CELL_PX // 2 - pairing[REFERENCE_MIDDLE + X]
        dy = row * CELL_PX + CELL_PX // 2 - pairing[REFERENCE_MIDDLE + Y]
        x = (pairing[PROBE_MIDDLE + X] << SINE_BITS) + cosine * dx - sine * dy
        y = (pairing[PROBE_MIDDLE + Y] << SINE_BITS) + sine * dx + cosine * dy
        end = at + FIELD_SIDE * CELL_BYTES
        # With phase, the row's waves end here, and the cells count back from there.
        shared = (
            WAVES_AT + (row >> 1) * WAVES_SIDE + WAVES_SIDE if reference[VERSION_AT] == PHASE_VERSION else 0
        )
        while at < end:
            flow = reference[at + FLOW]
            # One test of x | y finds whether either is negative.
            if flow and (x | y) >= 0 and x < (SIDE_PX << SINE_BITS) and y < (SIDE_PX << SINE_BITS):
                cell = FIELD_AT + CELL_BYTES * ((y >> TO_CELL_BITS) * FIELD_SIDE + (x >> TO_CELL_BITS))
                other = probe[cell + FLOW]
                clarity = other & MAX_CLARITY
                if (flow & MAX_CLARITY) < clarity:
                    clarity = flow & MAX_CLARITY
                overlap += clarity
                turn = (((other >> CLARITY_BITS) - (flow >> CLARITY_BITS)) << FLOW_STEP_BITS) - rotation
                # A normal repeats each half turn.
                turn = ((turn + QUARTER_TURN) & (HALF_TURN - 1)) - QUARTER_TURN
                if turn < 0:
                    turn = 0 - turn
                flow_error += clarity * (turn if turn < MAX_FLOW_ERROR_ANGLE else MAX_FLOW_ERROR_ANGLE)
                wave = reference[shared + ((at - end) >> 2) if shared else at + WAVE]
                waves += clarity * wave
                probe_waves += clarity * probe[cell + WAVE]
                stretch = ((probe[cell + WAVE] * size) >> SINE_BITS) - wave
                if stretch < 0:
                    stretch = 0 - stretch
                wave_error += clarity * (stretch if stretch < MAX_WAVE_ERROR else MAX_WAVE_ERROR)
            x += cosine << CELL_BITS
            y += sine << CELL_BITS
            at += CELL_BYTES
    if waves and probe_waves:
        size = (waves << SINE_BITS) // probe_waves
    resize = size - (1 << SINE_BITS) if size > (1 << SINE_BITS) else (1 << SINE_BITS) - size
    terms[RESIZE] = resize if resize < WHOLE else WHOLE  # from a quarter on, any costs the same
    terms[OVERLAP] = (overlap << TERM_BITS) // DOUBTFUL_CLARITY
    terms[FLOW_ERROR] = ((flow_error // MAX_FLOW_ERROR_ANGLE + DOUBTFUL_CLARITY // 2) << TERM_BITS) // (
        overlap + DOUBTFUL_CLARITY
    )
    terms[PERIOD_ERROR] = ((wave_error // MAX_WAVE_ERROR + DOUBTFUL_CLARITY // 2) << TERM_BITS) // (
        overlap + DOUBTFUL_CLARITY
    )
    return 0


@micropython.viper
def weigh(
    points: ptr16,
    terms: ptr32,
    pairing: ptr16,
    reference: ptr8,
    probe: ptr8,
    probe_end: int,
    end: int,
) -> int:
    """Fill in the terms that minutiae and fields give."""
    pairs = pairing[PAIR_COUNT]
    quality = 0
    for at in range(PAIRED, PAIRED + pairs):
        point = pairing[at]
        quality += points[point + QUALITY] * points[points[point + MATE] + QUALITY]
    terms[PAIRS] = pairs << TERM_BITS
    terms[PAIR_QUALITY] = quality >> TERM_BITS
    terms[PAIR_MISFIT] = pairing[MISFIT]

    terms[UNPAIRED] = 0
    unpaired = int(_unpaired(points, probe, terms, pairing, REFERENCE, end))
    unpaired += int(_unpaired(points, reference, terms, pairing, 0, probe_end))
    terms[PAIRED_SHARE] = ((pairs * pairs) << (2 * TERM_BITS)) // (
        ((pairs + DOUBTFUL_PAIRS) << TERM_BITS) + unpaired
    )

    rotation = pairing[ROTATION]
    tilt = (rotation if rotation < HALF_TURN else TURN - rotation) - FREE_TILT_ANGLE
    terms[TILT] = 0 if tilt < 0 else WHOLE if tilt > MAX_TILT_ANGLE else (tilt << TERM_BITS) // MAX_TILT_ANGLE
    _compare_fields(reference, probe, terms, pairing)
    return 0


@micropython.viper
def add_up(terms: ptr32, weights: ptr16) -> int:
    """The raw score, in 256ths of a natural log of the odds."""
    raw = 0
    count = weights[TERMS_WEIGHED] - BIAS
    row = FIRST_ROW
    for _ in range(weights[ROWS_WEIGHED] - BIAS):
        total = (weights[row + OFFSET] - BIAS) << TERM_BITS
        for term in range(count):
            total += (((terms[term] + SIGN) & SIGN_MASK) - SIGN) * (weights[row + FIRST_WEIGHT + term] - BIAS)
        if total * (weights[row + SIDE] - BIAS) >= 0:
            raw += total >> TERM_BITS
        row += FIRST_WEIGHT + count
    return raw
