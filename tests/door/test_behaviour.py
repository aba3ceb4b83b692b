from array import array
from dataclasses import replace

import pytest

from device.door.latch import GRACE_MS, STUCK_BUTTON_MS, TAMPER_QUIET_MS
from device.extraction.verdict import BLANK, PARTIAL, SMUDGED, USABLE
from device.matching.template import FROM_MODULE
from device.settings import MAX_STRIKE_MS
from host.doors.roster import Roster
from tests.door.rig import Rig, finger, minutiae, roster, template

STRANGER = 99


@pytest.fixture
def rig(rig):
    rig.flash(Roster([finger(1, card=1234), finger(2, duress=True)], 1))
    rig.news()
    return rig


def change(rig, **inputs):
    vars(rig.panel).update(inputs)
    rig.wait(10)


def test_the_strike_is_capped_whatever_the_setting_and_however_often_released(tmp_path):
    rig = Rig(tmp_path, settings={"strike_ms": 10**6})
    for _ in range(MAX_STRIKE_MS // 1000):
        rig.door.remote_unlock()
        assert rig.panel.unlocked
        rig.wait(1000)
    assert not rig.panel.unlocked


def test_a_stuck_button_opens_once_and_is_reported(rig):
    change(rig, pressed=True)
    for _ in range(STUCK_BUTTON_MS // 500):
        rig.wait(1000)
    assert rig.panel.openings == 1 and not rig.panel.unlocked
    assert rig.news() == ["exit", "exit_stuck"]


def test_a_button_that_only_excuses_the_opening(tmp_path):
    rig = Rig(tmp_path, settings={"exit_releases": False})
    change(rig, pressed=True)
    change(rig, is_open=True)
    assert rig.panel.openings == 0
    assert rig.news() == ["boot", "exit"]


def test_closing_relocks_and_a_bounce_is_no_alarm(rig):
    rig.touch(template(1))
    change(rig, is_open=True)
    assert rig.panel.unlocked
    change(rig, is_open=False)
    assert not rig.panel.unlocked
    change(rig, is_open=True)
    change(rig, is_open=False)
    assert rig.news() == ["granted"]


def test_forced_and_held_open(rig):
    rig.wait(GRACE_MS)
    change(rig, is_open=True)
    rig.wait(29_900)
    assert rig.news() == ["forced_open"]
    rig.wait(100)
    change(rig, is_open=False)
    assert rig.news() == ["held_open", "held_open_cleared", "forced_open_cleared"]


def test_a_rattling_lid_is_one_alarm_and_opens_nothing(rig):
    for turn in range(40):
        change(rig, tampered=turn % 2 == 0)
    rig.wait(TAMPER_QUIET_MS)
    assert rig.news() == ["tamper", "tamper_cleared"]
    assert rig.panel.openings == 0


def test_duress_looks_like_any_entry(rig):
    assert rig.admits(1) and rig.admits(2)
    assert rig.panel.signals[-1] == rig.panel.signals[-2]
    assert rig.news() == ["granted", "granted", "duress"]


def test_the_card_goes_out_only_on_entry(rig):
    cards = []
    rig.door.send_card = cards.append
    assert [rig.admits(number) for number in (STRANGER, 2, 1)] == [False, True, True]
    assert cards == [1234]


def test_lockout_doubles_to_its_cap(rig):
    lockouts = []
    for _ in range(11):
        rig.touch(template(STRANGER))
        lockouts.append(rig.client.status().lockout_s)
        rig.wait(lockouts[-1] * 1000)
    assert lockouts == [0, 0, 0, 0, 30, 60, 120, 240, 480, 900, 900]
    assert rig.admits(1)
    assert rig.client.status().failures == 0


def test_a_damaged_count_means_lockout(rig):
    (rig.folder / "log" / "guard").write_bytes(b"?")
    rig.boot()
    assert not rig.admits(1)


@pytest.mark.parametrize("verdict", [BLANK, SMUDGED, PARTIAL])
def test_poor_touches_are_neither_compared_nor_counted(rig, verdict):
    for _ in range(10):
        rig.touch(template(1), verdict)
    assert rig.panel.openings == rig.client.status().failures == 0


def test_a_repeated_scan_is_refused_even_after_a_reboot(rig):
    assert rig.admits(1)
    rig.replay(rig.last_image)
    rig.boot()
    rig.replay(rig.last_image)
    assert rig.panel.openings == 1
    assert rig.news() == ["granted", "repeated_scan", "boot", "repeated_scan"]


def test_no_guess_is_compared_unless_it_can_be_counted(rig):
    guard = rig.folder / "log" / "guard"
    guard.unlink()
    guard.mkdir()
    assert not rig.admits(1)
    change(rig, pressed=True)
    assert rig.panel.unlocked
    assert rig.news() == ["storage_fault", "exit"]


def test_a_touch_for_enrolment_opens_nothing_and_cannot_be_replayed(rig, monkeypatch):
    monkeypatch.setattr("time.sleep", lambda _: rig.touch(template(1)))
    assert rig.client.capture() == [(USABLE, template(1))]
    rig.replay(rig.last_image)
    assert rig.panel.openings == 0
    assert rig.admits(1)


def test_an_enrolment_that_nobody_attends_ends(rig):
    rig.door.touches.enrol(30, False)
    rig.wait(31_000)
    assert rig.admits(1)


class TestFastPath:
    """The stand-in recognizer knows the module's minutiae of finger 1 only."""

    @pytest.fixture
    def rig(self, rig):
        recognizer = rig.door.touches.recognizer

        def load_minutiae(points, count, origin):
            recognizer.probe = template(1 if points[0] == minutiae(1)[0][0] else STRANGER, origin)
            return USABLE

        recognizer.load_minutiae = load_minutiae
        self.fingers = [replace(finger(1), template=template(1, FROM_MODULE)), finger(2)]
        rig.flash(Roster(self.fingers, 2, fast_path="module"))
        return rig

    def test_minutiae_alone_open(self, rig):
        rig.reader.minutiae = array("H", minutiae(1)[0])
        rig.wait(10)
        assert rig.panel.unlocked

    @pytest.mark.parametrize("points", [None, array("H", [1, 2, 3, 0])])
    def test_the_image_has_the_last_word(self, rig, points):
        rig.reader.minutiae = points
        assert rig.admits(2)
        rig.reader.minutiae = points
        assert not rig.admits(STRANGER)
        assert rig.client.status().failures == 1

    def test_minutiae_are_ignored_unless_the_roster_says_so(self, rig):
        rig.flash(Roster(self.fingers, 3))
        rig.reader.minutiae = array("H", minutiae(1)[0])
        assert not rig.admits(STRANGER)

    def test_a_module_that_no_template_suits_is_a_fault_and_not_a_failure(self, rig):
        rig.flash(replace(roster([], 3), fingers=self.fingers[:1], fast_path="module"))
        assert not rig.admits(1)
        status = rig.client.status()
        assert not status.sensor_ok and status.failures == 0
