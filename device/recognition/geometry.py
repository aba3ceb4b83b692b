"""Integer trigonometry. An angle is a byte: 256 to a turn, from +x towards +y, with y pointing down."""

from array import array
from collections.abc import Iterable

from sensor_drivers.viper import const, micropython, ptr16

TURN = const(256)
HALF_TURN = const(128)
QUARTER_TURN = const(64)
ANGLE_MASK = const(255)
ANGLES_PER_RADIAN = const(41)

# Viper loads are unsigned, so a signed value is stored with this added.
BIAS = const(32768)
SINE_BITS = const(10)
SINE_HALF = const(1 << (SINE_BITS - 1))
COSINE = const(QUARTER_TURN)  # offset of the cosines in SINES


def from_degrees(degrees: float) -> int:
    return round(degrees * TURN / 360)


def biased(values: Iterable[int]) -> ptr16:
    return array("H", [BIAS + value for value in values])


def _sine(angle: int) -> int:
    # Bhaskara's approximation, in integers so that every computer builds the same table.
    arch = angle % HALF_TURN * (HALF_TURN - angle % HALF_TURN)
    value = ((16 * arch) << SINE_BITS) // (5 * HALF_TURN * HALF_TURN - 4 * arch)
    return -value if angle & HALF_TURN else value


SINES = const(biased(_sine(angle) for angle in range(TURN + COSINE)))


@micropython.viper
def to_polar(vectors: ptr16, count: int) -> int:
    """Replace biased (x, y) pairs by (angle, length). A whole list at once, because calls are dear."""
    at = 0
    while at < count + count:
        x = vectors[at] - BIAS
        y = vectors[at + 1] - BIAS
        wide = x if x > 0 else 0 - x
        tall = y if y > 0 else 0 - y
        longer = wide if wide > tall else tall
        angle = 0
        if longer:
            # Polynomials in the slope, in 256ths, for atan(slope) and sqrt(1 + slope^2).
            slope = ((wide + tall - longer) << 8) // longer
            angle = (slope * (11034 - 11 * slope) + 32768) >> 16
            longer += (longer * ((slope * slope * (133 - ((slope * 27) >> 8))) >> 12) + 2048) >> 12
        if tall > wide:
            angle = QUARTER_TURN - angle
        if x < 0:
            angle = HALF_TURN - angle
        if y < 0:
            angle = 0 - angle
        vectors[at] = angle & ANGLE_MASK
        vectors[at + 1] = longer
        at += 2
    return 0
