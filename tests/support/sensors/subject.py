"""A driver under test, with plain values in and out. This file runs on CPython and on MicroPython."""

from array import array
from binascii import hexlify

from sensor_drivers.discovery import discover
from sensor_drivers.sensor import MAX_MINUTIAE, POINT_FIELDS
from sensor_drivers.ticks import ticks_diff, ticks_ms

DECLARED = ("family", "model", "rates", "width", "height", "bits", "dpi", "has_light", "has_minutiae")


class DriverSubject:
    def __init__(self, port):
        self.port = port
        self.idled_at = ticks_ms()
        self.longest_ms = 0

    def idle(self):
        self.longest_ms = max(self.longest_ms, ticks_diff(ticks_ms(), self.idled_at))
        self.idled_at = ticks_ms()

    def discover(self):
        self.sensor = discover(self.port, self.idle)

    def declared(self):
        found = {name: getattr(self.sensor, name) for name in DECLARED}
        found.update(baud=self.sensor.line.baud, needs_restart=self.sensor.needs_restart)
        return found

    def call(self, method, *arguments):
        return getattr(self.sensor, method)(*arguments)

    def begin_image(self, *shape):
        self.shape, self.raster = list(shape), bytearray()

    def feed(self, data, count):
        self.raster.extend(data[:count])

    def read_image(self):
        """The image's shape, its bytes in hex, and the longest wait for `idle`."""
        self.idled_at, self.longest_ms = ticks_ms(), 0
        self.sensor.read_image(self)
        return self.shape, hexlify(self.raster).decode(), self.longest_ms

    def read_minutiae(self):
        points = array("H", [0] * (MAX_MINUTIAE * POINT_FIELDS))
        count = self.sensor.read_minutiae(points)
        return [list(points[index * POINT_FIELDS : (index + 1) * POINT_FIELDS]) for index in range(count)]
