"""Seeds from single minutiae. The two stages need several in common, which a small print may lack."""

from device.formats.template import (
    ANGLE,
    CELL_BITS,
    CELL_BYTES,
    CELL_PX,
    CLARITY_BITS,
    FIELD_AT,
    FIELD_SIDE,
    FLOW,
    FLOW_STEP_BITS,
    PHASE_VERSION,
    POINT,
    SIDE_PX,
    VERSION_AT,
    WAVE,
    WAVES_AT,
    WAVES_SIDE,
    X,
    Y,
)
from device.recognition.geometry import ANGLE_MASK, BIAS, COSINE, HALF_TURN, QUARTER_TURN, SINE_BITS
from device.recognition.matching.candidates import (
    CANDIDATE_BYTES,
    MAX_MERIT,
    MERIT,
    REFERENCE,
    REFERENCE_CENTRE,
    SAME_SIZE,
    SEED_ROTATION,
    SEED_SIZE,
    TEST_CENTRE,
)
from device.recognition.matching.sizes import likely_size
from device.recognition.parameters import (
    DOUBTFUL_FLOW_MISFIT,
    LONE_TURN_ANGLE,
    MAX_CANDIDATES,
    MAX_FLOW_MISFIT,
    MAX_LONE_SEEDS,
    MAX_SEED_FLOW_ANGLE,
    SEED_REACH_CELLS,
)
from sensor_drivers.viper import const, micropython, ptr8, ptr16

MIN_SEED_CELLS = const(2)
LONE_SEEDS_AT = const(MAX_CANDIDATES * CANDIDATE_BYTES)
CANDIDATES_BYTES = const(LONE_SEEDS_AT + MAX_LONE_SEEDS * CANDIDATE_BYTES)


@micropython.viper
def _fit_to_ridges(
    reference: ptr8, probe: ptr8, points: ptr16, candidates: ptr8, sines: ptr16, at: int, rotation: int
) -> int:
    """Give a seed the rotation and size that nine cells round it suggest. Returns whether they agree."""
    point = REFERENCE + candidates[at + REFERENCE_CENTRE] * POINT
    mate = candidates[at + TEST_CENTRE] * POINT
    cosine = sines[COSINE + rotation] - BIAS
    sine = sines[rotation] - BIAS
    cells = turns = squares = waves = probe_waves = 0
    own_x = points[point + X]
    own_y = points[point + Y]
    row = (own_y >> CELL_BITS) - SEED_REACH_CELLS
    column = left = (own_x >> CELL_BITS) - SEED_REACH_CELLS
    while row <= (own_y >> CELL_BITS) + SEED_REACH_CELLS:
        cell = FIELD_AT + CELL_BYTES * (row * FIELD_SIDE + column)
        # One test of row | column finds whether either is negative.
        if (row | column) >= 0 and row < FIELD_SIDE and column < FIELD_SIDE and reference[cell + FLOW]:
            dx = (column << CELL_BITS) + CELL_PX // 2 - own_x
            dy = (row << CELL_BITS) + CELL_PX // 2 - own_y
            x = points[mate + X] + ((cosine * dx - sine * dy) >> SINE_BITS)
            y = points[mate + Y] + ((sine * dx + cosine * dy) >> SINE_BITS)
            other = FIELD_AT + CELL_BYTES * ((y >> CELL_BITS) * FIELD_SIDE + (x >> CELL_BITS))
            if (x | y) >= 0 and x < SIDE_PX and y < SIDE_PX and probe[other + FLOW]:
                turn = (probe[other + FLOW] >> CLARITY_BITS) - (reference[cell + FLOW] >> CLARITY_BITS)
                turn = (((turn << FLOW_STEP_BITS) - rotation + QUARTER_TURN) & (HALF_TURN - 1)) - QUARTER_TURN
                if turn * turn > MAX_SEED_FLOW_ANGLE * MAX_SEED_FLOW_ANGLE:
                    turn = MAX_SEED_FLOW_ANGLE if turn > 0 else -MAX_SEED_FLOW_ANGLE
                cells += 1
                turns += turn
                squares += turn * turn
                shared = WAVES_AT + (row >> 1) * WAVES_SIDE + (column >> 1)
                waves += reference[shared if reference[VERSION_AT] == PHASE_VERSION else cell + WAVE]
                probe_waves += probe[other + WAVE]
        column += SEED_REACH_CELLS
        if column > left + 2 * SEED_REACH_CELLS:
            column = left
            row += SEED_REACH_CELLS
    if cells < MIN_SEED_CELLS:
        return 0

    # The minutiae's own directions count as one more cell, with no turn.
    cells += 1
    misfit = (squares - turns * turns // cells + DOUBTFUL_FLOW_MISFIT) // cells
    if misfit > MAX_FLOW_MISFIT:
        return 0
    size = int(likely_size(waves, probe_waves))
    candidates[at + SEED_ROTATION] = (rotation + (turns + (cells >> 1)) // cells) & ANGLE_MASK
    candidates[at + SEED_SIZE] = size
    candidates[at + MERIT] = MAX_MERIT - misfit - (size - SAME_SIZE if size > SAME_SIZE else SAME_SIZE - size)
    return 1


@micropython.viper
def propose_seeds(
    reference: ptr8,
    probe: ptr8,
    points: ptr16,
    candidates: ptr8,
    sines: ptr16,
    probe_end: int,
    end: int,
    tries: int,
) -> int:
    """Add candidates after those of the two stages, the probe's best minutiae first. Returns their end."""
    at = LONE_SEEDS_AT
    mate = 0
    while mate < probe_end and tries > 0:
        point = REFERENCE
        while point < end and at < CANDIDATES_BYTES:
            rotation = (points[mate + ANGLE] - points[point + ANGLE]) & ANGLE_MASK
            if ((rotation + LONE_TURN_ANGLE) & ANGLE_MASK) <= 2 * LONE_TURN_ANGLE:
                candidates[at + REFERENCE_CENTRE] = (point - REFERENCE) // POINT
                candidates[at + TEST_CENTRE] = mate // POINT
                if _fit_to_ridges(reference, probe, points, candidates, sines, at, rotation):
                    at += CANDIDATE_BYTES
                tries -= 1
            point += POINT
        mate += POINT
    return at
