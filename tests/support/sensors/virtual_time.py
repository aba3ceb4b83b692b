"""The drivers' ticks on a clock that moves only when someone sleeps."""

from contextlib import contextmanager
from unittest import mock

from host.lab.simulation.sensors.virtual import VirtualClock
from sensor_drivers import ticks


@contextmanager
def virtual_time(start=0.0):
    with mock.patch.object(ticks, "time", VirtualClock(start)) as clock:
        yield clock
