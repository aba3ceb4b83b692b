"""Whatever a module sends, a driver ends in bounded time and memory, with a result or its own error.

An error is always allowed under damage, so each test also has the driver deliver an image without any.
"""

import random
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from host.lab.simulation.sensors.module import Reply
from host.lab.simulation.sensors.simulated_sensor import Burst, SimulatedSensor
from host.sensors.scan import ImageSink, new_points
from sensor_drivers import ef01, gt521, id809
from sensor_drivers.errors import GARBLED, SensorError
from sensor_drivers.line import with_sum
from sensor_drivers.reader import Reader
from sensor_drivers.sensor import GRANTED, MAX_HEIGHT_PX, MAX_WIDTH_PX
from tests.support.sensors.rig import ONE_OF_EACH_FAMILY, SensorRig, as_sent, finger
from tests.support.sensors.virtual_time import virtual_time

MODELS = ["r307", "r503", "module-f", "gt521"]
LONGEST_S = 90


class BoundedSink(ImageSink):
    def feed(self, data, count):
        super().feed(data, count)
        assert self.width <= MAX_WIDTH_PX and self.height <= MAX_HEIGHT_PX
        assert 0 < count <= len(data) and len(self.raster) * 8 <= self.width * self.height * self.bits


def resealed(frame):
    """With its checksum made right, so that the damage gets past that check."""
    if frame.startswith(ef01.MARKER):
        return frame[:-2] + (sum(frame[6:-2]) & 0xFFFF).to_bytes(2, "big")
    return with_sum(frame[:-2])


def damage(frames, chance, kinds):
    frames = list(frames)
    at = chance.choice([0, len(frames) - 1, chance.randrange(len(frames))])
    frame = bytearray(frames[at])
    where = chance.randrange(chance.choice([min(len(frame), 16), len(frame)]))
    kind = chance.choice(kinds)
    if kind in ("flip", "reseal"):
        frame[where] ^= chance.randrange(1, 256)
    frames[at : at + 1] = {
        "flip": [bytes(frame)],
        "reseal": [resealed(bytes(frame))],
        "cut": [frames[at][:where]],
        "insert": [frames[at][:where] + chance.randbytes(chance.randrange(1, 40)) + frames[at][where:]],
        "drop": [],
        "repeat": [frames[at]] * chance.choice([2, 3]),
        "noise": [chance.randbytes(chance.randrange(600))],
    }[kind]
    return frames


def spoil(rig, seed, share, kinds=("flip", "reseal", "reseal", "cut", "insert", "drop", "repeat", "noise")):
    chance, answer = random.Random(seed), rig.sim.module.answer

    def spoiled(request, now):
        reply = answer(request, now)
        return Reply(damage(reply.frames, chance, kinds)) if chance.random() < share else reply

    rig.sim.module.answer = spoiled


def assert_delivers(rig, sensor):
    assert np.array_equal(rig.scan(sensor, finger(1, 1)), as_sent(rig.sim.module.image, sensor.bits))


@pytest.mark.parametrize("model", MODELS)
@settings(max_examples=60)
@given(seed=st.integers(0, 1 << 32), share=st.sampled_from([0.15, 0.4, 1.0]), from_start=st.booleans())
def test_damaged_replies(model, seed, share, from_start):
    with virtual_time() as clock:
        rig = SensorRig(model, clock)
        rig.sim.pace, rig.port.room = 0, 1 << 20
        rig.sim.press(finger(1, 1))
        sensor = None if from_start else rig.discover()
        spoil(rig, seed, share)
        with suppress(SensorError):
            sensor = sensor or rig.discover()
            assert sensor.model.isprintable()
            sensor.is_shape_known = True
            steps = (
                sensor.capture,
                lambda: sensor.read_minutiae(new_points()),
                lambda: sensor.read_image(BoundedSink()),
            )
            for step in (*steps, sensor.is_touched, lambda: sensor.show(GRANTED)):
                with suppress(SensorError):
                    step()
        assert clock.now < LONGEST_S

        del rig.sim.module.answer  # the damage ends
        sensor = rig.discover() if from_start else sensor
        sensor.is_shape_known = True
        assert_delivers(rig, sensor)


@pytest.mark.parametrize("model", MODELS)
@settings(max_examples=40)
@given(seed=st.integers(0, 1 << 32))
def test_an_image_damaged_on_the_wire_is_never_delivered(model, seed):
    with virtual_time() as clock:
        rig = SensorRig(model, clock)
        rig.sim.pace, rig.port.room = 0, 1 << 20
        sensor, sink = rig.discover(), BoundedSink()
        sensor.is_shape_known = True
        assert_delivers(rig, sensor)
        spoil(rig, seed, 1, kinds=("flip", "cut", "insert", "drop", "noise"))
        with suppress(SensorError):
            sensor.read_image(sink)
            assert np.array_equal(sink.pixels(), as_sent(rig.sim.module.image, sensor.bits))


@pytest.mark.parametrize(("model", "family"), [("r307", ef01), ("module-f", id809), ("gt521", gt521)])
@pytest.mark.parametrize("method", ["ping", "capture", "read_image"])
def test_a_driver_that_always_raises_fails_these_tests(monkeypatch, model, family, method):
    def refuse(*_):
        raise SensorError(GARBLED)

    monkeypatch.setattr(family.Driver, method, refuse)
    for from_start in (False, True):
        with pytest.raises(SensorError):
            test_damaged_replies.hypothesis.inner_test(model, 0, 0.15, from_start)
    with pytest.raises(SensorError):
        test_an_image_damaged_on_the_wire_is_never_delivered.hypothesis.inner_test(model, 0)


@pytest.mark.parametrize("model", ONE_OF_EACH_FAMILY)
@pytest.mark.parametrize("slowness", [1, 30], ids=["flood", "trickle"])
def test_an_upload_without_end_is_given_up(rig_of, clock, model, slowness):
    rig = rig_of(model)
    sensor, module = rig.discover(), rig.sim.module
    assert_delivers(rig, sensor)

    def endless(request):
        module.received += request
        first, second, *_ = module.answer(module.take_request(), 0).frames
        data = first + second[:510] * (1_000_000 // len(second[:510]))
        rig.sim.bursts.append(Burst(clock.now, slowness * 10 / module.baud, module.baud, data))

    rig.port.write, started = endless, clock.now
    with suppress(SensorError):
        sensor.read_image(BoundedSink())
        assert (model, slowness) == ("module-f", 1)  # its length is declared, so the driver stops there
    assert clock.now - started < 25


@settings(max_examples=25)
@given(
    st.lists(
        st.binary(max_size=60) | st.sampled_from([ef01.MARKER, b"\xaa\x55", b"\x55\xaa\1\0"]), min_size=1
    )
)
def test_noise_is_never_a_touch_and_raises_nothing(pieces):
    with virtual_time() as clock:
        rig = SensorRig("r307", clock)
        rig.port.write = lambda data: rig.port.received.extend(b"".join(pieces))
        reader = Reader(rig.port, lambda: None)
        assert not any(reader.poll() for _ in range(40))


@pytest.mark.parametrize("model", MODELS)
@settings(max_examples=40)
@given(st.integers(0, 1 << 32))
def test_a_simulated_module_survives_any_command(model, seed):
    chance, sim = random.Random(seed), SimulatedSensor(model, pace=0)
    for _ in range(30):
        opcode, arguments = chance.randrange(0x64), chance.randbytes(chance.randrange(6))
        for frame in (
            ef01.frame(chance.choice([1, 1, 1, 2, 8]), bytes([opcode]) + arguments),
            with_sum(bytes([0x55, 0xAA, 0, 0, opcode, 0, 5, 0]) + arguments.ljust(16, b"\0")),
            with_sum(b"\x55\xaa\1\0" + arguments[:4].ljust(4, b"\0") + bytes([opcode, 0])),
            chance.randbytes(5),
        ):
            sim.write(frame, sim.module.baud, 0)
        sim.bursts.clear()
        assert len(sim.module.received) < 300
