"""What a secretary reads after the daily jobs is true, and names a remedy that they have."""

import pytest

from host.api import changes
from host.fleet.keeping import keeper, tender
from tests.support.network.sites import register
from tests.support.waiting import wait_until


@pytest.mark.usefixtures("micropython_program")
def test_the_page_after_an_order_shows_the_state_that_it_brought(service, monkeypatch):
    service.door(may_open=True)
    owner = service.visitor("owner")
    wait_until(lambda: "Old roster erased" in owner.get("/log").text, "the erasure")
    monkeypatch.setattr(tender, "POLL_S", 3600)
    monkeypatch.setattr(keeper, "REFRESH_S", 30)
    owner.post("/door/unlock?name=front", until="23:59", confirmed="yes")
    assert service.state("front").modes.mode == "unlocked"
    owner.post("/door/lock?name=front")
    assert service.state("front").modes.mode == "normal"

    slip = owner.post("/door/hours?name=front", days="Mon", opens="15:00", closes="09:00").text
    assert "could be a slip" in slip and "write them like" not in slip

    service.owner("add", "Ada")
    service.owner("card", "add", "Ada", 1001)
    for command in (("access", "Ada", "--suspend"), ("remove", "Ada")):
        said = service.owner(*command).output
        assert "service" in said and "ridgelatch flash" not in said


def test_a_card_that_is_taken_is_freed_on_the_page(service):
    service.owner("add", "Ada")
    service.owner("card", "add", "Ada", 1001)
    staff = service.visitor("staff")
    ben = staff.post("/people/add", name="Ben", where="none").location
    assert "remove that one on their page" in staff.post(f"{ben}/cards", card="1001").text


def test_the_record_gives_a_new_person_no_past(service):
    service.owner("add", "Ada", "--doors", "none", "--expires", "2098-01-31")
    service.owner("access", "Ada", "--suspend")
    service.owner("access", "Ada", "--resume")
    assert [each.lines for each in changes.latest(service.site, 3)] == [
        ["Ada: no longer suspended"],
        ["Ada: suspended"],
        ["Ada: added", "Ada: doors none", "Ada: last day 2098-01-31"],
    ]


def test_the_record_names_no_bookkeeping_of_a_new_door_or_group(service):
    service.visitor("staff").post("/groups/add", name="members")
    assert changes.latest(service.site, 1)[0].lines == ["Group members: added"]
    with service.site.change():
        door = register(service.site, service.broker, "front")
        service.site.doors.installed(door, door.settings | {"may_open": True}, None)
    assert changes.latest(service.site, 1)[0].lines == ["Door front: added"]
