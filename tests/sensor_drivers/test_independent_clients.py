"""Other people's drivers, unchanged, against the simulated modules on a serial port."""

import sys
import time
from contextlib import closing, contextmanager
from unittest import mock

import adafruit_fingerprint
import numpy as np
import pytest
import serial
from PIL import Image
from pyfingerprint.pyfingerprint import PyFingerprint

from host.lab.simulation.sensors.platen import window
from host.lab.simulation.sensors.simulated_sensor import SimulatedSensor
from host.lab.simulation.sensors.terminal import serve
from host.sensors.scan import ImageSink
from tests.support.sensors.rig import as_sent, finger

PATIENCE_S = 60


@contextmanager
def served(model):
    sim = SimulatedSensor(model, pace=0)
    with serve(sim) as path:
        yield sim, path


@pytest.fixture(autouse=True)
def patient_ports():
    """The clients fix short timeouts, which a busy machine would miss."""

    class Patient(serial.Serial):
        def __init__(self, *arguments, **options):
            super().__init__(*arguments, **options | {"timeout": PATIENCE_S})

    with mock.patch.object(serial, "Serial", Patient):
        yield


@pytest.mark.parametrize("packet_bytes", [32, 64, 128, 256])
def test_pyfingerprint_downloads_every_pixel(tmp_path, packet_bytes):
    with served("r307") as (sim, path):
        client = PyFingerprint(path, 57600)
        assert client.verifyPassword() and not client.readImage()
        client.setMaxPacketSize(packet_bytes)
        assert client.getMaxPacketSize() == packet_bytes
        sim.press(finger(1, 1))
        assert client.readImage()
        client.downloadImage(str(tmp_path / "scan.png"))
    assert np.array_equal(Image.open(tmp_path / "scan.png"), as_sent(finger(1, 1), 4))


def test_pyfingerprint_enrols_searches_and_moves_templates():
    def extract(image, buffer):
        sim.press(image)
        assert client.readImage() and client.convertImage(buffer)

    with served("r307") as (sim, path):
        client = PyFingerprint(path, 57600)
        extract(finger(1, 1, degrees=0, shift=(0, 0)), 1)
        extract(finger(1, 2, degrees=5, shift=(4, 4)), 2)
        assert client.createTemplate()
        assert client.storeTemplate(7) == 7
        assert client.getTemplateCount() == 1 and client.getTemplateIndex(0)[7]
        assert client.searchTemplate()[0] == 7
        characteristics = client.downloadCharacteristics(1)
        assert len(characteristics) == 512 and client.uploadCharacteristics(2, characteristics)
        extract(finger(2, 1), 1)
        assert client.searchTemplate() == (-1, -1)
        assert client.deleteTemplate(7) and client.getTemplateCount() == 0


@pytest.mark.parametrize("model, width, height", [("r307", 256, 288), ("r503", 192, 192)])
def test_the_adafruit_library_downloads_every_pixel(model, width, height):
    with served(model) as (sim, path), serial.Serial(path, 57600) as port:
        client = adafruit_fingerprint.Adafruit_Fingerprint(port)
        assert client.get_image() == adafruit_fingerprint.NOFINGER
        sim.press(finger(1, 1))
        assert client.get_image() == adafruit_fingerprint.OK
        data = client.get_fpdata("image")
    sink = ImageSink()
    sink.begin_image(width, height, 4, 500)
    sink.feed(bytes(data), len(data))
    assert np.array_equal(sink.pixels(), as_sent(window(finger(1, 1), width, height), 4))


def test_pygt521f32_changes_rate_and_downloads_every_pixel(monkeypatch):
    monkeypatch.setitem(sys.modules, "sgio", mock.Mock())  # only its USB interface needs that
    gt = pytest.importorskip("gt521f32.gt521f32", reason="needs `pip install --no-deps pygt521f32`")
    monkeypatch.setattr(gt.GT521F32, "_choose_interface_type", lambda _: gt.SerialInterface)
    monkeypatch.delattr(gt.GT521F32, "__del__")
    with served("gt521") as (sim, path), closing(gt.GT521F32(path)) as client:
        client.open()
        client.change_baud_rate_and_reopen(115200)
        client.set_led(True)
        assert not client.is_finger_pressed() and not client.capture()
        sim.press(finger(1, 1))
        assert client.is_finger_pressed() and client.capture()
        assert client.get_image() == sim.module.image.tobytes()
        assert sim.module.baud == 115200


def test_sen0359_connects_lights_the_ring_and_captures(monkeypatch):
    monkeypatch.setitem(sys.modules, "machine", mock.Mock())  # only its I2C transport needs that
    monkeypatch.setattr(time, "ticks_ms", lambda: 0, raising=False)
    from dfrobot_id809 import DFRobot_ID809, LEDColor, LEDMode

    with served("id809") as (sim, path), serial.Serial(path, 115200) as port:
        client = DFRobot_ID809()
        client.ISIIC, client.send_packet, client.read_n = False, port.write, port.read
        assert client.is_connected() and client.get_baudrate() == 5
        assert client.ctrl_led(LEDMode.KEEPS_ON, LEDColor.GREEN) == 0 and sim.module.light == b"\3\1\1\0"
        assert client.detect_finger() == 0
        sim.press(finger(1, 1))
        assert client.detect_finger() == 1 and client._get_image() == 0
