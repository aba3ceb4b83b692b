"""The DS3231's driver, against the simulated chip on a simulated board and on the emulated Pico's pins."""

import time
from contextlib import contextmanager

import pytest

from host.lab.simulation.clock_chip import ADDRESS, SimulatedDs3231
from host.link.client import DoorClient
from host.link.transport import SerialTransport
from tests.support.mishaps import StickingBoard
from tests.support.pico.parts import needs_pico
from tests.support.pico.pico import Pico
from tests.support.waiting import PATIENCE_S, wait_until
from tests.support.whole_door import KEY, RUNTIMES, WIRING

SDA, SCL = 4, 5
CLOCK = {"clock_i2c": 0, "clock_sda_pin": SDA, "clock_scl_pin": SCL}
NOW = 1_900_000_000
DAY_S = 86_400


@contextmanager
def clocked_door(folder, runtime="cpython"):
    with (
        StickingBoard(folder, WIRING | CLOCK, runtime=runtime) as board,
        SerialTransport(board.port) as cable,
    ):
        yield board, DoorClient(cable, KEY, patience_s=PATIENCE_S)


@pytest.mark.parametrize("runtime", RUNTIMES)
def test_the_time_outlasts_a_power_cut_in_the_middle_of_a_read(tmp_path, runtime, micropython_program):
    with clocked_door(tmp_path, runtime) as (board, client):
        assert client.status().time is None  # a new chip says that its oscillator has stopped
        started = time.time()
        client.set_clock(NOW)
        board.skip(DAY_S * 1000)
        board.cut_off_clock()
        board.power_cycle()
        assert 0 <= client.status().time - (NOW + DAY_S) <= time.time() - started + 1


def test_the_chip_runs_on_between_two_simulations(tmp_path):
    with clocked_door(tmp_path) as (_, client):
        client.set_clock(NOW)
    with clocked_door(tmp_path) as (_, client):
        assert client.status().time >= NOW


def test_a_bus_that_sticks_later_is_freed_and_the_chip_is_set(tmp_path):
    with clocked_door(tmp_path) as (board, client):
        board.cut_off_clock()
        board.drive(SDA, 0)
        board.sync()
        client.set_clock(NOW)
        board.power_cycle()
        assert wait_until(lambda: client.status().time, "the time") >= NOW


def test_the_simulated_chip_counts_through_a_leap_day_in_bcd():
    chip = SimulatedDs3231(now=lambda: 0)
    assert not chip.start(ADDRESS + 1, 0) and chip.start(ADDRESS, 0)
    for byte in bytes.fromhex("59 59 23 01 28 02 28"):
        chip.write(byte)
    chip.skip(1)
    chip.start(ADDRESS, 0)
    registers = bytes(chip.read() for _ in range(20))
    assert registers[:7].hex(" ") == "00 00 00 02 29 02 28"
    assert registers[15] & 0x80 and registers[19] == registers[0]  # still stopped, and the pointer wraps


@needs_pico
@pytest.mark.parametrize(("sda", "pulses"), [(0, 9), (1, 0)])
def test_on_a_pico_a_stuck_bus_gets_nine_pulses_and_a_missing_chip_takes_nothing(sda, pulses):
    with Pico() as pico:
        pico.drive(SDA, sda)
        said = pico.run(f"""
            from device.board.ds3231 import Ds3231, open_bus
            print(Ds3231(lambda: open_bus({CLOCK})).write({NOW}))
        """)
    assert said.split() == ["False"]
    assert sum((edge.pin, edge.level) == (SCL, 0) for edge in pico.edges) == pulses
