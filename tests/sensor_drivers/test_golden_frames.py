"""Frames from manuals and from captures of real modules, against the drivers and the simulated models."""

from dataclasses import replace

import pytest

from host.lab.simulation.sensors.models import MODELS
from host.lab.simulation.sensors.simulated_sensor import SimulatedSensor
from host.sensors.scan import ImageSink, new_points
from sensor_drivers.errors import SensorError
from sensor_drivers.sensor import DENIED, GRANTED, OFF
from tests.support.sensors.rig import finger

EF01 = "EF01 FFFFFFFF "
EF01_OK = EF01 + "07 0003 00 000A"
VERIFY_PASSWORD = EF01 + "01 0007 13 00000000 001B"
READ_PARAMETERS = EF01 + "01 0003 0F 0013"
GEN_IMAGE = EF01 + "01 0003 01 0005"
SET_115200 = EF01 + "01 0005 0E 04 0C 0024"
GROW_HANDSHAKE = EF01 + "01 0003 40 0044"
HILINK_HANDSHAKE = EF01 + "01 0003 35 0039"
GT_OPEN, GT_ACK = "55AA 0100 00000000 0100 0101", "55AA 0100 00000000 3000 3001"
GT_LAMP_ON, GT_LAMP_OFF = "55AA 0100 01000000 1200 1301", "55AA 0100 00000000 1200 1201"
GT_115200 = "55AA 0100 00C20100 0400 C701"
TEST_CONNECTION = "55AA 0000 0100 0000" + "00" * 16 + "0001"
CAPTURE = "55AA 0000 2000 0000" + "00" * 16 + "1F01"

DIALOGUES = {
    "r503": [
        (VERIFY_PASSWORD, EF01_OK),
        (READ_PARAMETERS, EF01 + "07 0013 00 0004 0000 00C8 0003 FFFFFFFF 0002 0006 04ED"),
        (GEN_IMAGE, EF01 + "07 0003 02 000C"),
        (GROW_HANDSHAKE, EF01_OK),
        (EF01 + "01 0007 35 01 50 06 00 0094", EF01_OK),
        (EF01 + "01 0003 01 0006", EF01 + "07 0003 01 000B"),  # a wrong checksum
        ("EF01 00000001 01 0003 01 0005", ""),  # another address
        (SET_115200, EF01_OK),
    ],
    "zw101": [(HILINK_HANDSHAKE, EF01_OK)],
    "gt521": [
        (GT_OPEN, GT_ACK),
        (GT_LAMP_ON, GT_ACK),
        ("55AA 0100 00000000 6000 6001", "55AA 0100 12100000 3100 5301"),
        (GT_LAMP_OFF, GT_ACK),
        (GT_115200, GT_ACK),
    ],
    "module-f": [
        (TEST_CONNECTION, "AA55 0100 0100 0200" + "00" * 16 + "0301"),
        (CAPTURE, "AA55 0100 2000 0200" + "00" * 16 + "2201"),
    ],
}
SENT = {
    "r503": [
        VERIFY_PASSWORD,
        READ_PARAMETERS,
        GROW_HANDSHAKE,
        EF01 + "01 0003 3C 0040",
        SET_115200,
        GEN_IMAGE,
        EF01 + "01 0003 0A 000E",
        EF01 + "01 0004 08 01 000E",
    ],
    "r307": [HILINK_HANDSHAKE],
    "gt521": [GT_OPEN, GT_115200, GT_LAMP_ON, "55AA 0100 00000000 6200 6201", GT_LAMP_OFF],
    "module-f": [TEST_CONNECTION, CAPTURE, "55AA 0000 2200 0100" + "00" * 16 + "2201"],
}


@pytest.mark.parametrize("chunk", [1, 5, 100])
@pytest.mark.parametrize("model", DIALOGUES)
def test_simulated_module_answers_as_a_real_one(model, chunk):
    sim = SimulatedSensor(model, pace=0)
    if model == "module-f":
        sim.press(finger(1, 1))
    for request, reply in DIALOGUES[model]:
        data = bytes.fromhex(request)
        for start in range(0, len(data), chunk):
            sim.write(data[start : start + chunk], sim.model.baud, 0)
        assert sim.read(sim.model.baud, 0) == bytes.fromhex(reply)


@pytest.mark.parametrize("model", SENT)
def test_driver_sends_the_documented_frames(rig_of, model):
    rig, sent = rig_of(model), []
    write = rig.port.write
    rig.port.write = lambda data: sent.append(data) or write(data)
    sensor = rig.discover()
    rig.scan(sensor, finger(1, 1))
    if model != "r307":
        with pytest.raises(SensorError):
            sensor.read_minutiae(new_points())
    sensor.show(OFF)
    assert [frame for frame in SENT[model] if bytes.fromhex(frame) not in sent] == []


@pytest.mark.parametrize(
    "model, granted, denied",
    [
        (MODELS["r503"], "03 50 04 00", "02 50 01 00"),
        (replace(MODELS["zw101"], width=160, height=160), "03 02 02 00", "02 04 04 00"),
        (MODELS["module-f"], "0100", "0000"),
        (MODELS["id809"], "03 01 01 00", "02 02 02 00"),
        (replace(MODELS["id809"], dialect="ID809_V1.3"), "01 84 84 00", "04 82 82 00"),
    ],
    ids=["grow", "hi-link", "module-f", "id809", "other id809"],
)
def test_each_dialect_gets_its_own_light_codes(rig_of, model, granted, denied):
    rig = rig_of(model)
    sensor = rig.discover()
    assert sensor.has_light
    for signal, setting in ((GRANTED, granted), (DENIED, denied)):
        sensor.show(signal)
        assert rig.sim.module.light == bytes.fromhex(setting)


@pytest.mark.parametrize(
    "model, wire_bytes, baud",
    [
        ("r307", 40_056, 115200),
        ("r503", 20_040, 115200),
        ("module-f", 37_966, 921600),
        ("gt521", 52_146, 115200),
    ],
)
def test_an_upload_takes_its_wire_time(rig_of, clock, model, wire_bytes, baud):
    rig = rig_of(model)
    sensor = rig.discover()
    rig.scan(sensor, finger(1, 1))
    started = clock.now
    sensor.read_image(ImageSink())
    assert 0 < clock.now - started - wire_bytes * 10 / baud < 0.012


def test_nothing_gets_through_at_the_wrong_rate():
    sim = SimulatedSensor("r307", pace=0)
    sim.write(bytes.fromhex(VERIFY_PASSWORD), 115200, 0)
    assert sim.read(57600, 0) == b""
    sim.write(bytes.fromhex(VERIFY_PASSWORD), 57600, 0)
    heard = sim.read(115200, 0)
    assert heard and b"\xef\x01" not in heard
