import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from host.lab.evaluation.rates import Trials, error_rates, rates_at, trade_off

scores = st.lists(st.integers(0, 12), min_size=1, max_size=30).map(lambda values: np.array(values, float))


def test_a_case_worked_by_hand():
    # Impostors score 0 to 999, so 10 of them reach 990, one reaches 999 and none 1,000.
    trials = Trials(np.array([10.0, 989, 990, 999] + [2000] * 6), np.arange(1000.0))
    assert error_rates(trials) == {"EER": 10.0, "FNMR@1%": 20.0, "FNMR@0.1%": 30.0, "FNMR@0.01%": 40.0}
    assert rates_at(trials, 990) == {"FNMR": 20.0, "FMR": 1.0}


@given(scores, scores)
def test_the_trade_off_is_a_count_at_every_threshold(genuine, impostor):
    thresholds = [*sorted({*genuine, *impostor}), np.inf]
    fmr, fnmr = trade_off(Trials(genuine, impostor))
    assert list(fmr) == [np.mean(impostor >= threshold) for threshold in thresholds]
    assert list(fnmr) == [np.mean(genuine < threshold) for threshold in thresholds]
