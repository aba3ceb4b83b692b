"""Ridges as a wave: its phase and amplitude at each node."""

from device.formats.phases import SAMPLES_AT, SAMPLES_SIDE, SECTOR_BITS, SECTOR_MASK
from device.formats.template import WAVE_SCALE
from device.recognition.extraction.grid import (
    AMPLITUDE,
    MAX_AMPLITUDE,
    NODE_BITS,
    NODE_MARGIN,
    NODE_PX,
    NODE_RING_MASK,
    NODE_ROW,
    NORMAL,
    PHASE,
    PIXEL_MASK,
    SLIP_DOWN,
    SLIP_RIGHT,
    STRIDE,
)
from device.recognition.extraction.tuning import TUNING_BITS
from device.recognition.geometry import (
    ANGLE_MASK,
    BIAS,
    COSINE,
    HALF_TURN,
    QUARTER_TURN,
    SINE_BITS,
    SINE_HALF,
    to_polar,
)
from device.recognition.parameters import (
    EVEN_0,
    EVEN_2,
    EVEN_4,
    MIDDLE_TAP_PX,
    NEAR_TAP_PX,
    ODD_1,
    ODD_3,
)
from sensor_drivers.viper import const, micropython, ptr8, ptr16

ACROSS_TAPS = const(4)  # each side, a quarter of a period apart
STEP_BITS = const(8)  # fraction bits of that distance
QUARTER_PERIOD_SCALE = const((WAVE_SCALE // 4) << (STEP_BITS + TUNING_BITS))
RESPONSE_BITS = const(3)  # keeps a response within 16 bits
AMPLITUDE_BITS = const(5)  # and its length within 8


@micropython.viper
def filter_band(
    pixels: ptr8,
    nodes: ptr8,
    tuning: ptr16,
    vectors: ptr16,
    profile: ptr16,
    sines: ptr16,
    band: int,
    columns: int,
) -> int:
    """A Gabor filter turned to each node's ridges: 7 taps along them, at 9 places across."""
    row = (band & NODE_RING_MASK) * NODE_ROW + NODE_MARGIN
    for column in range(columns):
        normal = nodes[NORMAL + row + column]
        cosine = sines[COSINE + normal] - BIAS
        sine = sines[normal] - BIAS
        near = ((NEAR_TAP_PX * cosine + SINE_HALF) >> SINE_BITS) * STRIDE - (
            (NEAR_TAP_PX * sine + SINE_HALF) >> SINE_BITS
        )
        middle = ((MIDDLE_TAP_PX * cosine + SINE_HALF) >> SINE_BITS) * STRIDE - (
            (MIDDLE_TAP_PX * sine + SINE_HALF) >> SINE_BITS
        )
        far = near + middle
        quarter_period = QUARTER_PERIOD_SCALE // tuning[column]
        step_x = (cosine * quarter_period) >> STEP_BITS
        step_y = (sine * quarter_period) >> STEP_BITS
        centre = ((band * STRIDE + column) << NODE_BITS) + NODE_PX // 2 * (STRIDE + 1)
        tap = -ACROSS_TAPS
        while tap <= ACROSS_TAPS:
            at = centre + ((tap * step_y + SINE_HALF) >> SINE_BITS) * STRIDE
            at += (tap * step_x + SINE_HALF) >> SINE_BITS
            inner = (
                pixels[at & PIXEL_MASK] + pixels[(at + near) & PIXEL_MASK] + pixels[(at - near) & PIXEL_MASK]
            )
            inner += pixels[(at + middle) & PIXEL_MASK] + pixels[(at - middle) & PIXEL_MASK]
            outer = pixels[(at + far) & PIXEL_MASK] + pixels[(at - far) & PIXEL_MASK]
            profile[tap + ACROSS_TAPS] = inner + inner + outer
            tap += 1
        # The middle of the profile is at 4, and taps are named by their distance from it.
        even = EVEN_0 * profile[4] + EVEN_2 * (profile[2] + profile[6]) + EVEN_4 * (profile[0] + profile[8])
        odd = ODD_1 * (profile[3] - profile[5]) + ODD_3 * (profile[1] - profile[7])
        vectors[2 * column] = BIAS + (even >> RESPONSE_BITS)
        vectors[2 * column + 1] = BIAS + (odd >> RESPONSE_BITS)

    to_polar(vectors, columns)
    for column in range(columns):
        amplitude = vectors[2 * column + 1] >> AMPLITUDE_BITS
        nodes[PHASE + row + column] = vectors[2 * column]
        nodes[AMPLITUDE + row + column] = amplitude if amplitude < MAX_AMPLITUDE else MAX_AMPLITUDE
    return 0


@micropython.viper
def measure_slips(nodes: ptr8, tuning: ptr16, sines: ptr16, row: int, onward: int, columns: int) -> int:
    """How far the phase at the next node, `onward` in the ring, is from what even ridges would give."""
    slips = SLIP_RIGHT if onward == 1 else SLIP_DOWN
    axis = COSINE if onward == 1 else 0
    for column in range(columns):
        node = row + column
        normal = nodes[NORMAL + node]
        next_normal = nodes[NORMAL + node + onward]
        next_phase = nodes[PHASE + node + onward]
        if normal - next_normal > QUARTER_TURN or next_normal - normal > QUARTER_TURN:
            # The normal has flipped, and so the phase counts the other way.
            next_normal += HALF_TURN
            next_phase = 0 - next_phase
        slope = sines[axis + normal] + sines[axis + next_normal] - 2 * BIAS
        expected = (slope * tuning[column]) >> (SINE_BITS + TUNING_BITS + 1)  # the mean of two slopes
        nodes[slips + node] = (next_phase - nodes[PHASE + node] - expected + HALF_TURN) & ANGLE_MASK
    return 0


@micropython.viper
def keep_phases(nodes: ptr8, phases: ptr8, row: int, band: int, columns: int) -> int:
    """Of every second node in this band."""
    at = SAMPLES_AT + (band >> 1) * SAMPLES_SIDE
    for sample in range(columns >> 1):
        node = row + 2 * sample + 1
        phases[at + sample] = (nodes[PHASE + node] & (ANGLE_MASK - SECTOR_MASK)) | (
            nodes[NORMAL + node] >> SECTOR_BITS
        )
    return 0
