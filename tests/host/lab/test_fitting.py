"""Fitting the score's weights and knots, on invented terms."""

from array import array

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from device.recognition.matching import evidence
from device.recognition.matching.calibration import POINT_SCALE, to_score
from device.recognition.matching.terms import TERM_COUNT, TERMS, WHOLE, weights
from host.lab.evaluation.knots import MARGIN_DECADES, fit_knots, raw_scores
from host.lab.evaluation.network import add_up, fit_weights
from host.lab.evaluation.trials import Batch

TWO_TERMS = list(TERMS)[1:3]
values = st.integers(-4000, 4000)


@given(
    st.lists(values, min_size=TERM_COUNT, max_size=TERM_COUNT),
    st.lists(st.tuples(st.integers(-1, 1), *[values] * 6), min_size=1, max_size=5),
)
def test_the_fit_adds_up_as_the_door_does(terms, rows):
    fitted = add_up(np.array([terms]) / WHOLE, np.array(rows))[0]
    assert 0 <= fitted - evidence.add_up(array("i", terms), weights(*rows)) < len(rows)


def batch(seed, count=20_000, name="set", spread=1):
    """Owners are high in either of two terms, which no one weighted sum can tell."""
    random = np.random.default_rng(seed)
    genuine = np.arange(count) % 5 == 0
    terms = random.normal(0, spread, (count, TERM_COUNT))
    terms[genuine, random.integers(1, 3, genuine.sum())] += 5
    return Batch("phase", name, "whole", True, genuine, np.full(count, 30), np.arange(count), terms)


def test_further_rows_refuse_fewer_owners_among_trials_that_they_never_saw():
    def refused(further_rows):
        other = batch(1)
        scores = raw_scores(other, fit_weights([batch(0)], TWO_TERMS, further_rows))
        return np.mean(scores[other.genuine] < np.quantile(scores[~other.genuine], 0.999))

    assert refused(4) < refused(0) / 3


def test_a_term_that_is_not_named_gets_no_weight():
    rows = fit_weights([batch(0, 2000)], TWO_TERMS, 2)
    assert rows.shape[1] == 5 and not rows[:, 2].any() and rows[0, 3:].all()


def test_the_hardest_set_sets_the_knots_and_keeps_its_margin():
    rows = fit_weights([batch(0)], TWO_TERMS, 0)
    knots = fit_knots([batch(0), batch(1, name="hard", spread=1.5)], rows)
    other = batch(2, spread=1.5)
    points = np.array([to_score(int(raw), knots) for raw in raw_scores(other, rows)[~other.genuine]])
    assert np.mean(points >= 10 * POINT_SCALE) == pytest.approx(10 ** -(1 + MARGIN_DECADES), rel=0.25)
