"""The pages about groups and holidays."""

import html
import re

from playwright.sync_api import expect

from host.api import groups, holidays, people
from host.model.access import AccessWords
from host.model.grants import Grant
from tests.support.office import fields, problems, words
from tests.support.web import follow, press


def link(visitor, action):
    return html.unescape(
        re.search(rf'"(/groups/{action}\?[^"]*grant=\w+)"', visitor.get("/groups/edit?name=Basic").text)[1]
    )


def grants(service, name="Basic"):
    return groups.get(service.site, name).grants


def test_a_group_is_made_given_hours_and_renamed(service, staff):
    assert "already a group" in problems(staff.post("/groups/add", name="basic"))["name"]
    url = staff.post("/groups/add", name="Night & day").location
    assert "where" in problems(staff.submit(url))
    assert "week" in problems(staff.submit(url, where="all"))
    slip = staff.submit(
        url, where="some", doors="shop", week=["0-60", "90-120"], holiday_hours="Mon 10:00-12:00"
    )
    assert "name days" in problems(slip)["holiday_hours"] and not grants(service, "Night & day")
    always = staff.submit(url, slip, when="written", hours="always", holiday_hours="10:00-12:00")
    assert "stays so on holidays" in problems(always)["holiday_hours"]
    staff.submit(url, slip, holiday_hours="10:00-12:00")
    staff.post(url.replace("/grant", "/edit"), name="Night")
    assert grants(service, "Night") == (Grant(("shop",), "Mon 00:00-01:00, 01:30-02:00", "10:00-12:00"),)


def test_back_after_a_refused_form_opens_the_form(service, staff, browse):
    page = browse("staff")
    follow(page, "Groups")
    for name in ("basic", "BASIC", "Night"):
        page.get_by_label("Name of a new group").fill(name)
        with page.expect_request("**/groups/add"):
            press(page, "Add group")
        page.wait_for_load_state()
    expect(page.get_by_role("status")).to_contain_text("Added Night")
    page.go_back()
    expect(page.get_by_role("heading", level=1)).to_have_text("Groups")
    expect(page.get_by_role("alert")).to_have_count(0)


def test_changing_one_grant_keeps_its_minutes_and_the_other_grants(service, staff):
    groups.grant(service.site, "Basic", "front", "Sun 22:15-02:45", "always", replace=True)
    first, second = groups.grant(service.site, "Basic", "shop", "always").group.grants
    staff.submit(link(staff, "grant"), doors=["front", "shop"])
    assert grants(service) == (first._replace(doors=("front", "shop")), second)


def test_a_further_grant_that_was_meant_as_a_limit_is_refused(service, staff):
    answer = staff.submit("/groups/grant?name=Basic", where="some", doors="front", week="540-600")
    assert "limits nothing" in words(answer) and len(grants(service)) == 1


def test_an_old_page_touches_no_grant_that_has_changed(service, staff):
    change, revoke = link(staff, "grant"), link(staff, "revoke")
    form = staff.get(change)
    theirs = groups.grant(service.site, "Basic", "shop", "Sat 10:00-11:00", replace=True).group.grants
    for url in (change, revoke):
        assert "Somebody else has changed Basic" in words(staff.submit(url, form, confirmed="yes"))
    assert grants(service) == theirs
    groups.remove(service.site, "Basic")
    assert staff.post("/groups/grant?name=Basic", **fields(form)).status_code == 404


def test_removing_asks_first_and_says_who_is_left_out(service, staff):
    people.add(service.site, "Ada", AccessWords(groups="Basic"))
    assert "1 member" in words(staff.post(link(staff, "revoke"))) and grants(service)
    staff.post(link(staff, "revoke"), confirmed="yes")
    assert not grants(service)
    assert "1 member" in words(staff.post("/groups/remove?name=Basic")) and groups.names(service.site)
    answer = staff.post("/groups/remove?name=Basic", True, confirmed="yes")
    assert "leaves 1 person with no door" in words(answer) and "no groups yet" in words(answer)


def test_holidays_are_added_and_removed(service, staff):
    assert "is past" in problems(staff.post("/holidays/add", first="2020-12-24"))["first"]
    assert "before" in problems(staff.post("/holidays/add", first="2040-12-24", last="2040-12-01"))["last"]
    answer = staff.post("/holidays/add", True, first="2040-12-24", last="2040-12-26", name="Christmas")
    assert "24 Dec 2040 to 26 Dec 2040 Christmas" in words(answer)
    url = re.search(r'"(/holidays/remove[^"]*)"', answer.text)[1]
    assert "Remove the holiday" in words(staff.post(url)) and holidays.listed(service.site)
    assert "until they are back: front, shop" in words(staff.post(url, True, confirmed="yes"))
    assert not holidays.listed(service.site)
