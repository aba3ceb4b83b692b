"""A scan's ridge phase, every 8 px. It goes with the scan's record, and is never stored."""

from device.formats.template import SIDE_PX
from sensor_drivers.viper import const

# The samples keep the image's own resolution. It comes first, in units of 4 dpi, or 0 if there are none.
RESOLUTION_AT = const(0)
RESOLUTION_BITS = const(2)

SAMPLE_BITS = const(3)
SAMPLE_PX = const(1 << SAMPLE_BITS)
FIRST_SAMPLE_PX = const(5)  # both ways from the corner
SAMPLES_SIDE = const(SIDE_PX // SAMPLE_PX)
SAMPLES_AT = const(SAMPLES_SIDE + 2)  # so that a place just off the top or the left is still within the array
PHASES_BYTES = const(SAMPLES_AT + SAMPLES_SIDE * SAMPLES_SIDE)

# A sample is a phase, with the quarter of half a turn in which its normal lies in place of its lowest bits.
SECTOR_MASK = const(3)
SECTOR_BITS = const(5)  # from a sector to an angle
