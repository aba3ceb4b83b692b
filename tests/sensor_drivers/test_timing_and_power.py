"""What modules need of their host besides the right bytes: rests, patience, and a true power cut."""

import numpy as np
import pytest

from host.lab.simulation.board.lockstep import LockstepBoard
from host.lab.simulation.sensors.faults import Fault
from host.lab.simulation.sensors.simulated_sensor import SimulatedSensor
from sensor_drivers import id809
from sensor_drivers.line import WORK_MS
from tests.support.pico import parts
from tests.support.pico.door import PATIENCE_MS, PicoDoor
from tests.support.sensors.rig import finger

TX, POWER = 0, 3


@pytest.mark.parametrize(("rest_s", "replies"), [(0.009, 1), (0.011, 2)])
def test_the_simulated_id809_misses_a_command_that_comes_too_soon(rest_s, replies):
    sim, ping = SimulatedSensor("id809"), id809.frame(id809.TEST_CONNECTION)
    sim.write(ping, 115200, 0)
    sim.write(ping, 115200, sim.bursts[0].end + rest_s)
    assert len(sim.bursts) == replies


def test_an_id809_gets_its_rest_and_a_module_f_is_not_slowed(rig_of, clock):
    took_s = {}
    for model in ("id809", "module-f"):
        rig = rig_of(model)
        sensor = rig.discover()
        assert np.array_equal(rig.scan(sensor, finger(1, 1)), rig.sim.module.image)
        started = clock.now
        sensor.ping()
        took_s[model] = clock.now - started
    assert took_s["module-f"] < 0.01 < took_s["id809"]


def test_a_gt521_may_take_all_of_the_usual_limit_over_its_best_image(rig_of):
    rig = rig_of("gt521-slow")
    assert rig.sim.model.capture_s * 1000 >= WORK_MS
    assert np.array_equal(rig.scan(rig.discover(), finger(1, 1)), rig.sim.module.image)


@pytest.mark.parametrize("is_line_low", [False, True])
def test_a_simulated_module_stays_hung_while_its_rx_line_feeds_it(is_line_low):
    sim = SimulatedSensor()
    sim.inject(Fault.HANG_UNTIL_RESTART)
    sim.is_line_low = is_line_low
    sim.power(False)
    sim.read(57600, 10)
    sim.power(True)
    assert bool(sim.faults) != is_line_low


def test_a_door_cures_a_hang_by_cutting_the_power_with_tx_low(tmp_path):
    sim = SimulatedSensor()
    board = LockstepBoard(tmp_path, {"key": "00" * 32, "power_pin": POWER}, sim)
    board.wait_until(lambda: False, 3)
    sim.inject(Fault.HANG_UNTIL_RESTART)
    sim.press(finger(1, 1))
    assert board.wait_until(lambda: sim.captured_at, 30)


@parts.needs_pico
@pytest.mark.parametrize("build", [parts.pico, pytest.param(parts.pico_w, marks=parts.needs_pico_w)])
def test_on_a_pico_the_uart_gives_up_its_tx_pin_for_the_cut_and_takes_it_back(build):
    with PicoDoor({}, build=build(), power_pin=POWER, sensor_family="ef01") as door:
        door.sensor.inject(Fault.HANG)
        assert door.wait_until(lambda: door.level(POWER) == 1, PATIENCE_MS)
        assert door.gpio_function(TX) == "sio"  # the supply comes first
        door.wait(100)
        assert door.gpio_function(TX) == "uart"
        assert door.wait_until(lambda: door.level(POWER) == 0, PATIENCE_MS)
        assert (door.gpio_function(TX), door.level(TX)) == ("sio", 0)
