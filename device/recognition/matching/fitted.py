"""Written by `python -m host.lab.evaluation.refit`. See docs/accuracy.md."""

from device.recognition.matching.terms import weights
from sensor_drivers.viper import const

# fmt: off
PHASE_WEIGHTS = const(weights(
    paired_share=462, pair_misfit=-57, unpaired=-261, tilt=-527, overlap=46, flow_error=-1521,
    period_error=-1383, resize=-763, ridges_at_pairs=374, agreeing_area=214
))
PHASE_PRINT_KNOTS = const((-1330, -871, -411, 63, 570, 1078))
PHASE_FINGER_KNOTS = const((-1419, -951, -482, 11, 561, 1110))
IMAGE_WEIGHTS = const(weights(
    paired_share=494, pair_quality=193, pair_misfit=-101, unpaired=-315, tilt=-548, overlap=91,
    flow_error=-1905, period_error=-2206, resize=-699
))
IMAGE_PRINT_KNOTS = const((-1873, -1401, -929, -505, -16, 523))
IMAGE_FINGER_KNOTS = const((-1925, -1450, -975, -454, 51, 588))
MINUTIAE_WEIGHTS = const(weights(
    paired_share=903, pair_misfit=-277, tilt=-720, overlap=-7, pairs=123, resize=-794
))
MINUTIAE_PRINT_KNOTS = const((352, 1019, 1685, 2263, 2927, 3608))
MINUTIAE_FINGER_KNOTS = const((331, 990, 1650, 2261, 2956, 3711))
