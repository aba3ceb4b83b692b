import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from host.lab.simulation.sensors.ef01_characters import encode
from host.lab.simulation.sensors.faults import Fault
from host.prints import engine
from host.sensors.scan import module_print, new_points
from sensor_drivers.character_file import LAYOUTS, decode
from sensor_drivers.errors import GARBLED, UNKNOWN_LAYOUT, SensorError
from tests.support.data import DATA, needs_data
from tests.support.sensors.rig import finger

layouts = st.sampled_from(list(LAYOUTS))
minutiae = st.lists(
    st.tuples(st.integers(0, 255), st.integers(0, 287), st.integers(0, 359), st.integers(0, 1)), max_size=50
)


def rows(points, count):
    return [tuple(points[4 * index : 4 * index + 4]) for index in range(count)]


def decoded(file, upload_bytes=None):
    points = new_points()
    return rows(points, decode(file, upload_bytes or 2 * len(file), points))


def test_a_word_worked_out_by_hand():
    # 001100100 011001000 100101100 0000 1
    file = b"\x03\x01\x50\x01".ljust(56, b"\0") + bytes.fromhex("32322581")
    assert decoded(file.ljust(256, b"\0")) == [(100, 200, 300, 1)]


@given(minutiae, layouts)
def test_round_trip(points, layout):
    assert decoded(encode(points, layout)) == points


@needs_data
def test_two_real_files_of_one_finger_decode_and_match():
    lines = (DATA / "formats/ef01-character-files.txt").read_text().split("\n")
    prints = []
    for line in lines[:2]:
        points = new_points()
        count = decode(bytes.fromhex(line.split()[1]).ljust(256, b"\0"), 512, points)
        prints.append(module_print(points, count))
        if line.startswith("probe"):
            assert count == 17
            assert [row[:3] for row in rows(points, 3)] == [(167, 40, 161), (123, 55, 201), (159, 73, 166)]
    assert len(engine.compare(*prints).pairs) >= 12


@pytest.mark.parametrize("offset, value", [(0, 2), (1, 5), (3, 51), (3, 0), (56, 0xFF), (58, 0x3F), (255, 1)])
def test_a_file_that_departs_from_the_layout_is_refused(offset, value):
    file = bytearray(encode([(10, 20, 30, 0)], b"\3\1"))
    file[offset] = value
    with pytest.raises(SensorError) as caught:
        decoded(file)
    assert caught.value.args == (UNKNOWN_LAYOUT,)


def test_a_second_half_whose_first_was_lost_is_refused():
    with pytest.raises(SensorError) as caught:
        decoded(encode([(10, 20, 30, 0)], b"\3\1"), upload_bytes=256)
    assert caught.value.args == (GARBLED,)


@given(minutiae, layouts, st.dictionaries(st.integers(0, 383), st.integers(0, 255), max_size=4), st.data())
def test_any_damage_gives_sound_minutiae_or_the_drivers_error(points, layout, changes, data):
    file = bytearray(encode(points, layout))
    size = len(file)
    for offset, value in changes.items():
        file[offset % size] = value
    file = data.draw(st.sampled_from([file, file, file[: sum(changes) % size]]) | st.binary(max_size=400))
    try:
        found = decoded(file, data.draw(st.just(2 * size) | st.integers(1, 2000)))
    except SensorError:
        return
    assert len(found) <= 64 and all(x < 256 and y < 288 and turn < 360 for x, y, turn, _ in found)


@pytest.mark.parametrize(
    "fault", [Fault.PACKETS_OF_32, Fault.PACKETS_OF_256, Fault.SHORT_LAST_PACKET, Fault.NO_LAST_PACKET]
)
def test_the_earlier_print_in_the_second_half_is_never_read(rig_of, fault):
    rig = rig_of("as608")
    rig.sim.inject(fault)
    sensor, points, module = rig.discover(), new_points(), rig.sim.module
    for seed in (1, 2):
        rig.sim.press(finger(seed, 1))
        assert sensor.capture()
        count = sensor.read_minutiae(points)
    assert rows(points, count) == decoded(module.buffers[1]) != decoded(module.earlier_print)
    assert rig.port.any() == 0 and not rig.sim.bursts


def test_a_poor_capture_gives_no_minutiae_and_not_the_last_good_ones(rig_of):
    rig = rig_of("r307")
    sensor, counts = rig.discover(), []
    for image in (finger(1, 1), np.full((288, 256), 255, np.uint8)):
        rig.sim.press(image)
        assert sensor.capture()
        counts.append(sensor.read_minutiae(new_points()))
    assert counts[0] > 10 and counts[1] == 0
