"""The image path on the emulated RP2040 at 921600 baud, with a sink as slow and uneven as extraction."""

import json
from zlib import crc32

from host.lab.simulation.sensors.simulated_sensor import SimulatedSensor
from tests.support.pico.parts import needs_pico
from tests.support.pico.pico import Pico
from tests.support.sensors.rig import finger

pytestmark = needs_pico

SCRIPT = """
    import binascii, gc, json, time
    from sensor_drivers.discovery import discover
    from sensor_drivers.uart import open_uart

    class Sink:
        def begin_image(self, width, height, bits, dpi):
            self.taken = self.busy_us = 0
            self.started = time.ticks_us()

        def feed(self, data, count):
            started = time.ticks_us()
            if not self.taken:
                self.first_heap = gc.mem_alloc()
            elif self.taken + count == 192 * 192:
                self.last_heap = gc.mem_alloc()
            bands = (self.taken + count) // BAND_BYTES - self.taken // BAND_BYTES
            self.taken += count
            while time.ticks_diff(time.ticks_us(), started) < bands * BAND_US:
                pass
            self.busy_us += time.ticks_diff(time.ticks_us(), started)

    class Checker:
        def begin_image(self, width, height, bits, dpi):
            self.crc = 0

        def feed(self, data, count):
            self.crc = binascii.crc32(data[:count], self.crc)

    BAND_BYTES, BAND_US = {band_rows} * 192, 25_000
    uart, sink, checker = open_uart(0, 0, 1), Sink(), Checker()
    sensor = discover(uart, lambda: None, "55aa")
    assert sensor.capture()
    try:
        sensor.read_image(sink)
        driver_us = time.ticks_diff(time.ticks_us(), sink.started) - sink.busy_us
        found = dict(driver_ms=driver_us / 1000, allocated=sink.last_heap - sink.first_heap)
    except Exception as error:
        found = dict(error=type(error).__name__)
    sensor.read_image(checker)
    uart.deinit()
    print(json.dumps([found, checker.crc]))
"""


def upload(band_rows):
    sim = SimulatedSensor("module-f")
    sim.press(finger(1, 1))
    with Pico() as pico:
        pico.attach(sim)
        found, crc = json.loads(pico.run(SCRIPT.format(band_rows=band_rows)))
    assert (sim.module.baud, crc) == (921600, crc32(sim.module.image.tobytes()))
    return found


def test_keeps_pace_with_bursts_of_25_ms_cheaply_and_without_allocating():
    found = upload(band_rows=13)
    assert found["driver_ms"] < 100  # its waits for the wire included
    assert found["allocated"] == 0


def test_a_sink_that_falls_behind_gets_an_error_and_never_a_wrong_image():
    assert upload(band_rows=6) == {"error": "SensorError"}
