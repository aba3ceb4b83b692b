"""What fits on a door."""

import re

import pytest

from device.formats.roster import MAX_SPANS, MAX_WINDOWS, SCHEDULE_KEY
from host.link.members import DoorHours, Schedule
from host.link.roster import Roster
from tests.support.rig import card_holders, finger

PICO_W, PICO, PICO_2 = 216, 486, 1008


def periods(count):
    return tuple((2 * number + 1, 2 * number + 2) for number in range(count))


@pytest.mark.parametrize(
    ("capacity", "pins", "most"),
    [
        (PICO_W, False, 822),
        (PICO_W, True, 620),
        (PICO, False, 1369),
        (PICO, True, 1032),
        (PICO_2, False, 2562),
        (PICO_2, True, 1932),
    ],
)
def test_the_people_that_the_manual_promises_fit_beside_every_finger(capacity, pins, most):
    assert Roster(card_holders(most, capacity, pins), 1).obstacle("front", capacity) is None
    obstacle = Roster(card_holders(most + 1, capacity, pins), 1).obstacle("front", capacity)
    assert f"its {most + 1:,} people need" in obstacle


@pytest.mark.parametrize(
    ("roster", "words"),
    [
        (Roster(card_holders(3, 3), 1), "at most 2 fingers, not 3"),
        (
            Roster([finger(1, grants=(Schedule(periods(MAX_WINDOWS), periods(1)),))], 1),
            "'person 1'.* 61 periods",
        ),
        (Roster([], 1, hours=DoorHours(Schedule(spans=periods(MAX_SPANS + 1)))), "30 one-off"),
        (Roster([finger(1, cards=(5,)), finger(2, cards=(5,))], 1), "'person 1' and 'person 2'"),
    ],
)
def test_the_limit_that_is_passed_is_named(roster, words):
    assert re.search(words, roster.obstacle("front", 2))


def test_each_distinct_schedule_is_stored_once():
    records = Roster(card_holders(300), 1).contents.records
    assert sum(kind == SCHEDULE_KEY and bool(value) for (kind, _), value in records.items()) == 2


def test_the_suspended_are_named_in_the_log_until_their_room_is_needed(rig):
    ada, others = finger(1, suspended=True, cards=(9,)), [finger(number) for number in range(2, PICO_W + 2)]
    rig.flash(Roster([ada, *others[1:]], 1))
    assert not rig.admits(1) and rig.news()[-1] == "suspended"
    full = Roster([ada, *others], 2)
    assert full.obstacle("front", PICO_W) is None
    rig.flash(full)
    assert not rig.admits(1) and rig.news()[-1] == "no_match"
    assert rig.admits(2) and rig.door.store.by_card(9, 24)
