"""Error rates on folders of prints, with the tables and the plot that go with them."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

from host.lab.evaluation.folders import find_sets
from host.lab.evaluation.protocol import Outcome, score_set, started_workers, steps
from host.lab.evaluation.rates import Trials, error_rates, pooled, rates_at
from host.lab.evaluation.tables import prepare_tables, write_tables
from host.prints.decision import CLASSIC_THRESHOLD, default_threshold
from host.prints.outputs import check_picture, save_picture

DOOR_SIZES = (1, 10, 200)  # fingers

# Given a label and a number of steps, it yields the function that advances by some of them.
Progress = Callable[[str, int], AbstractContextManager[Callable[[int], None]]]


def evaluate_folders(
    folders: Sequence[Path],
    note: Callable[[str], None],
    progress: Progress,
    *,
    dpi: float | None = None,
    crop: tuple[int, int] | None = None,
    classic: bool = False,
    scores: Path | None = None,
    plot: Path | None = None,
) -> dict[str, Any]:
    """Whatever is wrong with `scores` or `plot` is said before the long work."""
    sets = find_sets(folders)
    for found in sets:
        _note_first([f"{path}: left out, as it is not named like 101_1.png." for path in found.ignored], note)
        _note_first([f"Left out {reason}" for reason in found.unreadable], note)
    if plot:
        check_picture(plot, [sample.path for found in sets for sample in found.samples])
    if scores:
        prepare_tables(scores, [found.name for found in sets])
    kind = "classic" if classic else "score"
    kinds = ["score", "classic"] if plot else [kind]

    total = sum(steps(found, kinds) for found in sets)
    with started_workers() as workers, progress("Scoring", total) as advance:
        outcomes = {found.name: score_set(found, kinds, workers, advance, dpi, crop) for found in sets}

    for name, outcome in outcomes.items():
        _note_first(outcome.notes, note)
        if scores:
            write_tables(scores, name, outcome.tables[kind])
    if plot:
        _plot(outcomes, plot)
    return _report(outcomes, kind)


def _note_first(notes: list[str], note: Callable[[str], None]) -> None:
    if notes:
        note(notes[0] + (f" Likewise {len(notes) - 1:,} more." if notes[1:] else ""))


def _pooled(outcomes: list[Outcome], kind: str) -> dict[str, Trials]:
    tables = [outcome.tables[kind] for outcome in outcomes]
    protocols = dict.fromkeys(protocol for by_protocol in tables for protocol in by_protocol)
    return {name: pooled(each[name].trials() for each in tables if name in each) for name in protocols}


def _plot(outcomes: dict[str, Outcome], path: Path) -> None:
    from host.lab.evaluation.plots import draw_rates

    thresholds = {"score": default_threshold(), "classic": CLASSIC_THRESHOLD}
    trials = {kind: _pooled(list(outcomes.values()), kind) for kind in thresholds}
    title = next(iter(outcomes)) if len(outcomes) == 1 else f"{len(outcomes)} sets, pooled"
    save_picture(draw_rates(trials, thresholds, title), path)


def _report(outcomes: dict[str, Outcome], kind: str) -> dict[str, Any]:

    def rates(by_protocol: dict[str, Trials]) -> dict[str, Any]:
        return {
            protocol: {
                "genuine": len(trials.genuine),
                "impostor": len(trials.impostor),
                **error_rates(trials),
            }
            for protocol, trials in by_protocol.items()
        }

    everything = _pooled(list(outcomes.values()), kind)
    points: list[dict[str, Any]] = []
    if kind == "classic":
        points = [{"protocol": name, "fingers": 1, "threshold": CLASSIC_THRESHOLD} for name in everything]
    else:
        points = [
            {"protocol": name, "fingers": fingers, "threshold": default_threshold(fingers)}
            for name in everything
            for fingers in (DOOR_SIZES if name == "door" else [1])
        ]
    return {
        "classic": kind == "classic",
        "sets": {
            name: {
                **rates(_pooled([each], kind)),
                "unusable": each.unusable,
                "not_enrolled": each.not_enrolled,
            }
            for name, each in outcomes.items()
        },
        "pooled": rates(everything),
        "thresholds": [
            point | rates_at(everything[point["protocol"]], point["threshold"]) for point in points
        ],
    }
