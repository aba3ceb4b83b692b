"""`ridgelatch demo --web`, as a newcomer runs it, on a Python that has only what Windows has."""

import re
import sys

from playwright.sync_api import expect

from host.firmware.source import ROOT
from tests.support.web import check_page
from tests.support.web_demo import web_demo

WITHOUT_POSIX = sys.executable, ROOT / "tests/system/packaging/windows.py"


def test_a_newcomer_opens_a_door_and_enrols_somebody(chromium, tmp_path):
    def at_door(button, answer):
        page.get_by_role("button", name=re.compile(button)).click()
        expect(page.get_by_role("status")).to_contain_text(answer)

    with (
        web_demo(WITHOUT_POSIX, tmp_path) as (said, entrance),
        chromium.new_context() as first,
        chromium.new_context() as second,
    ):
        page, other = first.new_page(), second.new_page()
        page.goto(entrance)
        at_door("Ada.*finger at front", "admitted")
        check_page(page, "practice")
        at_door("Ben.*card at workshop", "refused")
        at_door("Dana.*finger at front", "refused")

        page.get_by_role("navigation").get_by_role("link", name="People").click()
        page.get_by_role("link", name="Dana Moreau").click()
        page.get_by_role("link", name="Enrol a finger").click()
        page.get_by_label("in person").check()
        page.get_by_role("button", name="Start").click()
        for touch in range(1, 10):
            state = page.get_by_text(re.compile(f"Touch {touch} at|It passed the test"))
            if "passed" in state.inner_text():
                break
            if touch == 3:
                check_page(page, "practice-enrol")
            page.get_by_role("button", name="Dana’s finger").click()
        page.get_by_role("link", name="Done").click()
        page.get_by_role("link", name="Tap a card").click()
        page.get_by_role("button", name="Start").click()
        expect(page.get_by_text("Tap the card on")).to_be_visible()
        page.get_by_role("button", name="Dana’s card").click()
        expect(page.get_by_text("Gave Dana Moreau the card")).to_be_visible()
        page.get_by_role("link", name="Practice", exact=True).click()
        at_door("Dana.*finger at front", "admitted")

        other.goto(entrance)  # which works only once
        other.get_by_label("Name").fill("practice")
        other.get_by_label("Password").fill(re.search(r"password (\S+)", said)[1])
        other.keyboard.press("Enter")
        expect(other.get_by_role("heading", name="Things to try")).to_be_visible()


def test_it_takes_no_option_of_the_other_demo(newcomer):
    assert "leave out" in newcomer.refused("demo", "--web", "--json")
