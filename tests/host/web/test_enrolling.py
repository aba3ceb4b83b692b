import re
from itertools import count
from types import SimpleNamespace

import pytest
import serial
from playwright.sync_api import expect
from serial.tools import list_ports
from serial.tools.list_ports_common import ListPortInfo

from device.formats.settings import DEFAULTS
from host.api import admins, modes, people
from host.api.enrolling import desk_ports
from host.lab.simulation.doorway import SPARE_PINS, Answer, SimulatedDoor
from host.lab.simulation.fingers import impression
from host.lab.simulation.sensors.simulated_sensor import SimulatedSensor
from host.lab.simulation.sensors.terminal import serve
from tests.support.network.sites import enrol
from tests.support.pico.wiegand_reader import READER
from tests.support.waiting import wait_until
from tests.support.web import check_page


@pytest.fixture
def ada(service):
    return people.add(service.site, "Ada <b>")


@pytest.fixture
def desk(service, monkeypatch):
    """A sensor that the computer lists among its serial ports."""
    sensor = SimulatedSensor("r307", pace=0)
    port = service.stack.enter_context(serve(sensor))
    monkeypatch.setattr(list_ports, "comports", lambda: [ListPortInfo(port)])
    return SimpleNamespace(sensor=sensor, port=port, place=f"desk {port}")


def form(person):
    return f"/people/{person.number}/fingers/enrol"


def begin(visitor, person, place, query="", **fields):
    answer = visitor.post(form(person) + query, place=place, consent="signed form", **fields)
    assert answer.status_code == 303, answer.text
    return answer.location


def shows(visitor, sitting, words):
    return wait_until(lambda: words in (text := visitor.get(f"{sitting}/live").text) and text, words)


def fingers(service, person):
    return service.site.people.numbered(person.number).fingers


def test_a_finger_is_enrolled_at_a_door_while_a_removal_reaches_another(service, browse, ada):
    enrol(service.site, "Ben", 2)
    service.door("front", sensor := SimulatedSensor("r307", pace=0))
    service.door("back")
    page, received = browse("staff"), []
    page.goto(f"/people/{ada.number}")
    page.get_by_role("link", name="Enrol a finger").click()
    page.get_by_label("Sensor").select_option(label="Door front")
    page.get_by_label("Which finger").fill("right index")
    page.get_by_role("button", name="Start").click()
    expect(page.get_by_role("alert")).to_contain_text("Without consent")
    check_page(page, "enrol-form")
    page.get_by_label("signed a form").check()
    page.on("response", lambda answer: received.append(answer.headers.get("content-type", "")))
    page.get_by_role("button", name="Start").click()
    for number, words in enumerate(("Press the middle", "its tip", "its left side", "Now a test")):
        expect(page.get_by_text(words)).to_be_visible()
        if number == 2:
            check_page(page, "enrol-touch")
            assert 40 < page.locator(".coverage .seen").count() <= 100
            people.remove(service.site, "Ben")
            service.wait_for("back", lambda door: door.status.fingers == 0)
        sensor.queue([impression(1, number)])
    expect(page.get_by_text("It passed the test touch")).to_be_visible()
    check_page(page, "enrol-done")
    assert not any(kind.startswith("image/") and "svg" not in kind for kind in received)
    assert [(each.label, each.consent) for each in fingers(service, ada)] == [("right index", "signed form")]
    service.wait_for("front", lambda door: door.status.fingers == 1 and not door.is_behind)


def test_a_card_is_tapped_at_a_door(service, browse, ada):
    door = SimulatedDoor(service.door("front", reader=READER, **SPARE_PINS), None)
    page = browse("staff")
    page.goto(f"/people/{ada.number}")
    page.get_by_role("link", name="Tap a card").click()
    check_page(page, "tap-form")
    page.get_by_role("button", name="Start").click()
    expect(page.get_by_text("Tap the card on the reader of front")).to_be_visible()
    check_page(page, "tap-wait")
    page.get_by_role("button", name="Cancel").click()
    page.get_by_role("link", name="Try again").click()
    page.get_by_role("button", name="Start").click()
    expect(page.get_by_text("Tap the card on the reader of front")).to_be_visible()
    assert door.card(1234567) is not Answer.ADMITTED
    expect(page.get_by_text("Gave Ada <b> the card")).to_be_visible()
    assert service.site.people.numbered(ada.number).cards == (1234567,)


def test_at_a_desk_the_browser_gets_only_words_and_a_grid_and_a_weak_finger_is_named(service, ada, desk):
    staff = service.visitor("staff")
    sitting = begin(staff, ada, desk.place)
    desk.sensor.queue([impression(1, 0)])
    drawn = re.search("<svg.*</svg>", shows(staff, sitting, "its tip"), re.S)[0]
    assert set(re.findall(r"<(\w+)", drawn)) == {"svg", "rect"} and drawn.count("<rect") == 101
    assert set(re.findall(r'opacity="(.*?)"', drawn)) <= {"0.25", "0.5", "0.75", "1.0"}
    assert service.visitor("owner").get(sitting).status_code == 404
    desk.sensor.queue(impression(int(finger), number) for number, finger in enumerate("1121314", 1))
    ending = shows(staff, sitting, "data-finished")
    assert "This finger is weak" in ending and "--replace" not in ending
    (old,), before = fingers(service, ada), service.site.people.templates()

    desk.sensor.queue(impression(1, number) for number in count(10))
    shows(staff, begin(staff, ada, desk.place, f"?replace={old.label}"), "passed the test")
    (new,) = fingers(service, ada)
    assert new.label == old.label and service.site.people.templates()[new.id] != before[old.id]


def test_only_a_listed_sensor_is_opened(service, ada, desk, tmp_path, monkeypatch):
    opened, staff = [], service.visitor("staff")
    monkeypatch.setattr(serial, "Serial", lambda *arguments, **options: opened.append(arguments))
    (tmp_path / "file").touch()
    for place in (f"desk {tmp_path / 'file'}", "desk loop://", desk.port, f"door {desk.port}", ""):
        answer = staff.post(form(ada), place=place, consent="signed form")
        assert answer.status_code == 422 and "Choose one of these" in answer.text
    assert not opened


def test_a_doors_port_is_not_offered_as_a_desk(service, ada, desk):
    assert list(desk_ports(service.site)) == [desk.port]
    with service.site.change():
        service.site.doors.register(DEFAULTS | {"name": "front"}, desk.port)
    assert not desk_ports(service.site)


@pytest.mark.parametrize("how", ["cancel", "leave", "demote"])
def test_one_that_is_given_up_saves_nothing_and_frees_the_sensor(service, ada, desk, monkeypatch, how):
    staff, owner = service.visitor("staff"), service.visitor("owner")
    sitting = begin(staff, ada, desk.place)
    desk.sensor.queue(impression(1, number) for number in range(3))
    shows(staff, sitting, "Now a test")
    assert "wait until that has ended" in owner.post(form(ada), place=desk.place, consent="in person").text
    (running,) = service.app.extensions["sittings"]._running()
    with monkeypatch.context() as patch:
        if how == "cancel":
            staff.post(f"{sitting}/cancel")
        elif how == "leave":
            patch.setattr("host.web.sittings.UNWATCHED_S", 0.2)
        else:
            admins.set_role(service.site, "staff", "viewer")
        assert "Nothing was saved" in wait_until(lambda: running.ending, "its end").words
    assert not fingers(service, ada)
    again = begin(owner, ada, desk.place)
    shows(owner, again, "Press the middle")
    owner.post(f"{again}/cancel")


def test_a_lockdown_ends_an_enrolment_at_that_door(service, ada):
    service.door("front")
    staff = service.visitor("staff")
    sitting = begin(staff, ada, "door front")
    shows(staff, sitting, "Press the middle")
    modes.lock_down(service.site, ["front"])
    shows(staff, sitting, "locked down meanwhile")


def test_a_real_service_has_no_practice_routes(service):
    assert not [rule for rule in service.app.url_map.iter_rules() if "practice" in rule.rule + rule.endpoint]
