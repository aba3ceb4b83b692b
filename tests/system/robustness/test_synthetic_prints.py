"""Owners get in and strangers stay out, however roughly a module treats the print."""

import itertools
from functools import cache

import numpy as np
import pytest

from device.formats.template import BLANK, PARTIAL, SMUDGED, USABLE
from host.errors import RidgelatchError
from host.lab.simulation import spoilers
from host.lab.simulation.fingers import impression
from host.prints import engine
from host.prints.decision import default_threshold
from host.prints.enrolment import enrol
from tests.support.sensors import bad_touches
from tests.system.robustness.door import Door, seen

OWNERS, STRANGERS = range(10), range(10, 16)
ADMITTED = 0.9


def unspoiled(image, seed):
    return image


@cache
def door_of(spoil=unspoiled, **pose):
    return Door({finger: [spoil(impression(finger, n, **pose), n) for n in range(3)] for finger in OWNERS})


def check(door, spoil=unspoiled, **pose):
    owners, strangers = (
        door.tally([(finger, spoil(impression(finger, 3, **pose), finger + 3)) for finger in fingers])
        for fingers in (OWNERS, STRANGERS)
    )
    assert owners.mistaken == strangers.mistaken == 0
    assert owners.admitted >= ADMITTED


@pytest.mark.parametrize("degrees", [0, 35, 70, 90, 135, 180, 215, 270, 310])
def test_any_rotation(degrees):
    check(door_of(), degrees=degrees)


@pytest.mark.parametrize("period", [6.5, 7, 8, 10.5, 12])
def test_fine_and_coarse_ridges(period):
    check(door_of(period=period), period=period)


@pytest.mark.parametrize("shift", [(70, 0), (-70, 0), (0, 80), (0, -80), (55, -55)])
def test_off_centre(shift):
    check(door_of(), shift=shift)


SPOILERS = {
    "9 grey levels": lambda image, seed: bad_touches.few_greys(image, 9),
    "9 dark grey levels": lambda image, seed: bad_touches.few_greys(image, 9) - 119,
    "6 grey levels": lambda image, seed: bad_touches.few_greys(image, 6),
    "wet": bad_touches.wet,
    "dry": bad_touches.dry,
    "band and dirt": lambda image, seed: spoilers.marked(image, 1),
}


@pytest.mark.parametrize("name", SPOILERS)
def test_a_spoiled_touch_after_a_clean_enrolment(name):
    check(door_of(), SPOILERS[name])


@pytest.mark.parametrize("name", SPOILERS)
def test_spoiled_at_enrolment_too(name):
    check(door_of(SPOILERS[name]), SPOILERS[name])


@pytest.mark.parametrize("sensor", range(3))
def test_a_sensors_marks_are_not_agreement_between_fingers(sensor):
    def scores(sensor_of):
        """Every finger lies square on the glass, so that the marks line up when the flows do."""
        images = [impression(finger, 0, degrees=0, shift=(0, 0)) for finger in range(24)]
        prints = [seen(spoilers.marked(image, sensor_of(finger))) for finger, image in enumerate(images)]
        assert sum(found.verdict == USABLE for found in prints) >= ADMITTED * len(prints)
        return engine.compare_all(prints)[np.triu_indices(len(prints), 1)]

    shared, separate = scores(lambda finger: sensor), scores(lambda finger: 100 + finger)
    assert shared.max() < default_threshold()
    assert shared.mean() <= separate.mean() + 1.5  # 3 points would double a stranger's chance


@pytest.mark.parametrize("name", bad_touches.NON_PRINTS)
def test_what_is_no_finger_matches_nothing_not_even_itself(name):
    images = [bad_touches.NON_PRINTS[name](seed) for seed in range(12)]
    assert not any(door_of().matches(image) for image in images)
    prints = [seen(image) for image in images]
    assert max(engine.compare(a, b).score for a, b in itertools.product(prints, prints)) < default_threshold()
    for found in prints:
        with pytest.raises(RidgelatchError):
            enrol([found] * 3, "abc")


@pytest.mark.parametrize("name", bad_touches.NON_PRINTS)
def test_a_sensors_marks_do_not_let_in_what_is_no_finger(name):
    mark = SPOILERS["band and dirt"]
    assert not any(door_of(mark).matches(mark(bad_touches.NON_PRINTS[name](seed), seed)) for seed in range(8))


@pytest.mark.parametrize("name", ["blank", "sun", "noise", "droplets"])
def test_weather_is_no_touch_at_all_even_on_a_dirty_sensor(name):
    images = [bad_touches.NON_PRINTS[name](seed) for seed in range(12)]
    images += [spoilers.marked(image, sensor) for sensor, image in enumerate(images)]
    for extract in (seen, engine.extract):  # from modules of 4 bits and of 8
        assert [extract(image).verdict for image in images] == [BLANK] * len(images)


RUINED = {
    "soaked": lambda finger: bad_touches.wet(impression(finger, 3), finger, 1),
    "parched": lambda finger: bad_touches.dry(impression(finger, 3), finger, 1),
    "barely on the glass": lambda finger: impression(finger, 3, shift=(235, 60)),
}


@pytest.mark.parametrize("name", RUINED)
def test_a_ruined_touch_gets_advice_rather_than_no_match(name):
    for finger in OWNERS:
        image = RUINED[name](finger)
        found = seen(image)
        assert (found.verdict != USABLE and found.advice) or door_of().matches(image) == {finger}


def test_a_finger_half_off_the_glass_is_told_from_no_finger():
    verdicts = {seen(impression(finger, 3, shift=(220, 60))).verdict for finger in OWNERS}
    assert verdicts & {PARTIAL, SMUDGED}
    assert BLANK not in verdicts


def test_a_clear_stranger_is_no_match_rather_than_try_again():
    prints = [seen(impression(finger, 3)) for finger in STRANGERS]
    assert [(found.verdict, found.advice) for found in prints] == [(USABLE, None)] * len(prints)
