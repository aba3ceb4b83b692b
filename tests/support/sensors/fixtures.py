"""Fixtures for tests that drive a simulated module on virtual time."""

import pytest

from host.prints import engine
from sensor_drivers.ticks import PERIOD_MS
from tests.support.sensors.rig import SensorRig
from tests.support.sensors.virtual_time import virtual_time


@pytest.fixture(scope="session", autouse=True)
def quick_extraction():
    engine.accelerate()


@pytest.fixture
def clock():
    """Virtual time, on which the ticks wrap around a second into every test."""
    with virtual_time(start=PERIOD_MS / 1000 - 1) as clock:
        yield clock


@pytest.fixture
def rig_of(clock):
    return lambda model: SensorRig(model, clock)
