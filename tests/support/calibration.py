"""A score promises how rarely a stranger reaches it."""

import numpy as np


def assert_calibrated(strangers, points=(10, 20, 30, 40), excess=None):
    """No more reach each score than it allows, plus `excess`: by default, three standard deviations."""
    for score in points:
        allowed = len(strangers) * 10 ** (-score / 10)
        slack = 3 * np.sqrt(allowed) if excess is None else excess
        assert np.sum(strangers >= score) <= allowed + slack, score
