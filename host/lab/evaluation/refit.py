"""Refit the weights and the calibration: python -m host.lab.evaluation.refit FOLDER..."""

import argparse
from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from textwrap import fill

import numpy as np

from device.recognition.matching import fitted
from device.recognition.matching.calibration import POINT_SCALE, threshold, to_score
from device.recognition.matching.terms import TERMS, place_of
from host.lab.evaluation import trials
from host.lab.evaluation.folders import find_set
from host.lab.evaluation.knots import Scored, fit_knots, impostor_groups, raw_scores
from host.lab.evaluation.network import fit_weights
from host.lab.evaluation.protocol import started_workers
from host.lab.evaluation.summary import DOOR_SIZES
from host.lab.evaluation.trials import Batch

# Each model's terms, and its rows of weights beyond the first.
MODELS = {
    "phase": (list(TERMS), 16),
    "image": (list(TERMS)[: place_of("skin")], 16),
    "minutiae": (["paired_share", "pair_misfit", "tilt", "overlap", "pairs", "resize"], 4),
}
REFERENCES = {"print": False, "finger": True}
CHECKED_POINTS = (10, 20, 30, 40, 50)
HEADING = '''"""Written by `python -m host.lab.evaluation.refit`. See docs/accuracy.md."""

from device.recognition.matching.terms import weights
from sensor_drivers.viper import const

# fmt: off'''


def all_trials(folders: Sequence[Path]) -> list[Batch]:
    sets = list(map(find_set, folders))
    with started_workers() as workers:
        runs = chain(workers.map(trials.run, sets), workers.map(trials.run_arches, trials.ARCHES))
        return [batch for found in runs for batch in found]


def refit(batches: Sequence[Batch]) -> None:
    """Rewrite fitted.py, and print what each source's sets give when they are left out of the fit."""
    for model in MODELS:
        for kind, scored in held_out([batch for batch in batches if batch.model == model], model).items():
            _report(f"{model}, against a {kind}, held out", scored)
    Path(fitted.__file__).write_text(fitted_module(batches))


def fitted_module(batches: Sequence[Batch]) -> str:
    lines = [HEADING]
    for model in MODELS:
        own = [batch for batch in batches if batch.model == model]
        weights = fit_weights(own, *MODELS[model])
        rows = [fill(f"    {tuple(row)},", 108, subsequent_indent="     ") for row in weights.tolist()]
        lines += [f"{model.upper()}_WEIGHTS = const(weights(", *rows, "))"]
        for kind in REFERENCES:
            knots = fit_knots(_of(own, kind), weights)
            lines.append(f"{model.upper()}_{kind.upper()}_KNOTS = const({knots})")
    return "\n".join(lines) + "\n"


def _of(batches: Sequence[Batch], kind: str) -> list[Batch]:
    return [batch for batch in batches if batch.enrolled == REFERENCES[kind]]


def source_of(set_name: str) -> str:
    """Sets such as fvc2000_db1b and fvc2000_db2b may hold the same fingers, so they are left out together."""
    return set_name.partition("_")[0]


def held_out(batches: Sequence[Batch], model: str) -> dict[str, list[Scored]]:
    """By kind of reference: each batch's points, by a fit to the other sources."""
    scored: dict[str, list[Scored]] = {kind: [] for kind in REFERENCES}
    for source in dict.fromkeys(source_of(batch.set_name) for batch in batches):
        others = [batch for batch in batches if source_of(batch.set_name) != source]
        weights = fit_weights(others, *MODELS[model])
        for kind in REFERENCES:
            knots = fit_knots(_of(others, kind), weights)
            for batch in _of([batch for batch in batches if source_of(batch.set_name) == source], kind):
                points = [to_score(int(raw), knots) for raw in raw_scores(batch, weights)]
                scored[kind].append((batch, np.array(points) / POINT_SCALE))
    return scored


def _report(title: str, scored: Sequence[Scored]) -> None:
    print(f"{title}: percent of owners' touches refused at the default, with {DOOR_SIZES} fingers")
    for label in dict.fromkeys(label for batch, _ in scored for label in (batch.condition, batch.set_name)):
        chosen = [
            points[batch.genuine] for batch, points in scored if label in (batch.condition, batch.set_name)
        ]
        points = np.concatenate(chosen) * POINT_SCALE
        shares = "".join(f"{100 * np.mean(points < threshold(size)):8.1f}" for size in DOOR_SIZES)
        print(f"  {label:24}{len(points):8}:{shares}")
    print(f"{title}: impostors at or above {CHECKED_POINTS} points")
    for label, scores in impostor_groups(scored):
        counts = "".join(f"{np.count_nonzero(scores >= points):8}" for points in CHECKED_POINTS)
        print(f"  {label:24}{len(scores):8}:{counts}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=refit.__doc__)
    parser.add_argument("folders", nargs="+", type=Path, help="of images or minutiae files")
    refit(all_trials(parser.parse_args().folders))
