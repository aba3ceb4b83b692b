"""What every driver must do, on CPython and MicroPython.

For a real module: pytest tests/sensor_drivers/test_conformance.py -s --sensor-port /dev/ttyUSB0
"""

from contextlib import ExitStack

import numpy as np
import pytest

from device.formats.template import BLANK
from host.lab.simulation.sensors.faults import Fault
from host.prints import engine
from host.sensors.port import open_port
from host.sensors.scan import ImageSink
from sensor_drivers import sensor as interface
from sensor_drivers.errors import GARBLED, SILENT, UNKNOWN_LAYOUT, SensorError
from sensor_drivers.ticks import sleep_ms, ticks_diff, ticks_ms
from tests.support.mishaps import end_fault
from tests.support.sensors.remote import remote_subject
from tests.support.sensors.rig import USABLE_MODELS, as_sent, finger
from tests.support.sensors.subject import DriverSubject

PATIENCE_MS = 30_000


def pytest_generate_tests(metafunc):
    metafunc.parametrize("runtime", ["cpython", "micropython"])
    metafunc.parametrize("model", ["real"] if metafunc.config.getoption("--sensor-port") else USABLE_MODELS)


class Station:
    """A driver, and the hand of the simulator or of a person."""

    def __init__(self, subject, sim):
        self.subject = subject
        self._sim = sim

    @property
    def sim(self):
        return self._sim or pytest.skip("not applicable to a real module")

    def capture(self):
        self._sim.press(finger(1, 1)) if self._sim else print("\nPress a finger on the module.")
        self._wait_for("capture", True)

    def lift(self):
        self._sim.lift() if self._sim else print("\nLift your finger.")
        self._wait_for("is_touched", False)

    def pixels(self):
        shape, raster, _ = self.subject.read_image()
        sink = ImageSink()
        sink.begin_image(*shape)
        sink.feed(bytes.fromhex(raster), len(raster) // 2)
        return sink.pixels()

    def _wait_for(self, method, outcome):
        started = ticks_ms()
        while self.subject.call(method) is not outcome:
            assert ticks_diff(ticks_ms(), started) < PATIENCE_MS, f"{method} never gave {outcome}"
            sleep_ms(100)


@pytest.fixture
def station(request, runtime, model):
    with ExitStack() as stack:
        if model == "real":
            port, sim = stack.enter_context(open_port(request.config.getoption("--sensor-port"))), None
        else:
            rig = request.getfixturevalue("rig_of")(model)
            port, sim = rig.port, rig.sim
        subject = DriverSubject(port)
        if runtime == "micropython":
            places = map(request.getfixturevalue, ("micropython_program", "staged_firmware"))
            subject = stack.enter_context(remote_subject(*places, port))
        subject.discover()
        yield Station(subject, sim)


def test_runs_at_its_fastest_documented_rate_and_is_found_there_again(station):
    first = station.subject.declared()
    assert first["baud"] == max(first["rates"]) or first["needs_restart"]
    station.subject.discover()
    assert station.subject.declared() == first


def test_follows_a_finger_on_and_off(station):
    station.capture()
    station.lift()
    assert station.subject.call("capture") is False


def test_sends_an_image_with_ridges_of_the_declared_shape_and_the_same_one_again(station):
    station.capture()
    pixels, declared = station.pixels(), station.subject.declared()
    assert pixels.shape == (declared["height"], declared["width"])
    assert engine.extract(pixels, declared["dpi"]).verdict != BLANK
    assert np.array_equal(station.pixels(), pixels)


def test_gives_minutiae_within_the_image_or_declares_that_it_has_none(station):
    station.capture()
    try:
        points = station.subject.read_minutiae()
    except SensorError as error:
        assert error.args == (UNKNOWN_LAYOUT,)
        assert not station.subject.declared()["has_minutiae"]
    else:
        assert points and all(x < 256 and y < 288 and turn < 360 and kind < 2 for x, y, turn, kind in points)
    assert station.pixels().any()


def test_still_captures_after_every_signal(station):
    for name in ("READY", "GRANTED", "DENIED", "TRY_AGAIN", "LOCKED_OUT", "OFF"):
        station.subject.call("show", getattr(interface, name))
    station.capture()
    assert station.pixels().any()


def test_delivers_every_pixel_and_calls_idle_meanwhile(station):
    module = station.sim.module
    station.capture()
    (_, _, bits, _), raster, longest_ms = station.subject.read_image()
    assert np.array_equal(station.pixels(), as_sent(module.image, bits))
    assert longest_ms <= 20


@pytest.mark.parametrize("fault, reasons", [(Fault.HANG, {SILENT}), (Fault.OVERRUN, {SILENT, GARBLED})])
def test_reports_a_broken_upload_and_works_again(station, fault, reasons):
    sim = station.sim
    station.capture()
    sim.inject(fault)
    with pytest.raises(SensorError) as caught:
        station.pixels()
    assert caught.value.args[0] in reasons
    end_fault(sim, fault)
    station.capture()
    assert np.array_equal(station.pixels(), as_sent(sim.module.image, station.subject.declared()["bits"]))


def test_silence_is_not_a_finger(station):
    station.sim.inject(Fault.EMPTY_REPLIES)
    with pytest.raises(SensorError):
        station.subject.call("capture")
