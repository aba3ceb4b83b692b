"""Minutiae are where a ridge begins: going once round one, the phase gains or loses a whole turn.

This needs no thinning, and the place stays the same when pressure turns an ending into a fork.
"""

from device.formats.template import ANGLE, IS_FORK, MAX_QUALITY, QUALITY, X, Y
from device.recognition.extraction.grid import (
    AMPLITUDE,
    NODE_BITS,
    NODE_MARGIN,
    NODE_PX,
    NODE_RING_MASK,
    NODE_ROW,
    NORMAL,
    PIXEL_MASK,
    SCALE_BITS,
    SCALE_ONE,
    SLIP_DOWN,
    SLIP_RIGHT,
    STRIDE,
)
from device.recognition.geometry import (
    ANGLE_MASK,
    BIAS,
    COSINE,
    HALF_TURN,
    QUARTER_TURN,
    SINE_BITS,
    SINE_HALF,
)
from device.recognition.parameters import (
    BREAK_PX,
    DOUBT_PX,
    FULL_SURROUND_AMPLITUDE,
    MAX_FOUND_MINUTIAE,
    MIN_SIDE_AMPLITUDE,
    MIN_SURROUND_AMPLITUDE,
    TYPE_REACH_PX,
)
from sensor_drivers.viper import const, micropython, ptr8, ptr16

SURROUND_NODES = const(3)  # bands below a square that judge it
RING_NODES = const(12)
PULL_SCALE = const(4096)

# A minutia that is found has the fields of a point that are stored, and then one more.
NEAREST_OPPOSITE = const(max(X, Y, ANGLE, QUALITY, IS_FORK) + 1)  # squared distance
FOUND = const(NEAREST_OPPOSITE + 1)


@micropython.viper
def _surround(nodes: ptr8, band: int, column: int, bands: int, columns: int) -> int:
    """The mean amplitude on a ring round a square of nodes, or 0 if one side has no ridges.

    The ring is pushed in at the image's edges, since the skin goes on beyond them.
    """
    at = AMPLITUDE + NODE_MARGIN + column
    far_above = ((band - 2 if band > 2 else 0) & NODE_RING_MASK) * NODE_ROW + at
    above = ((band - 1) & NODE_RING_MASK) * NODE_ROW + at
    top = (band & NODE_RING_MASK) * NODE_ROW + at
    bottom = ((band + 1) & NODE_RING_MASK) * NODE_ROW + at
    below = ((band + 2 if band + 2 < bands else band + 1) & NODE_RING_MASK) * NODE_ROW + at
    far_below = ((band + 3 if band + 3 < bands else bands - 1) & NODE_RING_MASK) * NODE_ROW + at
    left = 2 if column > 1 else 1
    right = 3 if column + 3 < columns else 2
    north = nodes[far_above] + nodes[far_above + 1]
    south = nodes[far_below] + nodes[far_below + 1]
    west = nodes[top - left] + nodes[bottom - left]
    east = nodes[top + right] + nodes[bottom + right]
    if (
        north < 2 * MIN_SIDE_AMPLITUDE
        or south < 2 * MIN_SIDE_AMPLITUDE
        or west < 2 * MIN_SIDE_AMPLITUDE
        or east < 2 * MIN_SIDE_AMPLITUDE
    ):
        return 0
    corners = nodes[above - 1] + nodes[above + 2] + nodes[below - 1] + nodes[below + 2]
    return (north + south + west + east + corners) // RING_NODES


@micropython.viper
def find_minutiae(
    nodes: ptr8, pixels: ptr8, found: ptr16, sines: ptr16, count: int, band: int, bands: int, columns: int
) -> int:
    """Add those in the squares between this band and the next to the `count` found. Returns the new count."""
    row = (band & NODE_RING_MASK) * NODE_ROW + NODE_MARGIN
    onward = ((band + 1) & NODE_RING_MASK) * NODE_ROW + NODE_MARGIN - row
    for node in range(row + 1, row + columns - 2):
        normal = nodes[NORMAL + node]
        right_turn = nodes[NORMAL + node + 1] - normal
        lower_turn = nodes[NORMAL + node + onward] - normal
        right = nodes[SLIP_DOWN + node + 1] - HALF_TURN
        lower = nodes[SLIP_RIGHT + node + onward] - HALF_TURN
        # Where a normal has flipped, its slip counts the other way.
        if right_turn > QUARTER_TURN or right_turn < -QUARTER_TURN:
            right = 0 - right
        if lower_turn > QUARTER_TURN or lower_turn < -QUARTER_TURN:
            lower = 0 - lower
        winding = nodes[SLIP_RIGHT + node] + right - lower - nodes[SLIP_DOWN + node]
        if winding > HALF_TURN or winding < -HALF_TURN:
            surround = int(_surround(nodes, band, node - row, bands, columns))
            if surround > MIN_SURROUND_AMPLITUDE:
                if count < MAX_FOUND_MINUTIAE:
                    point = count * FOUND
                    found[point + X] = ((node - row) << NODE_BITS) + NODE_PX // 2
                    found[point + Y] = (band << NODE_BITS) + NODE_PX // 2
                    found[point + ANGLE] = (
                        normal + (-QUARTER_TURN if winding > 0 else QUARTER_TURN)
                    ) & ANGLE_MASK
                    quality = (
                        (surround - MIN_SURROUND_AMPLITUDE)
                        * MAX_QUALITY
                        // (FULL_SURROUND_AMPLITUDE - MIN_SURROUND_AMPLITUDE)
                    )
                    found[point + QUALITY] = quality if quality < MAX_QUALITY else MAX_QUALITY
                    _refine(nodes, pixels, found, sines, point, node, onward)
                count += 1
    return count


@micropython.viper
def _refine(nodes: ptr8, pixels: ptr8, found: ptr16, sines: ptr16, point: int, node: int, onward: int) -> int:
    """Place a minutia within its square, average its direction over the corners, and tell its type."""
    total = 0
    right = 0
    down = 0
    turn = 0
    for corner in range(4):
        at = node + (corner & 1) + (corner >> 1) * onward
        pull = PULL_SCALE // (nodes[AMPLITUDE + at] + 1)  # the amplitude falls to nothing at a minutia
        total += pull
        right += pull * (corner & 1)
        down += pull * (corner >> 1)
        turn += ((nodes[NORMAL + at] - nodes[NORMAL + node] + QUARTER_TURN) & (HALF_TURN - 1)) - QUARTER_TURN
    x = found[point + X] + (right * NODE_PX + (total >> 1)) // total
    y = found[point + Y] + (down * NODE_PX + (total >> 1)) // total
    angle = (found[point + ANGLE] + ((turn + 2) >> 2)) & ANGLE_MASK  # the corners' mean, rounded
    found[point + X] = x - 1  # undoes the blur's shift
    found[point + Y] = y - 1
    found[point + ANGLE] = angle

    # A minutia points along the line that begins there. If that line is a valley, the ridge forks.
    ahead = (((sines[angle] - BIAS) * TYPE_REACH_PX + SINE_HALF) >> SINE_BITS) * STRIDE
    ahead += ((sines[COSINE + angle] - BIAS) * TYPE_REACH_PX + SINE_HALF) >> SINE_BITS
    at = y * STRIDE + x
    found[point + IS_FORK] = 1 if pixels[(at + ahead) & PIXEL_MASK] < pixels[(at - ahead) & PIXEL_MASK] else 0
    found[point + NEAREST_OPPOSITE] = DOUBT_PX * DOUBT_PX
    return 0


@micropython.viper
def discount_breaks(found: ptr16, count: int, scale: int) -> int:
    """Lower the quality of minutiae that face each other, and scale all places by `scale`."""
    point = 0
    while point < count * FOUND:
        other = point + FOUND
        # They were found band by band, so the search can stop at the first that is too far down.
        while other < count * FOUND and found[other + Y] < found[point + Y] + DOUBT_PX + NODE_PX:
            if (found[other + ANGLE] - found[point + ANGLE] + QUARTER_TURN) & HALF_TURN:  # opposed
                dx = found[other + X] - found[point + X]
                dy = found[other + Y] - found[point + Y]
                gap = dx * dx + dy * dy
                if gap < found[point + NEAREST_OPPOSITE]:
                    found[point + NEAREST_OPPOSITE] = gap
                if gap < found[other + NEAREST_OPPOSITE]:
                    found[other + NEAREST_OPPOSITE] = gap
            other += FOUND
        nearest = found[point + NEAREST_OPPOSITE]
        share = ((nearest + DOUBT_PX * DOUBT_PX) >> 1) if nearest > BREAK_PX * BREAK_PX else 0
        found[point + QUALITY] = found[point + QUALITY] * share // (DOUBT_PX * DOUBT_PX)
        found[point + X] = (found[point + X] * scale + SCALE_ONE // 2) >> SCALE_BITS
        found[point + Y] = (found[point + Y] * scale + SCALE_ONE // 2) >> SCALE_BITS
        point += FOUND
    return 0
