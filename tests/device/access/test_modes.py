"""Orders, open hours and lockdown at one door."""

import errno
from dataclasses import replace
from unittest import mock

import pytest

from device.formats import orders
from device.formats.messages import ORDER_MODE
from device.formats.orders import OPENING_FILE, pack_order, unpack_mode_state
from device.formats.roster import INDEX_FILE
from device.formats.template import SMUDGED
from host.errors import Conflict
from host.link.channel import Refused
from host.link.members import DoorHours, MemberFinger, Schedule
from host.link.orders import NoRight, give
from sensor_drivers.sensor import GRANTED
from tests.support.rig import Rig, finger, roster, template

NOON = 1_906_545_600
HOUR_MS = 3_600_000
OPEN_AT_NOON = DoorHours(open=Schedule(spans=((NOON, NOON + 3600),)))
MEMBER, STRANGER, FORCED = 1, 2, 3


@pytest.fixture
def door(tmp_path):
    """Makes a door in its hour of being open."""

    def make(**settings):
        rig = Rig(tmp_path, settings={"may_open": True, "continuous_duty": True} | settings)
        forced = finger(FORCED)._replace(fingers=(MemberFinger(template(FORCED), duress=True),))
        rig.flash(replace(roster([], hours=OPEN_AT_NOON), members=[finger(MEMBER), forced]))
        rig.client.set_clock(NOON)
        rig.news()
        rig.wait(10)
        rig.wait(10)
        return rig

    return make


def releases(rig, person):
    rig.touch(template(person))
    rig.wait(10)
    is_released = rig.panel.unlocked
    rig.wait(3000)
    return is_released


def ask(rig, *order):
    return unpack_mode_state(rig.client.link.request(ORDER_MODE, pack_order(*order)))


def test_a_door_without_the_right_opens_for_no_order_and_no_hours(door):
    rig = door(may_open=False)
    with pytest.raises(NoRight, match="may_open"):
        give(rig.client, orders.UNLOCK)
    assert ask(rig, orders.UNLOCK, 0, 60).outcome == orders.HAS_NO_RIGHT
    assert not rig.admits(STRANGER) and not rig.panel.openings
    assert give(rig.client, orders.BEGIN_LOCKDOWN).is_locked_down


@pytest.mark.parametrize("order", [orders.UNLOCK, orders.END_LOCKDOWN, orders.CLEAR_LOCKOUT, orders.RESUME])
def test_an_order_that_widens_access_is_refused_when_late(door, order):
    rig = door()
    rig.wait(HOUR_MS)
    given_at_s = give(rig.client, orders.ASK).uptime_s
    rig.wait(11_000)
    assert ask(rig, order, given_at_s).outcome == orders.TOO_LATE
    rig.boot()
    assert ask(rig, order, given_at_s).outcome == orders.TOO_LATE and not rig.panel.unlocked


def test_an_unlock_cannot_be_replayed(door):
    rig = door()
    rig.wait(HOUR_MS)
    give(rig.client, orders.UNLOCK)
    assert rig.panel.unlocked
    recorded = rig.loop.sent[-1]
    for between in (lambda: None, rig.client.status, rig.boot):
        rig.wait(3000)
        between()
        rig.loop.send(recorded)
        assert not rig.door.latch.unlocked


@pytest.mark.parametrize("body", [b"", pack_order(7), pack_order(orders.UNLOCK, 0, 86_401), bytes(10)])
def test_a_malformed_order_is_refused(rig, body):
    with pytest.raises(Refused):
        rig.client.link.request(ORDER_MODE, body)


@pytest.mark.parametrize("is_rated", [True, False])
def test_no_alarm_while_open_and_the_held_open_time_starts_at_the_end(door, is_rated):
    rig = door(continuous_duty=is_rated)
    for is_open in (True, False, True):
        rig.panel.is_open = is_open
        rig.wait(10)
        rig.wait(60_000)
        assert rig.panel.unlocked == is_rated
    rig.wait(HOUR_MS)
    rig.wait(29_000)
    assert rig.news() == ["open_hours_began", "open_hours_ended"] and not rig.panel.unlocked
    rig.wait(2000)
    assert rig.news() == ["held_open"]


def test_any_touch_gets_the_same_welcome_and_none_is_counted(door):
    rig = door(continuous_duty=False, strike_ms=1000)
    assert not rig.panel.unlocked
    assert all(releases(rig, person) for person in 6 * [STRANGER] + [MEMBER, FORCED])
    rig.touch(template(STRANGER), SMUDGED)
    assert rig.door.latch.unlocked and set(rig.panel.signals) == {GRANTED}
    assert rig.news() == ["open_hours_began", *8 * ["open_entry"], "duress", "open_entry"]
    assert rig.client.status().failures == 0


def test_a_crowd_neither_overheats_the_coil_nor_holds_up_the_exit(door):
    rig, heat_ms = door(continuous_duty=False), 0
    for _ in range(200):
        rig.touch(template(STRANGER))
        heat_ms = heat_ms + 500 if rig.door.latch.unlocked else max(heat_ms - 500, 0)
        rig.wait(500)
        assert heat_ms <= 18_000
    rig.door.latch.relock()
    rig.panel.pressed = True
    rig.wait(10)
    assert rig.panel.unlocked


def test_a_lockout_does_not_outlast_the_start_of_open_hours_or_end_with_it(door):
    rig = door(continuous_duty=False)
    give(rig.client, orders.LOCK)
    assert not any(rig.admits(person) for person in 5 * [STRANGER] + [MEMBER])
    give(rig.client, orders.RESUME)
    assert releases(rig, STRANGER)
    give(rig.client, orders.LOCK)
    assert not rig.admits(MEMBER)
    give(rig.client, orders.CLEAR_LOCKOUT)
    assert rig.news()[-1] == "lockout_cleared"
    rig.boot()
    assert rig.client.status().failures == 0 and rig.admits(MEMBER)


def test_lockdown_ends_an_entry_but_not_an_exit_and_still_hears_duress(door):
    rig = door()
    rig.panel.pressed = True
    rig.wait(10)
    give(rig.client, orders.BEGIN_LOCKDOWN)
    rig.wait(2000)
    assert rig.panel.unlocked
    rig.wait(1000)
    assert not rig.panel.unlocked and not rig.admits(FORCED)
    with pytest.raises(Conflict, match="locked down"):
        give(rig.client, orders.UNLOCK)
    assert (
        rig.news()[1:] == "lockdown open_hours_ended refused_in_lockdown duress refused_in_lockdown".split()
    )
    give(rig.client, orders.LOCK)
    give(rig.client, orders.END_LOCKDOWN)
    rig.touch(template(MEMBER))
    assert rig.panel.unlocked
    give(rig.client, orders.BEGIN_LOCKDOWN)
    rig.wait(10)
    assert not rig.panel.unlocked


def test_a_flash_that_cannot_be_written_never_keeps_the_door_open(door):
    def fail(_):
        raise OSError(errno.EIO, "worn")

    rig = door()
    rig.door.modes.save = rig.door.modes.opening.save = fail
    rig.wait(HOUR_MS)
    rig.wait(10)
    assert not rig.panel.unlocked and rig.admits(MEMBER)
    for order in (orders.BEGIN_LOCKDOWN, orders.END_LOCKDOWN):
        with pytest.raises(Refused, match="could not write"):
            give(rig.client, order)
        assert not rig.admits(MEMBER)


@pytest.mark.parametrize(
    ("file", "meanwhile"), [(OPENING_FILE, orders.CUT_SHORT), (INDEX_FILE, orders.NOT_DUE)]
)
def test_a_lock_outlasts_a_damaged_note_of_it_or_a_damaged_roster(door, file, meanwhile):
    rig = door()
    give(rig.client, orders.LOCK)
    (rig.folder / file).write_bytes(bytes(10))
    rig.boot()
    rig.client.set_clock(NOON + 60)
    assert give(rig.client, orders.ASK).open_hours == meanwhile
    rig.flash(roster([MEMBER], hours=OPEN_AT_NOON))
    assert give(rig.client, orders.ASK).open_hours == orders.CUT_SHORT and not rig.door.latch.unlocked


def test_a_lock_outlasts_a_fault_in_reading_the_hours(door):
    rig = door()
    give(rig.client, orders.LOCK)
    with mock.patch.object(rig.door.store, "find", side_effect=OSError(errno.EIO, "worn")):
        rig.wait(60_000)
        rig.wait(10)
        rig.wait(10)
    rig.wait(60_000)
    assert give(rig.client, orders.ASK).open_hours == orders.CUT_SHORT and not rig.door.latch.unlocked


def test_a_time_server_alone_opens_no_door(door):
    rig = door()
    rig.boot()
    rig.door.clock.set(NOON + 60, is_hearsay=True)
    assert not rig.admits(STRANGER)
    assert rig.admits(MEMBER) and rig.door.latch.unlocked


def test_retiring_ends_an_unlock(door):
    rig = door()
    ask(rig, orders.UNLOCK, 0, 7200)
    rig.client.retire()
    rig.wait(10)
    assert not rig.panel.unlocked


def test_a_clock_set_back_reopens_nothing_even_after_a_power_cut(door):
    rig = door()
    rig.wait(HOUR_MS)
    for _ in range(2):
        rig.client.set_clock(NOON + 1800)
        assert give(rig.client, orders.ASK).open_hours == orders.SET_BACK and not rig.door.latch.unlocked
        rig.news()
        rig.boot()
    rig.client.set_clock(NOON + 1800)
    assert give(rig.client, orders.RESUME).open_hours == orders.IN_FORCE
