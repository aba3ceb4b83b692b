"""What the arguments for prints and sensors may be. It loads no numpy, so a command's help stays quick."""

from host.prints.resolution import MAX_DPI, MIN_DPI
from sensor_drivers.discovery import BAUD_STEP, FAMILIES
from sensor_drivers.sensor import FASTEST_BAUD

DPI_RANGE = MIN_DPI, MAX_DPI
SLOWEST_BAUD, USUAL_MAX_BAUD = BAUD_STEP, FASTEST_BAUD
FAMILY_NAMES = [name for name, *_ in FAMILIES]
