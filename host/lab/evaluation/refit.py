"""Refit the weights and the calibration: python -m host.lab.evaluation.refit FOLDER..."""

import textwrap
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import click
import numpy as np

from device.recognition.matching import fitted
from device.recognition.matching.calibration import POINT_SCALE, to_score
from device.recognition.matching.terms import TERMS
from host.lab.evaluation import trials
from host.lab.evaluation.fitting import fit_knots, fit_weights, impostor_groups, raw_scores
from host.lab.evaluation.folders import find_set
from host.lab.evaluation.protocol import started_workers
from host.lab.evaluation.rates import Trials, error_rates
from host.lab.evaluation.trials import Batch

_ALWAYS = ["paired_share", "pair_misfit", "tilt", "overlap"]
USED_TERMS = {
    "image": [*_ALWAYS, "pair_quality", "unpaired", "flow_error", "period_error"],
    "minutiae": [*_ALWAYS, "pairs"],
}
REFERENCES = {"print": False, "finger": True}
CHECKED_POINTS = (10, 20, 30, 40, 50)
HEADING = '''"""Written by `python -m host.lab.evaluation.refit`. See docs/accuracy.md."""

from device.recognition.matching.terms import weights
from sensor_drivers.viper import const

# fmt: off'''


@click.command()
@click.argument(
    "folders", nargs=-1, required=True, type=click.Path(exists=True, file_okay=False, path_type=Path)
)
def refit(folders: Sequence[Path]) -> None:
    """Rewrite device/recognition/matching/fitted.py from FOLDERS of images or minutiae files.

    Also prints what each set gives when it is left out of the fit.
    """
    lines = [HEADING]
    with started_workers() as workers:
        by_set = list(workers.map(trials.sittings, map(find_set, folders)))
        for model, used in USED_TERMS.items():
            run = partial(trials.run, weights=getattr(fitted, f"{model.upper()}_WEIGHTS"))
            batches = list(workers.map(run, [sitting for found in by_set for sitting in found[model]]))
            weights = fit_weights(_of(batches, "print"), used)
            named = ", ".join(
                f"{term}={weight}" for term, weight in zip(TERMS, weights, strict=True) if weight
            )
            wrapped = textwrap.indent(textwrap.fill(named, 100), "    ")
            lines.append(f"{model.upper()}_WEIGHTS = const(weights(\n{wrapped}\n))")
            for kind in REFERENCES:
                knots = fit_knots(_of(batches, kind), weights)
                lines.append(f"{model.upper()}_{kind.upper()}_KNOTS = const({knots})")
            _cross_validate(model, batches)
    Path(fitted.__file__).write_text("\n".join(lines) + "\n")


def _of(batches: Sequence[Batch], kind: str) -> list[Batch]:
    return [batch for batch in batches if batch.enrolled == REFERENCES[kind]]


def _cross_validate(model: str, batches: Sequence[Batch]) -> None:
    scored = []
    for name in dict.fromkeys(batch.set_name for batch in batches):
        others = [batch for batch in batches if batch.set_name != name]
        weights = fit_weights(_of(others, "print"), USED_TERMS[model])
        for kind in REFERENCES:
            knots = fit_knots(_of(others, kind), weights)
            for batch in _of([batch for batch in batches if batch.set_name == name], kind):
                points = [to_score(int(raw), knots) / POINT_SCALE for raw in raw_scores(batch, weights)]
                # The held-out score stands in as the only term.
                scored.append(
                    batch._replace(terms=np.array(points)[:, None], paired=np.ones_like(batch.paired))
                )

    for condition in dict.fromkeys(batch.condition for batch in scored):
        chosen = [batch for batch in _of(scored, "print") if batch.condition == condition]
        genuine = np.concatenate([batch.genuine for batch in chosen])
        scores = np.concatenate([batch.terms[:, 0] for batch in chosen])
        click.echo(
            f"{model}, {condition}, held out: {error_rates(Trials(scores[genuine], scores[~genuine]))}"
        )
    for kind in REFERENCES:
        click.echo(f"{model}, against a {kind}, held out: impostors at or above {CHECKED_POINTS} points")
        for label, scores in impostor_groups(_of(scored, kind), [1]):
            counts = "".join(f"{np.count_nonzero(scores >= points):8}" for points in CHECKED_POINTS)
            click.echo(f"  {label:24}{len(scores):8}:{counts}")


if __name__ == "__main__":
    refit()
