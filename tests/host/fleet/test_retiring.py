"""Retiring a door, or calling it lost, readmits nobody and hides nothing."""

import pytest

from device.formats.messages import COMMIT_UPDATE, RETIRE
from host.database.site import open_site
from tests.support.flashing import refusal
from tests.support.wired import ADA, BEN, copy_of, unplug


@pytest.mark.parametrize(("at", "after"), [(COMMIT_UPDATE, False), (COMMIT_UPDATE, True), (RETIRE, False)])
def test_an_interrupted_retirement_is_undone_by_a_plain_flash(owner, door, wiring, at, after):
    second = copy_of(owner)
    wiring.once(at, unplug, after)
    assert "Not retired" in owner("door", "retire", "front", status=2).stderr
    if not door.admits(ADA):
        assert "--force" in refusal(second)
    owner("flash")
    assert door.admits(ADA)


def test_an_interrupted_retirement_does_not_let_an_old_copy_readmit(owner, door, wiring):
    second = copy_of(owner)
    owner("remove", "Ada")
    owner("flash")
    wiring.once(RETIRE, unplug)
    second("door", "retire", "front", status=2)
    assert "--force" in refusal(second) and not door.admits(ADA) and not door.admits(BEN)


def test_a_door_called_lost_is_erased_if_it_answers(owner, door, wiring):
    wiring.once(RETIRE, door.settle, after=True)
    assert "admits nobody" in owner("door", "retire", "front", "--lost").stdout and not door.admits(ADA)


def test_a_lost_door_names_those_whom_it_still_admits(owner, door, wiring):
    owner("remove", "Ada")
    del wiring.rigs["front"]
    said = owner("door", "retire", "front", "--lost").stdout
    assert "STILL ADMITS Ada, Ben" in said and "cut its power" in said and "admits nobody" not in said


def test_retiring_tells_of_alarms_and_of_people_left_without_a_door(owner, door, wiring):
    wiring.once(RETIRE, door.settle, after=True)
    owner("access", "Ada", "--doors", "front")
    with open_site(owner.folder) as site, site.change():
        site.database.execute("UPDATE fingers SET duress = 1")
    owner("flash")
    assert door.admits(BEN)
    said = owner("door", "retire", "front").stdout
    assert "1 new alarm" in said and "No door is left for Ada:" in said and "STILL" not in said
    assert "duress" in owner("log").stdout
