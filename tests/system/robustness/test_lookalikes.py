"""Strangers keep to the calibration even where their ridges agree most readily by chance."""

import functools

import numpy as np
import pytest

from host.lab.simulation import fingers
from host.prints import engine
from host.prints.images import read_image
from tests.support.data import DATA, needs_data
from tests.system.robustness.door import assert_calibrated, seen

ARCHES, TOUCHES = 40, 4
SLIVERS = {"upright": np.s_[:, 96:160], "tip": np.s_[:96], "joint": np.s_[200:264]}


@pytest.mark.parametrize("rise", [0, 0.5])
def test_plain_arches_of_one_shape_and_period(monkeypatch, rise):
    cells = fingers.GROWN_CELLS
    arch = rise * np.sin(np.linspace(-np.pi, np.pi, cells))
    monkeypatch.setattr(
        fingers, "_flow", lambda random: arch + 0.1 * fingers.clouds(random, (cells, cells), cells / 5)
    )
    monkeypatch.setattr(fingers, "_skin", functools.cache(fingers._skin.__wrapped__))
    engine.accelerate()
    prints = [seen(fingers.impression(seed, n, period=9)) for seed in range(ARCHES) for n in range(TOUCHES)]
    finger = np.arange(len(prints)) // TOUCHES
    assert_calibrated(engine.compare_all(prints)[finger[:, None] < finger])


@needs_data
@pytest.mark.parametrize("name", SLIVERS)
def test_slivers_against_slivers_and_whole_prints(name):
    def sliver(image):
        glass = np.full_like(image, np.percentile(image, 95))
        glass[SLIVERS[name]] = image[SLIVERS[name]]
        return glass

    engine.accelerate()
    paths = sorted((DATA / "module").glob("*/*_1.png"))
    images = list(map(read_image, paths))
    scores = engine.compare_all([*map(seen, images), *map(seen, map(sliver, images))])
    # Some sets were taken from the same volunteers, so strangers come from within a set.
    sets = np.array([path.parent.name for path in paths])
    strangers, count = np.triu(sets[:, None] == sets, 1), len(paths)
    assert_calibrated(scores[:count, count:][strangers | strangers.T])
    assert_calibrated(scores[count:, count:][strangers])
