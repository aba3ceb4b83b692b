"""A simulated module on virtual time, and what the tests do to it."""

from functools import cache

import numpy as np

from host.lab.simulation.fingers import impression
from host.lab.simulation.sensors.simulated_sensor import SimulatedSensor
from host.lab.simulation.sensors.virtual import VirtualPort
from host.sensors.scan import ImageSink
from sensor_drivers.discovery import discover

USABLE_MODELS = ["zfm20", "r307", "as608", "r503", "module-f", "id809", "gt521"]
ONE_OF_EACH_FAMILY = ["r307", "module-f", "gt521"]

finger = cache(impression)


class SensorRig:
    def __init__(self, model, clock):
        self.clock = clock
        self.sim = SimulatedSensor(model)
        self.port = VirtualPort(self.sim, clock)

    def discover(self, **options):
        return discover(self.port, lambda: None, **options)

    def scan(self, sensor, image):
        """The pixels that the driver delivers for a press of `image`."""
        self.sim.press(image)
        assert sensor.capture()
        sink = ImageSink()
        sensor.read_image(sink)
        return sink.pixels()


def as_sent(image, bits):
    return (image >> 4) * np.uint8(17) if bits == 4 else image
