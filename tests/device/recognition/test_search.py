from collections import deque
from functools import cache
from itertools import islice

import pytest
from hypothesis import given
from hypothesis import strategies as st

from device.recognition.matching.calibration import POINT_SCALE, threshold
from device.recognition.parameters import SHORT_LIST, SMALL_DOOR
from device.recognition.search import CLEAR_MARGIN, NEVER_CLEAR, Search
from device.recognition.shares import LOOK_MARGIN, LOOKS, WHOLE_MARGIN
from host.lab.simulation.fingers import impression
from host.prints import engine
from host.prints.window import middle_of

FINGERS = 40
OWNER = 25


@cache
def templates():
    return [bytes(engine.as_reference(engine.extract(impression(finger, 0)))) for finger in range(FINGERS)]


def started(lately=(), door=None):
    door, reads = door or templates(), []

    def read(number, buffer):
        reads.append(number)
        buffer[:] = door[number]

    return Search(len(door), read, lately), reads


def steps(search, finger, clear=threshold(FINGERS), first=()):  # noqa: B008
    return search.steps(engine.prepared(engine.extract(impression(finger, 1))), clear, first)


@pytest.mark.parametrize(("lately", "reads"), [((), range(OWNER + 1)), ((30, OWNER, 3, 99), (3, OWNER))])
def test_it_tries_who_came_lately_first_and_stops_at_a_clear_match(lately, reads):
    search, made = started(lately)
    deque(steps(search, OWNER))
    assert (search.best, made) == (OWNER, list(reads))


def test_short_of_a_clear_match_the_best_wins_wherever_it_lies():
    exact = bytes(engine.as_reference(engine.extract(impression(OWNER, 1))))
    search, _ = started(door=[*templates(), exact])
    deque(steps(search, OWNER, NEVER_CLEAR))
    assert search.scores[OWNER] > threshold(FINGERS) and search.best == FINGERS


@given(st.lists(st.integers(0, FINGERS + 5)), st.sets(st.integers(0, FINGERS - 1), max_size=3))
def test_a_stranger_meets_everyone_once_and_few_thoroughly(lately, first):
    search, reads = started(lately)
    deque(search.steps(engine.prepared(stranger()), threshold(FINGERS), list(first)))
    assert sorted(reads[:FINGERS]) == list(range(FINGERS))
    assert len(reads) - FINGERS <= SHORT_LIST <= len(search.scores) < FINGERS / 2


def test_a_small_door_compares_everyone_thoroughly():
    assert len(engine.search(stranger(), templates()[:SMALL_DOOR])) == SMALL_DOOR


def test_a_small_print_that_matches_nobody_is_compared_thoroughly_with_everyone():
    search, reads = started()
    small = engine.extract(middle_of(impression(FINGERS + 1, 1), 160, 160))
    deque(search.steps(engine.prepared(small), threshold(FINGERS) + CLEAR_MARGIN, ()))
    assert sorted(search.scores) == list(range(FINGERS)) and len(reads) <= 2 * FINGERS


@cache
def stranger():
    return engine.extract(impression(FINGERS + 1, 1))


def test_the_next_probe_begins_with_the_leaders_and_goes_on_where_the_last_was_given_up():
    search, reads = started()
    deque(islice(steps(search, 5, NEVER_CLEAR), 4))
    leaders, reached = search.leaders(), len(reads)
    assert leaders[0] == 5 and reached < FINGERS
    deque(steps(search, 5, NEVER_CLEAR, leaders))
    assert reads[reached:][: len(leaders) + 1] == [*leaders, reached]


def test_a_touchs_probes_together_keep_to_the_rate():
    chance = 10 ** (-WHOLE_MARGIN / POINT_SCALE / 10) + LOOKS * 10 ** (-LOOK_MARGIN / POINT_SCALE / 10)
    assert 0.89 < chance <= 0.9
