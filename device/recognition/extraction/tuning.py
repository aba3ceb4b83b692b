"""The ridge period: measured at each node, and followed down the image by the filters."""

from device.formats.template import WAVE_SCALE
from device.recognition.extraction.grid import AMPLITUDE, MAX_COLUMNS, NORMAL, SLIP_DOWN, SLIP_RIGHT
from device.recognition.geometry import BIAS, COSINE, HALF_TURN, SINE_BITS
from device.recognition.parameters import (
    DOUBTFUL_PRINT_WEIGHT,
    DOUBTFUL_STRIP_WEIGHT,
    MAX_PERIOD_PX,
    MIN_PERIOD_PX,
    TUNING_MEMORY,
    USUAL_PERIOD_PX,
)
from sensor_drivers.viper import const, micropython, ptr8, ptr16, ptr32

# A wave is the phase gained from one node to the next, straight across the ridges.
TUNING_BITS = const(4)  # fraction bits of the wave that each column's filter is tuned to
USUAL_TUNING = const(int(WAVE_SCALE / USUAL_PERIOD_PX) << TUNING_BITS)
MIN_TUNING = const((WAVE_SCALE // MAX_PERIOD_PX) << TUNING_BITS)
MAX_TUNING = const(int(WAVE_SCALE / MIN_PERIOD_PX) << TUNING_BITS)

# Each two columns are a strip, which keeps two sums over the bands so far. An empty strip follows the last.
WEIGHT = const(0)  # a node's is its amplitude squared
WEIGHTED_TUNING = const(1)
STRIP = const(2)
STRIPS_WORDS = const(MAX_COLUMNS + STRIP)
SQUARE_BITS = const(9)  # dropped from a weight, to keep the sums within 31 bits
MEMORY_BITS = const(5)
KEPT_THIRD = const(round(TUNING_MEMORY / 3 * (1 << MEMORY_BITS)))


@micropython.viper
def measure_waves(
    nodes: ptr8, tuning: ptr16, strips: ptr32, waves: ptr16, sines: ptr16, row: int, columns: int
) -> int:
    """Each node's own wave, from its slips. It is added to its strip."""
    for column in range(columns):
        node = row + column
        normal = nodes[NORMAL + node]
        slip = (nodes[SLIP_RIGHT + node] - HALF_TURN) * (sines[COSINE + normal] - BIAS)
        slip += (nodes[SLIP_DOWN + node] - HALF_TURN) * (sines[normal] - BIAS)
        wave = tuning[column] + (slip >> (SINE_BITS - TUNING_BITS))
        wave = MIN_TUNING if wave < MIN_TUNING else wave if wave < MAX_TUNING else MAX_TUNING
        waves[column] = (wave + (1 << (TUNING_BITS - 1))) >> TUNING_BITS
        weight = (nodes[AMPLITUDE + node] * nodes[AMPLITUDE + node]) >> SQUARE_BITS
        strip = column - (column & 1)
        strips[strip + WEIGHT] = strips[strip + WEIGHT] + weight
        strips[strip + WEIGHTED_TUNING] = strips[strip + WEIGHTED_TUNING] + weight * wave
    return 0


@micropython.viper
def retune(tuning: ptr16, strips: ptr32, columns: int) -> int:
    """Tune each strip to the mean wave lately seen round it, or where it has seen little, to the print's."""
    weight = DOUBTFUL_PRINT_WEIGHT
    total = DOUBTFUL_PRINT_WEIGHT * USUAL_TUNING
    for strip in range(0, columns, STRIP):
        weight += strips[strip + WEIGHT]
        total += strips[strip + WEIGHTED_TUNING]
    doubt = DOUBTFUL_STRIP_WEIGHT * (total // weight)
    weight = total = 0  # from here on, of the strip to the left
    for strip in range(0, columns, STRIP):
        weight = (weight + strips[strip + WEIGHT] + strips[strip + STRIP + WEIGHT]) * KEPT_THIRD
        total = (
            total + strips[strip + WEIGHTED_TUNING] + strips[strip + STRIP + WEIGHTED_TUNING]
        ) * KEPT_THIRD
        mean = (total + (doubt << MEMORY_BITS)) // (weight + (DOUBTFUL_STRIP_WEIGHT << MEMORY_BITS))
        tuning[strip] = tuning[strip + 1] = mean
        kept = weight >> MEMORY_BITS
        weight = strips[strip + WEIGHT]
        total = strips[strip + WEIGHTED_TUNING]
        # The sum is made anew from the mean, or rounding the weight down would push the mean up.
        strips[strip + WEIGHT] = kept
        strips[strip + WEIGHTED_TUNING] = kept * mean
    return 0
