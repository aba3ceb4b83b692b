"""The ridge field: direction, period and clarity in cells of 16 px."""

from device.formats.template import (
    CELL_BITS,
    CELL_BYTES,
    CLARITY_BITS,
    FIELD_AT,
    FIELD_SIDE,
    FLOW,
    FLOW_STEP_BITS,
    FLOW_STEPS,
    MAX_CLARITY,
    WAVE,
)
from device.recognition.extraction.grid import AMPLITUDE, HALF_BITS, NODE_BITS, NORMAL, SCALE_ONE
from device.recognition.parameters import (
    AMPLITUDE_PER_CLARITY,
    FAINT_AMPLITUDE,
    SKIN_AMPLITUDE,
    SMOOTH_FLOW_STEPS,
)
from sensor_drivers.viper import const, micropython, ptr8, ptr16

NODES_PER_CELL_BITS = const(CELL_BITS - NODE_BITS)
NODE_IN_CELL_MASK = const((1 << NODES_PER_CELL_BITS) - 1)
CENTRE_NODE = const(2)

# Two planes of sums, each with an empty border so that every cell has eight neighbours. The cells' normals
# are a plane of bytes, laid out alike.
SUMS_ROW = const(FIELD_SIDE + 2)
SUMS_PLANE = const(SUMS_ROW * SUMS_ROW)
STRENGTH = const(0)  # of amplitudes
WEIGHTED_WAVE = const(SUMS_PLANE)
SUMS_HALFWORDS = const(2 * SUMS_PLANE)
CLEAR_STRENGTH = const((FAINT_AMPLITUDE + AMPLITUDE_PER_CLARITY) << (2 * NODES_PER_CELL_BITS))  # the least
WEIGHT_BITS = const(4)  # keeps the weighted sum within 16 bits


@micropython.viper
def add_to_field(
    nodes: ptr8, sums: ptr16, waves: ptr16, normals: ptr8, row: int, band: int, columns: int
) -> int:
    """Returns how many of the band's nodes show skin."""
    first = ((band >> NODES_PER_CELL_BITS) + 1) * SUMS_ROW + 1
    skin = 0
    for column in range(columns):
        cell = first + (column >> NODES_PER_CELL_BITS)
        amplitude = nodes[AMPLITUDE + row + column]
        if amplitude > SKIN_AMPLITUDE:
            skin += 1
        sums[STRENGTH + cell] = sums[STRENGTH + cell] + amplitude
        sums[WEIGHTED_WAVE + cell] = sums[WEIGHTED_WAVE + cell] + ((amplitude * waves[column]) >> WEIGHT_BITS)
        # The last write wins: the centre node's, or the nearest to it where the image ends early.
        if (band & NODE_IN_CELL_MASK) <= CENTRE_NODE and (column & NODE_IN_CELL_MASK) <= CENTRE_NODE:
            normals[cell] = nodes[NORMAL + row + column]
    return skin


@micropython.viper
def store_field(sums: ptr16, template: ptr8, normals: ptr8, scale: int) -> int:
    """Write the field, enlarged by `scale`. Counts its cells.

    The high half sums the clarity of those that flow on from both earlier neighbours, as speckle seldom does.
    """
    cells = 0
    at = FIELD_AT
    for y in range(FIELD_SIDE):
        for x in range(FIELD_SIDE):
            cell = ((y * SCALE_ONE + SCALE_ONE // 2) // scale + 1) * SUMS_ROW
            cell += (x * SCALE_ONE + SCALE_ONE // 2) // scale + 1
            amplitude = sums[STRENGTH + cell] >> (2 * NODES_PER_CELL_BITS)
            clarity = (amplitude - FAINT_AMPLITUDE) // AMPLITUDE_PER_CLARITY
            if clarity > MAX_CLARITY:
                clarity = MAX_CLARITY
            if clarity > 0:
                # One cell's period is noisy: its neighbours join in, with weights 1 2 1 each way.
                strength = 0
                wave = 0
                for dy in range(-1, 2):
                    middle = cell + dy * SUMS_ROW  # in the first plane, STRENGTH
                    weight = 1 if dy else 2
                    strength += weight * (sums[middle - 1] + 2 * sums[middle] + sums[middle + 1])
                    middle += WEIGHTED_WAVE
                    wave += weight * (sums[middle - 1] + 2 * sums[middle] + sums[middle + 1])
                template[at + FLOW] = ((normals[cell] >> FLOW_STEP_BITS) << CLARITY_BITS) | clarity
                template[at + WAVE] = (
                    ((wave << WEIGHT_BITS) + (strength >> 1)) // strength * SCALE_ONE // scale
                )
                cells += 1
                if x and y:
                    normal = (template[at + FLOW] >> CLARITY_BITS) + SMOOTH_FLOW_STEPS
                    left = template[at - CELL_BYTES + FLOW]
                    above = template[at - FIELD_SIDE * CELL_BYTES + FLOW]
                    if (
                        left
                        and above
                        and ((normal - (left >> CLARITY_BITS)) & (FLOW_STEPS - 1)) <= 2 * SMOOTH_FLOW_STEPS
                        and ((normal - (above >> CLARITY_BITS)) & (FLOW_STEPS - 1)) <= 2 * SMOOTH_FLOW_STEPS
                    ):
                        cells += clarity << HALF_BITS
            at += CELL_BYTES
    return cells
