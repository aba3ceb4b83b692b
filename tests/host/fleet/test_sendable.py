"""What a full door is sent, when what it holds already comes to need more room."""

from dataclasses import replace

import pytest

from device.formats.events import GRANTED, OUTSIDE_HOURS
from host.fleet.sendable import sendable
from host.link.holdings import excess, holdings
from host.link.members import Schedule
from host.link.roster import Roster, room
from tests.support.flashing import SMALL
from tests.support.rig import Rig, card_holders

MONDAY = 4 * 86_400


@pytest.fixture
def narrow(tmp_path):
    """Fills a door, and flashes it with fewer hours for so many. Gives its store, and whom it lacks."""
    rig = Rig(tmp_path, blocks=SMALL)
    status = rig.client.status()
    people = card_holders(1000)
    while (over := Roster(people, 1).size - room(status.capacity)) > 0:
        del people[-max(over // 50, 1) :]
    full = Roster(people, 1)
    rig.flash(full)

    def change(count):
        def odd_hours(number):
            return (Schedule(tuple((at, at + 1) for at in range(500 + number, 620 + number, 4))),)

        wanted = replace(full, revision=2).amended(
            lambda each: each._replace(grants=odd_hours(each.number)) if each.number <= count else each
        )
        sent, obstacle = sendable("front", wanted, status, holdings(full))
        rig.flash(sent)
        assert "people need" in obstacle and not any(excess(holdings(sent), holdings(wanted), "UTC"))
        assert [sent.ruling(1, MONDAY + 60 * minute) for minute in (501, 502)] == [GRANTED, OUTSIDE_HOURS]
        return rig.door.store, [each for each in people if not rig.door.store.by_card(each.cards[0], 32)]

    return change


def test_narrower_hours_cost_some_names_before_they_cost_anybody_their_entry(narrow):
    store, left_out = narrow(5)
    assert not left_out
    assert store.name_of(1) == "Member Name 0001"


def test_people_are_left_out_only_when_no_name_is_left_to_drop(narrow):
    store, left_out = narrow(100)
    assert left_out and min(each.number for each in left_out) > 100
    assert store.name_of(1) == ""
