"""The settings page."""

import time

from playwright.sync_api import expect

from device.formats.events import Event
from host.api import backups, log
from host.link.client import LogBatch
from tests.support.waiting import wait_until
from tests.support.web import PASSWORD, check_page


def test_an_owner_changes_the_zone_and_turns_backups_on(service, browse):
    page = browse("owner")
    page.get_by_role("link", name="Settings").click()
    page.get_by_label("Time zone").fill("Asia/Tokio")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("did you mean Asia/Tokyo?")
    check_page(page, "settings")
    page.get_by_label("Time zone").fill("asia/tokyo")
    page.get_by_role("button", name="Save time zone").click()
    page.get_by_role("button", name="Change time zone").click()
    page.get_by_label("Passphrase").fill(PASSWORD)
    page.get_by_label("Type it again").fill(PASSWORD)
    page.get_by_role("button", name="Turn on").click()
    assert service.site.settings.zone == "Asia/Tokyo"
    wait_until(lambda: backups.state(service.site).files, "a backup")


def test_only_a_laxer_rate_is_asked_about(service):
    owner = service.visitor("owner")
    owner.post("/settings/rate", one_in="100000")
    assert "less strict" in owner.post("/settings/rate", one_in="1000").text
    assert service.site.settings.one_in == 100_000
    owner.post("/settings/rate", one_in="1000", confirmed="yes")
    assert service.site.settings.one_in == 1000


def test_events_are_erased_only_once_their_number_is_confirmed(service):
    old = int(time.time()) - 40 * 86_400
    with service.site.record():
        events = [Event(number, old, None, "exit", None, None) for number in range(3)]
        service.site.events.add("front", LogBatch("00", events, 0, 3))
    owner = service.visitor("owner")
    assert 'name="erase" value="3"' in owner.post("/settings/events", period="30 days", confirmed="yes").text
    assert len(log.page(service.site).events) == 3
    owner.post("/settings/events", period="30 days", erase="3", confirmed="yes")
    assert not log.page(service.site).events
