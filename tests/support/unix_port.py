"""MicroPython for this computer, which a test cannot count on."""

import pytest

from host.errors import Unavailable
from host.lab.simulation.micropython import interpreter


def micropython_or_skip():
    try:
        return interpreter()
    except Unavailable as error:
        pytest.skip(f"needs MicroPython: {error}")
