"""A module's own minutiae, through the real recognizer."""

from array import array
from dataclasses import replace
from functools import cache

import pytest

from device.formats.template import FROM_MODULE
from device.recognition.recognizer import Recognizer
from host.lab.simulation.fingers import impression
from host.link.roster import Roster, RosterEntry
from host.prints import engine
from tests.support.rig import Rig, finger, minutiae, template

BY_MODULE, BY_IMAGE, STRANGER = 1, 2, 99


@cache
def fingers():
    engine.accelerate()
    return [
        replace(finger(BY_MODULE), template=template(BY_MODULE, FROM_MODULE)),
        RosterEntry(BY_IMAGE, "by image", engine.extract(impression(BY_IMAGE, 1)).record),
    ]


@pytest.fixture
def rig(tmp_path):
    rig = Rig(tmp_path, recognizer=Recognizer())
    rig.reader.size = (256, 288, 8, 500)
    rig.flash(Roster(fingers(), 2, fast_path="module"))
    rig.news()
    return rig


def admits(rig, points, image_of):
    rig.reader.minutiae = None if points is None else array("H", [part for each in points for part in each])
    rig.replay(bytearray(impression(image_of, 1).tobytes()))
    admitted = rig.panel.unlocked
    rig.wait(3000)
    return admitted


def test_minutiae_alone_open(rig):
    assert admits(rig, minutiae(BY_MODULE), STRANGER)


@pytest.mark.parametrize(
    "points",
    [None, [], minutiae(BY_MODULE)[:3], minutiae(STRANGER)],
    ids=["no file", "the module calls it poor", "too few", "no match"],
)
def test_the_image_has_the_last_word(rig, points):
    assert admits(rig, points, BY_IMAGE)
    assert not admits(rig, points, STRANGER)
    assert rig.client.status().failures == 1
    assert rig.news() == ["granted", "no_match"]


def test_minutiae_are_ignored_unless_the_roster_says_so(rig):
    rig.flash(Roster(fingers(), 3))
    assert not admits(rig, minutiae(BY_MODULE), STRANGER)


def test_a_module_that_no_template_suits_is_a_fault_and_not_a_failure(rig):
    rig.flash(Roster(fingers()[:1], 3, fast_path="module"))
    assert not admits(rig, None, BY_MODULE)
    status = rig.client.status()
    assert not status.sensor_ok and status.failures == 0
