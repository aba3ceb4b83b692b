"""Which way the ridges run: squared gradients, averaged under a triangle 44 px wide."""

from device.recognition.extraction.grid import (
    BOTH_HALVES,
    HALF_BITS,
    LOW_HALF,
    MAX_COLUMNS,
    NODE_BITS,
    NODE_MARGIN,
    NODE_RING_MASK,
    NODE_ROW,
    NORMAL,
    PIXEL_MASK,
    STRIDE,
)
from device.recognition.geometry import BIAS, to_polar
from device.recognition.parameters import REACH_NODES
from sensor_drivers.viper import const, micropython, ptr8, ptr16, ptr32

WINDOW_NODES = const(2 * REACH_NODES + 1)
WINDOW_WEIGHT = const((REACH_NODES + 1) * (REACH_NODES + 1))

# A squared gradient's two parts share a word, so that one multiplication weighs both.
PART_BIAS = const(400)
NO_GRADIENT = const(PART_BIAS * BOTH_HALVES)
GRADIENT_BITS = const(9)  # scales four squared gradients to within PART_BIAS
SHRINK_BITS = const(5)  # keeps the parts apart between the two passes
SHRUNK_MASK = const(((1 << 10) - 1) * BOTH_HALVES)  # drops what the high part shifts into the low
SMOOTHED_BIAS = const(((PART_BIAS * WINDOW_WEIGHT) >> SHRINK_BITS) * WINDOW_WEIGHT)
REBIAS = const(BIAS - SMOOTHED_BIAS + WINDOW_WEIGHT)  # the last makes up for the shifts' rounding down

GRADIENT_RING = const(WINDOW_NODES * MAX_COLUMNS)
COLUMN_SUMS = const(GRADIENT_RING + REACH_NODES)
GRADIENT_WORDS = const(COLUMN_SUMS + MAX_COLUMNS + REACH_NODES)


@micropython.viper
def square_gradients(pixels: ptr8, gradients: ptr32, band: int, columns: int) -> int:
    """Squaring doubles a gradient's angle, so that the two sides of a ridge add up."""
    slot = band % WINDOW_NODES * MAX_COLUMNS
    for column in range(columns):
        corner = (band * STRIDE + column) << NODE_BITS
        real = 0
        imaginary = 0
        sample = 0
        while sample < 4:  # every second pixel is enough after the blur
            # The sample's two bits choose its row and column.
            at = corner + (sample & 2) * STRIDE + (sample & 1) * 2 + 1
            across = pixels[(at + 1) & PIXEL_MASK] - pixels[(at - 1) & PIXEL_MASK]
            down = pixels[(at + STRIDE) & PIXEL_MASK] - pixels[(at - STRIDE) & PIXEL_MASK]
            real += across * across - down * down
            imaginary += across * down
            sample += 1
        real = (real >> GRADIENT_BITS) + PART_BIAS
        imaginary = (imaginary >> (GRADIENT_BITS - 1)) + PART_BIAS  # a square has twice the product
        if imaginary < 0:
            imaginary = 0
        elif imaginary > 2 * PART_BIAS:
            imaginary = 2 * PART_BIAS
        gradients[slot + column] = (imaginary << HALF_BITS) | real
    return 0


@micropython.viper
def orient_band(gradients: ptr32, nodes: ptr8, vectors: ptr16, band: int, columns: int) -> int:
    """Average down the columns and then along the band, and store each node's normal."""
    for column in range(-REACH_NODES, columns + REACH_NODES):
        total = NO_GRADIENT * WINDOW_WEIGHT
        if column >= 0 and column < columns:
            up = down = band % WINDOW_NODES * MAX_COLUMNS + column
            total = box = gradients[up]
            step = 0
            while step < REACH_NODES:  # a triangle is a sum of ever wider boxes
                up += GRADIENT_RING - MAX_COLUMNS if up < MAX_COLUMNS else -MAX_COLUMNS
                down += MAX_COLUMNS
                if down >= GRADIENT_RING:
                    down -= GRADIENT_RING
                box += gradients[up] + gradients[down]
                total += box
                step += 1
        gradients[COLUMN_SUMS + column] = (total >> SHRINK_BITS) & SHRUNK_MASK

    for column in range(columns):
        at = COLUMN_SUMS + column
        total = box = gradients[at]
        step = 1
        while step <= REACH_NODES:
            box += gradients[at - step] + gradients[at + step]
            total += box
            step += 1
        vectors[2 * column] = (total & LOW_HALF) + REBIAS
        vectors[2 * column + 1] = (total >> HALF_BITS) + REBIAS

    to_polar(vectors, columns)
    at = NORMAL + (band & NODE_RING_MASK) * NODE_ROW + NODE_MARGIN
    for column in range(columns):
        nodes[at + column] = vectors[2 * column] >> 1  # undoes the doubling of the angle
    return 0
