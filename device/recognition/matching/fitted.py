"""Written by `python -m host.lab.evaluation.refit`. See docs/accuracy.md."""

from device.recognition.matching.terms import weights
from sensor_drivers.viper import const

# fmt: off
IMAGE_WEIGHTS = const(weights(
    paired_share=308, pair_quality=419, pair_misfit=-132, unpaired=-402, tilt=-537, overlap=81,
    flow_error=-1483, period_error=-3289
))
IMAGE_PRINT_KNOTS = const((-1990, -1464, -938, -485, 22, 603))
IMAGE_FINGER_KNOTS = const((-2104, -1533, -961, -360, 303, 966))
MINUTIAE_WEIGHTS = const(weights(
    paired_share=783, pair_misfit=-319, tilt=-655, overlap=-6, pairs=95
))
MINUTIAE_PRINT_KNOTS = const((281, 1163, 2046, 2849, 3743, 4638))
MINUTIAE_FINGER_KNOTS = const((330, 969, 1608, 2370, 3139, 4014))
