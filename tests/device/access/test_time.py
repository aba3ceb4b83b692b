import errno
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from device.board.ds3231 import Ds3231
from device.formats.events import GRANTED
from device.formats.roster import minutes_east
from host.errors import RidgelatchError
from host.link.members import Schedule
from host.link.offsets import FIRST_YEAR, LAST_YEAR
from host.link.roster import Roster
from tests.support.rig import Rig, finger

ZONES = ["UTC", "Europe/Berlin", "America/St_Johns", "Australia/Lord_Howe", "Asia/Kathmandu", "Pacific/Apia"]
DAY = 24 * 60


def unix(*moment, zone=UTC):
    return int(datetime(*moment, tzinfo=zone).timestamp())


class ClockChip:
    """A DS3231's registers as its data sheet gives them, fresh from the factory."""

    is_answering = True

    def __init__(self):
        self.registers = bytearray([0, 0, 0, 1, 1, 1, 0] + [0] * 7 + [0x1C, 0x88])

    def readfrom_mem(self, address, register, count):
        if address != 0x68 or not self.is_answering:
            raise OSError(errno.EIO)
        return bytes(self.registers[register : register + count])

    def writeto_mem(self, address, register, data):
        self.readfrom_mem(address, register, 0)
        self.registers[register : register + len(data)] = data


@given(st.sampled_from(ZONES), st.integers(unix(FIRST_YEAR, 1, 1), unix(LAST_YEAR, 12, 31)))
def test_local_time_agrees_with_zoneinfo(zone, now):
    local = datetime.fromtimestamp(now, ZoneInfo(zone))
    minute = local.weekday() * DAY + local.hour * 60 + local.minute
    just_then = Schedule(((minute, minute + 1),))
    assert Roster([finger(1, grants=(just_then,))], 1, zone).ruling(1, now) == GRANTED


def test_summer_time_starts_on_the_second():
    header, change = Roster([], 1, "Europe/Berlin").header, unix(2027, 3, 28, 1)
    assert [minutes_east(header, now) for now in (change - 1, change)] == [60, 120]


def test_an_unknown_zone_is_named():
    with pytest.raises(RidgelatchError, match="Mars/Olympus"):
        Roster([], 1, "Mars/Olympus").header  # noqa: B018


@pytest.mark.parametrize(
    ("moment", "outcome"),
    [
        ((2030, 7, 1, 8, 59, 59), "outside_hours"),
        ((2030, 7, 1, 9, 0, 0), "granted"),
        ((2030, 7, 1, 16, 59, 59), "granted"),
        ((2030, 7, 1, 17, 0, 0), "outside_hours"),
        ((2030, 7, 2, 12, 0, 0), "outside_hours"),
        ((2030, 7, 8, 11, 59, 59), "granted"),
        ((2030, 7, 8, 12, 0, 0), "expired"),
    ],
)
def test_hours_and_expiry(rig, moment, outcome):
    berlin = ZoneInfo("Europe/Berlin")
    mondays = finger(1, grants=(Schedule(((9 * 60, 17 * 60),)),), expires=unix(2030, 7, 8, 12, zone=berlin))
    rig.flash(Roster([mondays], 1, "Europe/Berlin"))
    rig.client.set_clock(unix(*moment, zone=berlin))
    assert rig.admits(1) == (outcome == "granted")
    assert rig.news()[-1] == outcome


def test_while_the_time_is_unknown_only_people_without_limits_get_in(rig):
    rules = [{}, {"expires": unix(2090, 1, 1)}, {"grants": (Schedule(((0, 7 * DAY),)),)}]
    rig.flash(Roster([finger(number, **rule) for number, rule in enumerate(rules, 1)], 1))
    assert [rig.admits(number) for number in (1, 2, 3)] == [True, True, True]
    rig.boot()
    assert [rig.admits(number) for number in (1, 2, 3)] == [True, False, False]
    assert rig.news()[-2:] == ["time_unknown"] * 2


def test_time_keeps_pace_across_many_wraps_of_the_tick_counter(rig):
    rig.client.set_clock(start := unix(2030, 1, 1))
    for _ in range(100 * 24):
        rig.wait(3_600_000)
    assert rig.client.status().time == start + 100 * 86_400


@given(st.integers(unix(2000, 1, 1), unix(2099, 12, 31, 23, 59, 59)))
def test_the_chip_holds_the_calendar_in_bcd(now):
    chip = ClockChip()
    Ds3231(lambda: chip).write(now)
    assert chip.registers[:7].hex() == datetime.fromtimestamp(now, UTC).strftime("%S%M%H0%u%d%m%y")
    assert Ds3231(lambda: chip).read() == now


@given(st.binary(min_size=16, max_size=16))
def test_any_registers_give_a_time_in_this_century_or_none(registers):
    chip = ClockChip()
    chip.registers[:] = registers
    now = Ds3231(lambda: chip).read()
    assert now is None or unix(2000, 1, 1) <= now < unix(2100, 1, 1)


def test_a_chip_that_fails_once_is_asked_again_at_once(tmp_path):
    chip = ClockChip()
    Ds3231(lambda: chip).write(now := unix(2030, 1, 1))
    chip.is_answering = False
    rig = Rig(tmp_path, chip=Ds3231(lambda: chip))
    assert rig.client.status().clock_fault and rig.client.status().time is None
    chip.is_answering = True
    rig.wait(3000)
    assert not rig.client.status().clock_fault and rig.client.status().time == now


def test_a_chip_that_missed_a_correction_does_not_undo_it(tmp_path):
    chip = ClockChip()
    rig = Rig(tmp_path, chip=Ds3231(lambda: chip))
    rig.client.set_clock(unix(2099, 1, 1))
    chip.is_answering = False
    rig.client.set_clock(now := unix(2030, 1, 1))
    chip.is_answering = True
    rig.wait(7_200_000)
    rig.boot()
    assert rig.client.status().time == now + 7200


def test_the_chip_keeps_the_time_over_a_reboot_unless_it_cannot_be_believed(tmp_path):
    chip = ClockChip()
    rig = Rig(tmp_path, chip=Ds3231(lambda: chip))
    assert rig.client.status().time is None
    rig.client.set_clock(now := unix(2030, 1, 1))
    rig.settle()
    rig.boot()
    assert rig.client.status().time == now
    chip.registers[15] |= 0x80  # its battery ran out
    rig.boot()
    assert rig.client.status().time is None
    Ds3231(lambda: chip).write(unix(2029, 1, 1))  # earlier than the log's last event
    rig.boot()
    assert rig.client.status().time is None


def test_a_time_servers_word_does_not_come_back_from_the_chip_as_the_truth(tmp_path):
    chip = ClockChip()
    Ds3231(lambda: chip).write(now := unix(2030, 1, 1))
    chip.is_answering = False
    rig = Rig(tmp_path, chip=Ds3231(lambda: chip))
    rig.door.clock.set(now + 1800, is_hearsay=True)
    chip.is_answering = True
    rig.wait(3000)
    rig.boot()
    assert rig.client.status().time == now
