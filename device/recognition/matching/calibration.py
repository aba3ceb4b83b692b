"""Scores that mean what they say: a stranger reaches s points with probability 10^(-s/10) at most."""

from math import ceil, log10

from device.formats.template import FROM_IMAGE, IMPRESSIONS_AT, ORIGIN_AT
from device.recognition.matching.fitted import (
    IMAGE_FINGER_KNOTS,
    IMAGE_PRINT_KNOTS,
    IMAGE_WEIGHTS,
    MINUTIAE_FINGER_KNOTS,
    MINUTIAE_PRINT_KNOTS,
    MINUTIAE_WEIGHTS,
    PHASE_FINGER_KNOTS,
    PHASE_PRINT_KNOTS,
    PHASE_WEIGHTS,
)
from sensor_drivers.viper import const, ptr8, ptr16

POINT_SCALE = const(100)  # scores are whole hundredths of a point
KNOT_STEP = const(10 * POINT_SCALE)  # knots are the raw scores worth 0, 10, 20... points
NO_PAIRING = const(-(1 << 20))  # the raw score when nothing could be paired
DEFAULT_ONE_IN = const(10_000)

# Put together as the module loads, since a constant would hold each table of weights twice.
MODELS = [
    ((weights, print_knots), (weights, finger_knots))
    for weights, print_knots, finger_knots in (
        (IMAGE_WEIGHTS, IMAGE_PRINT_KNOTS, IMAGE_FINGER_KNOTS),
        (MINUTIAE_WEIGHTS, MINUTIAE_PRINT_KNOTS, MINUTIAE_FINGER_KNOTS),
        (PHASE_WEIGHTS, PHASE_PRINT_KNOTS, PHASE_FINGER_KNOTS),
    )
]


def model_for(reference: ptr8, probe: ptr8, with_phase: bool = False) -> tuple[ptr16, tuple[int, ...]]:
    """The weights and knots for this kind of comparison."""
    without_image = reference[ORIGIN_AT] != FROM_IMAGE or probe[ORIGIN_AT] != FROM_IMAGE
    enrolled = reference[IMPRESSIONS_AT] > 1 or probe[IMPRESSIONS_AT] > 1
    return MODELS[2 if with_phase else without_image][enrolled]


def to_score(raw: int, knots: tuple[int, ...]) -> int:
    """Interpolate between the knots, and carry the last slope on beyond them."""
    step = 0
    while step < len(knots) - 2 and raw > knots[step + 1]:
        step += 1
    return max(0, step * KNOT_STEP + (raw - knots[step]) * KNOT_STEP // (knots[step + 1] - knots[step]))


def threshold(fingers: int, one_in: int = DEFAULT_ONE_IN) -> int:
    """The score that lets in one stranger's touch in `one_in`, at a door with this many fingers."""
    # Less a thousandth of a point, so that a board's single precision cannot round 40.00 up.
    return ceil(KNOT_STEP * (log10(one_in) + log10(max(fingers, 1))) - 0.1)
