"""Do the very ridges run together? If so, the two phases differ by the same from one cell to the next.

A warp that is a little off only adds a slowly changing amount to that difference, so it does no harm.
"""

from device.formats.phases import (
    FIRST_SAMPLE_PX,
    RESOLUTION_AT,
    RESOLUTION_BITS,
    SAMPLE_BITS,
    SAMPLE_PX,
    SAMPLES_AT,
    SAMPLES_SIDE,
    SECTOR_BITS,
    SECTOR_MASK,
)
from device.formats.template import (
    CELL_BITS,
    CELL_BYTES,
    CELL_PX,
    CLARITY_BITS,
    DPI,
    FIELD_AT,
    FIELD_SIDE,
    FLOW,
    FLOW_STEP_BITS,
    FLOW_STEPS,
    FROM_IMAGE,
    MATE,
    MAX_CLARITY,
    MAX_MINUTIAE,
    ORIGIN_AT,
    PHASE_BITS,
    PHASE_VERSION,
    PHASES,
    SIDE_PX,
    VERSION_AT,
    WAVE,
    X,
    Y,
)
from device.recognition.geometry import ANGLE_MASK, BIAS, COSINE, HALF_TURN, QUARTER_TURN, SINE_BITS
from device.recognition.matching.candidates import CANDIDATE_BYTES, MAX_MERIT, MERIT
from device.recognition.matching.pairing import (
    PAIR_COUNT,
    PAIRED,
    POSE_COSINE,
    POSE_SINE,
    PROBE_MIDDLE,
    PULL_BITS,
    QUARTER_BITS,
    REFERENCE_MIDDLE,
    ROTATION,
    take_pose,
)
from device.recognition.matching.terms import TERM_BITS, place_of
from device.recognition.parameters import (
    BEND_PULL_PX2,
    CHANCE_AGREEMENT,
    GOOD_AGREEMENT,
    MERIT_PER_LINK,
    SEED_SIDE_CELLS,
)
from sensor_drivers.viper import const, micropython, ptr8, ptr16, ptr32

RIDGES_AT_PAIRS = const(place_of("ridges_at_pairs"))
AGREEING_AREA = const(place_of("agreeing_area"))

# What is known of each of the reference's cells once it is laid on the probe.
DIFFERENCES = const(0)  # of the phases, at the cell's two samples
WEIGHT = const(2)  # the lesser clarity, squared; 0 outside the overlap
AGREEMENT = const(3)  # weighted cosines, over the links with the four neighbours; biased
LINKS = const(4)  # the weights of those links
LAID = const(5)
# After the cells, how far each pair's mate lies from where the pose puts it.
BENDS = const(FIELD_SIDE * FIELD_SIDE * LAID)
LAID_HALFWORDS = const(BENDS + 2 * MAX_MINUTIAE)

SEED_CORNER_PX = const((SEED_SIDE_CELLS - 1) * CELL_PX // 2)
LAST_CORNER = const(FIELD_SIDE - SEED_SIDE_CELLS)
FULL_WEIGHT = const(MAX_CLARITY * MAX_CLARITY)
COSINE_BITS = const(6)  # keeps a cell's eight links within 16 bits
CELL_MIDDLE_PX = const(FIRST_SAMPLE_PX + SAMPLE_PX // 2)  # between its two samples
TO_QUARTERS = const(SINE_BITS - QUARTER_BITS)
LAST_QUARTER = const((SIDE_PX - CELL_PX) << QUARTER_BITS)  # beyond, a sample could be outside the array
QUARTER_SAMPLE_BITS = const(SAMPLE_BITS + QUARTER_BITS)
SAMPLE_ORIGIN = const((FIRST_SAMPLE_PX - SAMPLE_PX // 2) << QUARTER_BITS)
HALF_SAMPLE = const(1 << (QUARTER_SAMPLE_BITS - 1))
WAVE_BITS = const(4)  # a wave is the phase gained in this many bits' worth of quarters
RESCALE_BITS = const(14)
HALF_STEP = const(1 << (FLOW_STEP_BITS - 1))  # a stored normal is rounded down


@micropython.viper
def has_phases(reference: ptr8, probe: ptr8, phases: ptr8) -> int:
    if reference[VERSION_AT] == PHASE_VERSION and probe[ORIGIN_AT] == FROM_IMAGE:
        return phases[RESOLUTION_AT]
    return 0


@micropython.viper
def _find_bends(points: ptr16, pairing: ptr16, laid: ptr16) -> int:
    cosine = pairing[POSE_COSINE] - BIAS
    sine = pairing[POSE_SINE] - BIAS
    for pair in range(pairing[PAIR_COUNT]):
        point = pairing[PAIRED + pair]
        mate = points[point + MATE]
        dx = points[point + X] - pairing[REFERENCE_MIDDLE + X]
        dy = points[point + Y] - pairing[REFERENCE_MIDDLE + Y]
        x = (points[mate + X] - pairing[PROBE_MIDDLE + X]) << QUARTER_BITS
        y = (points[mate + Y] - pairing[PROBE_MIDDLE + Y]) << QUARTER_BITS
        laid[BENDS + 2 * pair + X] = BIAS + x - ((cosine * dx - sine * dy) >> TO_QUARTERS)
        laid[BENDS + 2 * pair + Y] = BIAS + y - ((sine * dx + cosine * dy) >> TO_QUARTERS)
    return 0


@micropython.viper
def _lay(
    reference: ptr8,
    probe: ptr8,
    phases: ptr8,
    points: ptr16,
    pairing: ptr16,
    laid: ptr16,
    sines: ptr16,
    top: int,
    left: int,
    side: int,
) -> int:
    """Lay a square of cells on the probe, by the pose bent towards the pairs. x and y count quarter px."""
    cosine = pairing[POSE_COSINE] - BIAS
    sine = pairing[POSE_SINE] - BIAS
    rescale = (phases[RESOLUTION_AT] << (RESOLUTION_BITS + RESCALE_BITS)) // DPI
    row = top
    column = left - 1
    for _ in range(side * side):
        column += 1
        if column == left + side:  # cheaper than dividing
            column = left
            row += 1
        cell = row * FIELD_SIDE + column
        laid[cell * LAID + WEIGHT] = 0
        flow = reference[FIELD_AT + cell * CELL_BYTES + FLOW]
        if not flow:
            continue
        own_x = (column << CELL_BITS) + CELL_MIDDLE_PX
        own_y = (row << CELL_BITS) + CELL_MIDDLE_PX
        total = 1
        x = y = pair = 0
        while pair < pairing[PAIR_COUNT]:
            dx = own_x - points[pairing[PAIRED + pair] + X]
            dy = own_y - points[pairing[PAIRED + pair] + Y]
            pull = (BEND_PULL_PX2 << PULL_BITS) // (dx * dx + dy * dy + BEND_PULL_PX2)
            pull *= pull
            total += pull
            x += pull * (laid[BENDS + 2 * pair + X] - BIAS)
            y += pull * (laid[BENDS + 2 * pair + Y] - BIAS)
            pair += 1
        if pair:
            x //= total
            y //= total
        dx = own_x - pairing[REFERENCE_MIDDLE + X]
        dy = own_y - pairing[REFERENCE_MIDDLE + Y]
        x += (pairing[PROBE_MIDDLE + X] << QUARTER_BITS) + ((cosine * dx - sine * dy) >> TO_QUARTERS)
        y += (pairing[PROBE_MIDDLE + Y] << QUARTER_BITS) + ((sine * dx + cosine * dy) >> TO_QUARTERS)
        if (x | y) < 0 or x >= LAST_QUARTER or y >= LAST_QUARTER:
            continue
        other = (y >> (CELL_BITS + QUARTER_BITS)) * FIELD_SIDE + (x >> (CELL_BITS + QUARTER_BITS))
        other = FIELD_AT + other * CELL_BYTES
        clarity = probe[other + FLOW] & MAX_CLARITY
        if (flow & MAX_CLARITY) < clarity:
            clarity = flow & MAX_CLARITY
        laid[cell * LAID + WEIGHT] = clarity * clarity

        normal = (((flow >> CLARITY_BITS) << FLOW_STEP_BITS) + HALF_STEP + pairing[ROTATION]) & ANGLE_MASK
        stored = reference[FIELD_AT + cell * CELL_BYTES + PHASES]
        for sample in range(2 if clarity else 0):
            step = (sample * SAMPLE_PX - SAMPLE_PX // 2) << QUARTER_BITS
            at_x = (((x + (((cosine - sine) * step) >> SINE_BITS)) * rescale) >> RESCALE_BITS) - SAMPLE_ORIGIN
            at_y = (((y + (((sine + cosine) * step) >> SINE_BITS)) * rescale) >> RESCALE_BITS) - SAMPLE_ORIGIN
            nearest = (at_y >> QUARTER_SAMPLE_BITS) * SAMPLES_SIDE + (at_x >> QUARTER_SAMPLE_BITS)
            phase = phases[SAMPLES_AT + nearest]
            # A phase counts along its normal, so it changes sign where the two normals oppose.
            sector = ((phase & SECTOR_MASK) << SECTOR_BITS) + (1 << (SECTOR_BITS - 1))
            if (normal - sector + QUARTER_TURN) & HALF_TURN:
                phase = 0 - phase
            # Carry it from the nearest sample on to the place itself.
            across = ((at_x & (2 * HALF_SAMPLE - 1)) - HALF_SAMPLE) * (sines[COSINE + normal] - BIAS)
            across += ((at_y & (2 * HALF_SAMPLE - 1)) - HALF_SAMPLE) * (sines[normal] - BIAS)
            phase += (across * probe[other + WAVE]) >> (SINE_BITS + WAVE_BITS)
            own = (stored >> (sample * PHASE_BITS)) << PHASE_BITS
            laid[cell * LAID + DIFFERENCES + sample] = (phase - own) & ANGLE_MASK
    return 0


@micropython.viper
def _link(reference: ptr8, laid: ptr16, sines: ptr16, top: int, left: int, side: int) -> int:
    """Compare each cell of the square with those left and above. Returns the agreement beyond chance."""
    beyond_chance = 0
    for row in range(top, top + side):
        for column in range(left, left + side):
            cell = row * FIELD_SIDE + column
            at = cell * LAID
            laid[at + AGREEMENT] = BIAS
            laid[at + LINKS] = 0
            for upwards in range(2 if laid[at + WEIGHT] else 0):
                neighbour = cell - (FIELD_SIDE if upwards else 1)
                other = neighbour * LAID
                if (row > top if upwards else column > left) and laid[other + WEIGHT]:
                    weight = laid[(other if laid[other + WEIGHT] < laid[at + WEIGHT] else at) + WEIGHT]
                    turn = reference[FIELD_AT + cell * CELL_BYTES + FLOW] >> CLARITY_BITS
                    turn -= reference[FIELD_AT + neighbour * CELL_BYTES + FLOW] >> CLARITY_BITS
                    # A jump of more than a right angle means that the normal has flipped.
                    sign = -1 if turn * turn > FLOW_STEPS * FLOW_STEPS // 4 else 1
                    first = (laid[at + DIFFERENCES] - sign * laid[other + DIFFERENCES]) & ANGLE_MASK
                    second = (laid[at + DIFFERENCES + 1] - sign * laid[other + DIFFERENCES + 1]) & ANGLE_MASK
                    cosines = sines[COSINE + first] + sines[COSINE + second] - 2 * BIAS
                    agreement = weight * (cosines >> (SINE_BITS - COSINE_BITS))
                    laid[at + AGREEMENT] = laid[at + AGREEMENT] + agreement
                    laid[other + AGREEMENT] = laid[other + AGREEMENT] + agreement
                    laid[at + LINKS] = laid[at + LINKS] + 2 * weight
                    laid[other + LINKS] = laid[other + LINKS] + 2 * weight
                    beyond_chance += agreement - 2 * CHANCE_AGREEMENT * weight
    return beyond_chance


@micropython.viper
def rank_seeds(
    reference: ptr8,
    probe: ptr8,
    phases: ptr8,
    points: ptr16,
    pairing: ptr16,
    laid: ptr16,
    sines: ptr16,
    candidates: ptr8,
    at: int,
    end: int,
) -> int:
    """Give these candidates the merit of the ridges round them."""
    while at < end:
        take_pose(points, pairing, sines, candidates, at)
        top = (pairing[REFERENCE_MIDDLE + Y] - SEED_CORNER_PX) >> CELL_BITS
        left = (pairing[REFERENCE_MIDDLE + X] - SEED_CORNER_PX) >> CELL_BITS
        top = 0 if top < 0 else top if top < LAST_CORNER else LAST_CORNER
        left = 0 if left < 0 else left if left < LAST_CORNER else LAST_CORNER
        _lay(reference, probe, phases, points, pairing, laid, sines, top, left, SEED_SIDE_CELLS)
        agreement = int(_link(reference, laid, sines, top, left, SEED_SIDE_CELLS))
        merit = MAX_MERIT // 4 + agreement * MERIT_PER_LINK // (FULL_WEIGHT << COSINE_BITS)
        candidates[at + MERIT] = 1 if merit < 1 else merit if merit < MAX_MERIT else MAX_MERIT
        at += CANDIDATE_BYTES
    return 0


@micropython.viper
def weigh_ridges(
    reference: ptr8,
    probe: ptr8,
    phases: ptr8,
    points: ptr16,
    pairing: ptr16,
    laid: ptr16,
    sines: ptr16,
    terms: ptr32,
) -> int:
    """Fill in the terms that the phases give, over the whole overlap of a pairing."""
    _find_bends(points, pairing, laid)
    _lay(reference, probe, phases, points, pairing, laid, sines, 0, 0, FIELD_SIDE)
    _link(reference, laid, sines, 0, 0, FIELD_SIDE)

    area = at = 0
    while at < BENDS:
        surplus = (laid[at + AGREEMENT] - BIAS) // (laid[at + LINKS] + FULL_WEIGHT) - GOOD_AGREEMENT
        if surplus > 0:
            area += surplus
        at += LAID
    terms[AGREEING_AREA] = area << (TERM_BITS - COSINE_BITS)

    at_pairs = 0
    for pair in range(PAIRED, PAIRED + pairing[PAIR_COUNT]):
        agreement = 0
        links = 2 * FULL_WEIGHT
        for near in range(4):  # the four cells nearest to it
            x = points[pairing[pair] + X] + (near & 1) * CELL_PX - CELL_MIDDLE_PX
            y = points[pairing[pair] + Y] + (near >> 1) * CELL_PX - CELL_MIDDLE_PX
            if (x | y) >= 0 and x < SIDE_PX and y < SIDE_PX:
                at = ((y >> CELL_BITS) * FIELD_SIDE + (x >> CELL_BITS)) * LAID
                agreement += laid[at + AGREEMENT] - BIAS
                links += laid[at + LINKS]
        at_pairs += (agreement << (TERM_BITS - COSINE_BITS)) // links
    terms[RIDGES_AT_PAIRS] = at_pairs
    return 0


def agreements(laid: ptr16) -> list[float]:
    """For the host, after `weigh_ridges`: each cell's agreement from -1 to 1, and 0 outside the overlap."""
    return [
        (laid[at + AGREEMENT] - BIAS) / ((laid[at + LINKS] + FULL_WEIGHT) << COSINE_BITS)
        for at in range(0, BENDS, LAID)
    ]
