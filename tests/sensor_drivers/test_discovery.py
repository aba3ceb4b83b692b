from dataclasses import replace

import numpy as np
import pytest

from host.lab.simulation.sensors.faults import Fault
from host.lab.simulation.sensors.models import MODELS
from host.lab.simulation.sensors.platen import window
from host.sensors.scan import ImageSink, new_points
from sensor_drivers import discovery, errors
from sensor_drivers.errors import SensorError
from sensor_drivers.id809 import RATES
from tests.support.sensors.rig import ONE_OF_EACH_FAMILY, USABLE_MODELS, as_sent, finger

STARTS = [
    *(("r307", 9600 * step, 115200) for step in (*range(1, 13), 100)),
    *(("module-f", baud, 921600) for baud in RATES),
    *(("gt521", baud, 115200) for baud in RATES[:5]),
    ("id809", 9600, 115200),
]


def reason_of(action):
    with pytest.raises(SensorError) as caught:
        action()
    return caught.value.args[0]


@pytest.mark.parametrize("model, start, fastest", STARTS)
def test_found_at_any_rate_and_raised(rig_of, model, start, fastest):
    rig = rig_of(replace(MODELS[model], baud=start))
    assert rig.discover().line.baud == rig.sim.module.baud == fastest


def test_the_owner_can_cap_the_rate(rig_of):
    assert rig_of("module-f").discover(max_baud=300_000).line.baud == 230400


def test_a_rate_that_applies_at_power_up_is_written_once(rig_of, clock):
    rig = rig_of("zfm20")
    for _ in range(2):
        sensor = rig.discover()
        assert (sensor.line.baud, sensor.needs_restart) == (57600, True)
    rig.sim.power(False)
    rig.sim.power(True)
    assert rig.discover().line.baud == 115200
    assert rig.sim.module.flash_writes == 1


@pytest.mark.parametrize("model", ["r307", "r503", "zw101"])
def test_only_the_rate_and_the_packet_size_are_ever_written(rig_of, model):
    rig, commands = rig_of(model), []
    module = rig.sim.module
    module.registers[6] = 0
    answer = module.answer
    module.answer = lambda request, now: commands.append(request[9:-2]) or answer(request, now)
    assert rig.discover().packet_bytes == 128
    reads = {b"\x13\0\0\0\0", b"\x0f", b"\x40", b"\x35", b"\x3c"}
    assert set(commands) - reads == {b"\x0e\x04\x0c", b"\x0e\x06\x02"}
    assert (b"\x3c" in commands) == (model == "r503")  # to a Hi-Link module, that is the light


@pytest.mark.parametrize("model", ONE_OF_EACH_FAMILY)
def test_a_dead_module_is_reported_in_seconds(rig_of, clock, model):
    rig, started = rig_of(model), clock.now
    rig.sim.power(False)
    assert reason_of(rig.discover) == errors.SILENT
    assert clock.now - started < 6


def test_a_family_that_is_named_is_the_only_one_tried(rig_of):
    assert reason_of(lambda: rig_of("r307").discover(family="gt")) == errors.SILENT


def test_a_password_is_reported(rig_of):
    rig = rig_of("r503")
    rig.sim.inject(Fault.LOST_PASSWORD)
    assert reason_of(rig.discover) == errors.PASSWORD


@pytest.mark.parametrize("model", ["r503", "module-f"])
def test_found_in_the_middle_of_an_upload(rig_of, model):
    class Interrupted(ImageSink):
        def feed(self, data, count):
            raise KeyboardInterrupt

    rig = rig_of(model)
    sensor = rig.discover()
    rig.scan(sensor, finger(1, 1))
    with pytest.raises(KeyboardInterrupt):
        sensor.read_image(Interrupted())
    assert rig.discover().model == sensor.model


@pytest.mark.parametrize(
    "model, changes, reason",
    [
        ("zw101", {}, errors.TOO_SMALL),
        ("zw101", {"width": 96, "height": 96}, errors.TOO_SMALL),
        ("r503", {"width": 112, "height": 88}, errors.TOO_SMALL),
        ("id809", {"width": 80, "height": 80}, errors.TOO_SMALL),
        ("module-f", {"width": 300, "height": 400}, errors.TOO_LARGE),
        *((model, {"sends_images": False}, errors.NO_IMAGES) for model in ONE_OF_EACH_FAMILY),
    ],
)
def test_an_unfit_module_is_refused_with_the_reason(rig_of, model, changes, reason):
    rig = rig_of(replace(MODELS[model], **changes))
    assert reason_of(lambda: rig.scan(rig.discover(), finger(1, 1))) == reason


@pytest.mark.parametrize(
    "model, width, height",
    [("r307", 192, 192), ("zw101", 160, 160), ("r503", 208, 288), ("id809", 192, 192)],
)
def test_the_image_size_is_learnt_from_the_module(rig_of, model, width, height):
    rig = rig_of(replace(MODELS[model], width=width, height=height))
    sensor = rig.discover()
    assert np.array_equal(
        rig.scan(sensor, finger(1, 1)), as_sent(window(finger(1, 1), width, height), sensor.bits)
    )


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("width, height", [(202, 258), (258, 202)])
def test_the_row_length_of_a_gt_is_learnt_from_the_first_ridges(rig_of, width, height, seed):
    rig = rig_of(replace(MODELS["gt521"], width=width, height=height))
    sensor = rig.discover()
    rig.scan(sensor, np.random.default_rng(seed).integers(0, 256, (300, 300), np.uint8))
    assert np.array_equal(rig.scan(sensor, finger(seed, 1)), rig.sim.module.image)


@pytest.mark.parametrize("model", USABLE_MODELS)
def test_a_stray_ok_never_brings_back_the_previous_finger(rig_of, model):
    rig = rig_of(model)
    sensor = rig.discover()
    rig.scan(sensor, finger(1, 1))
    rig.sim.lift()
    rig.sim.inject(Fault.STRAY_OK)
    for read in (lambda: sensor.read_image(ImageSink()), lambda: sensor.read_minutiae(new_points())):
        with pytest.raises(SensorError):
            assert sensor.capture()
            read()


def test_a_family_is_searched_for_once_it_is_in_the_table(monkeypatch, rig_of):
    monkeypatch.setattr(
        discovery, "FAMILIES", [("new", *row[1:]) for row in discovery.FAMILIES if row[0] == "gt"]
    )
    assert rig_of("gt521").discover().family == "new"


def test_the_table_has_every_simulated_family_at_every_rate_that_its_driver_may_set(rig_of):
    sensors = [rig_of(model).discover() for model in USABLE_MODELS]
    assert {sensor.family for sensor in sensors} == {name for name, *_ in discovery.FAMILIES}
    for sensor in sensors:
        assert set(sensor.rates) <= {baud for _, baud, _ in discovery.sweep(sensor.family)}
