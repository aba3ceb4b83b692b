"""The geometry that the extraction stages share.

Pixels are reduced to nodes 4 px apart, and a band is one row of nodes. Each stage keeps only its last few
bands, in a ring.
"""

from device.formats.template import SIDE_PX
from sensor_drivers.viper import const

NODE_BITS = const(2)
NODE_PX = const(1 << NODE_BITS)
MAX_COLUMNS = const(SIDE_PX // NODE_PX)

SCALE_BITS = const(10)  # fraction bits of the enlargement to 500 dpi
SCALE_ONE = const(1 << SCALE_BITS)

# Two sums can share a word, so that one addition or multiplication serves both.
HALF_BITS = const(16)
LOW_HALF = const((1 << HALF_BITS) - 1)
BOTH_HALVES = const((1 << HALF_BITS) + 1)

# Pixel (x, y) lives at (y * STRIDE + x) & PIXEL_MASK. The margin between rows is level, so that a filter
# may overhang the image.
MARGIN_PX = const(16)
STRIDE = const(SIDE_PX + MARGIN_PX)
PIXEL_BYTES = const(16384)
PIXEL_MASK = const(PIXEL_BYTES - 1)
LEVEL = const(128)  # after levelling, ridges are above this and valleys below

# Node (column, band) lives at (band & NODE_RING_MASK) * NODE_ROW + NODE_MARGIN + column, in each plane.
NODE_RING_MASK = const(7)
NODE_MARGIN = const(3)
NODE_ROW = const(MAX_COLUMNS + 2 * NODE_MARGIN)
PLANE = const(NODE_ROW * (NODE_RING_MASK + 1))
AMPLITUDE = const(0)  # about 150 on clean ridges
MAX_AMPLITUDE = const(255)
NORMAL = const(PLANE)  # across the ridges, under half a turn
PHASE = const(2 * PLANE)  # 0 on a ridge, rising along the normal
SLIP_RIGHT = const(3 * PLANE)  # HALF_TURN + the phase gained on even ridges, towards the next node
SLIP_DOWN = const(PHASE)  # takes the place of a band's phase, of which it is the last use
NODE_BYTES = const(4 * PLANE)
