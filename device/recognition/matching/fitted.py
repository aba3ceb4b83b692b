"""Written by `python -m host.lab.evaluation.refit`. See docs/accuracy.md."""

from device.recognition.matching.terms import weights
from sensor_drivers.viper import const

# fmt: off
PHASE_WEIGHTS = const(weights(
    paired_share=468, pair_misfit=-64, unpaired=-241, tilt=-489, overlap=42, flow_error=-1502,
    period_error=-1621, resize=-682, ridges_at_pairs=354, agreeing_area=217
))
PHASE_PRINT_KNOTS = const((-1397, -943, -489, 15, 578, 1141))
PHASE_FINGER_KNOTS = const((-1476, -1009, -542, 17, 522, 1028))
IMAGE_WEIGHTS = const(weights(
    paired_share=514, pair_quality=162, pair_misfit=-107, unpaired=-296, tilt=-533, overlap=90,
    flow_error=-1786, period_error=-2377, resize=-624
))
IMAGE_PRINT_KNOTS = const((-1851, -1369, -888, -425, 108, 640))
IMAGE_FINGER_KNOTS = const((-1954, -1434, -915, -419, 121, 660))
MINUTIAE_WEIGHTS = const(weights(
    paired_share=928, pair_misfit=-269, tilt=-668, overlap=-5, pairs=118, resize=-885
))
MINUTIAE_PRINT_KNOTS = const((471, 1133, 1795, 2468, 3275, 4082))
MINUTIAE_FINGER_KNOTS = const((414, 1124, 1834, 2530, 3252, 3974))
