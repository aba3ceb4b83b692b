"""A secretary's jobs, in a browser, against a simulated door behind Mosquitto."""

import time
from pathlib import Path

import pytest
from playwright.sync_api import expect

from host.api import groups, people
from host.lab.simulation.doorway import Answer, SimulatedDoor
from host.model.access import AccessWords
from tests.support.history import event, hand_over
from tests.support.network.sites import enrol
from tests.support.pico.wiegand_reader import READER
from tests.support.waiting import wait_until
from tests.support.web import PHONE, check_page, follow, press

CARD = 13961168
LIGHTS = {"red_pin": 100, "buzzer_pin": 101, "green_pin": 102}


@pytest.mark.usefixtures("micropython_program")
def test_a_member_joins_is_suspended_and_leaves(service, browse):
    def settle():
        revision = service.site.settings.revision
        service.wait_for(
            "front", lambda standing: standing.site_revision == revision and not standing.is_behind
        )

    door, page = SimulatedDoor(service.door(reader=READER, **LIGHTS), None), browse("staff")
    follow(page, "People")
    check_page(page, "people-empty")
    follow(page, "Add a person")
    page.get_by_label("Name").fill("Ada Lovelace")
    page.get_by_label("Some doors").check()
    page.get_by_label("front").check()
    press(page, "Add person")
    expect(page.get_by_role("alert")).to_contain_text("No hour is ticked")
    check_page(page, "person-form")
    page.get_by_role("radio", name="At any time").check()
    press(page, "Add person")
    page.get_by_label("Number on the card").fill(f"{CARD:010}")
    press(page, "Add card")
    press(page, "Make a PIN")
    pin = page.locator(".secret").inner_text()
    check_page(page, "pin")
    follow(page, "Done")
    settle()
    assert door.keys(f"{pin}#") == Answer.ADMITTED

    follow(page, "Suspend")
    press(page, "Suspend")
    settle()
    door.board.skip(10_000)
    assert door.card(CARD) == Answer.REFUSED
    press(page, "Check")
    expect(page.locator("#why")).to_contain_text("They are suspended.")
    check_page(page, "person")
    follow(page, "Their log")
    wait_until(lambda: "They were suspended" in page.reload().text(), "the refusal")
    check_page(page, "log")

    page.go_back()
    follow(page, "Remove")
    check_page(page, "person-remove")
    press(page, "Remove person")
    settle()
    door.board.skip(10_000)
    assert door.keys(f"{pin}#") == Answer.REFUSED
    follow(page, "Removed people")
    check_page(page, "people-removed")


def test_hours_are_set_by_keyboard_mouse_and_on_a_phone(service, staff, browse):
    def box(name):
        return page.get_by_role("checkbox", name=name)

    def saved():
        press(page, "Save")
        expect(page.get_by_text("Saved the doors")).to_be_visible()
        return groups.get(service.site, "Basic").grants[0].hours

    groups.grant(service.site, "Basic", "front", "Mon 08:30-10:00", replace=True)
    page = browse("staff")
    follow(page, "Groups")
    check_page(page, "groups")
    follow(page, "Basic")
    page.get_by_role("link", name="Change").click()
    page.get_by_role("radio", name="ticked below").focus()
    for key in ("Tab", "ArrowRight", "Shift+ArrowRight", "ArrowRight", "ArrowRight", "Space", "Tab", "Enter"):
        page.keyboard.press(key)
    box("Saturday 22:00").drag_to(box("Sunday 23:00"))
    check_page(page, "group-grant")
    assert saved() == "Mon-Fri 08:30-11:00, 12:00-13:00; Sat-Sun 22:00-24:00"
    check_page(page, "group")

    page.set_viewport_size({"width": PHONE, "height": 800})
    page.get_by_role("link", name="Change").click()
    press(page, "Clear")
    box("Monday 08:00").click()
    page.keyboard.press("Shift+ArrowDown")
    assert saved() == "Mon 08:00-10:00"

    follow(page, "Groups")
    follow(page, "Holidays")
    page.get_by_label("First day").fill("2040-12-25")
    press(page, "Add holiday")
    expect(page.get_by_role("listitem")).to_contain_text("25 Dec 2040")
    check_page(page, "holidays")


def test_a_sheet_is_imported_and_exported(service, staff, browse):
    enrol(service.site, "Ben Okri", 1)
    people.remove(service.site, people.add(service.site, "Cy Twombly").name)
    people.add(service.site, "Zoë Müller", AccessWords(groups="Basic", expires="2030-01-01"))
    Path("club.csv").write_text(
        "name,groups,Valid through\nBen Okri,Basic,\n"
        "Cy Twombly,Basic,2040-06-30\nZoë Müller,Basic,2040-06-30\n",
        encoding="utf-8",
    )
    page = browse("staff")
    follow(page, "People")
    follow(page, "Import")
    check_page(page, "import")
    page.get_by_label("Spreadsheet").set_input_files("club.csv")
    press(page, "Preview")
    check_page(page, "import-questions")
    page.get_by_label("Valid through").select_option(label="Last day")
    page.get_by_label("Cy Twombly is a new person").check()
    press(page, "Preview again")
    expect(page.locator(".badges")).to_contain_text("2 gaining access 1 losing access")
    check_page(page, "import-preview")
    press(page, "Import 3 changes")
    check_page(page, "people")
    with page.expect_download() as saving:
        follow(page, "Export")
    assert "Cy Twombly,none,always,2040-06-30" in saving.value.path().read_text(encoding="utf-8")

    ben, now = people.get(service.site, "Ben Okri").number, int(time.time())
    for moment in (now - 3000, now - 2000, now - 1000):
        hand_over(service.owner, event(moment, "no_match"), event(moment + 5, person=ben))
    follow(page, "Log")
    follow(page, "Often refused")
    expect(page.get_by_role("link", name="Ben Okri")).to_be_visible()
    check_page(page, "often-refused")

    for link in ("Ben Okri", "Ben Okri", "Edit"):
        follow(page, link)
    service.owner("access", "Ben Okri", "--suspend")
    press(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("Somebody else has changed Ben Okri")
    check_page(page, "person-outdated")
