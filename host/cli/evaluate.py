"""`ridgelatch evaluate`: error rates on folders of prints."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from host.cli.output import counted, json_option, note, print_json, print_table, progress, say
from host.cli.print_options import dpi_option, picture_path

if TYPE_CHECKING:
    from host.evaluation.protocol import Outcome
    from host.evaluation.rates import Trials

DOOR_SIZES = (1, 10, 200)  # fingers


def crop_size(context: click.Context, option: click.Parameter, value: str | None) -> tuple[int, int] | None:
    if value is None:
        return None
    if not (size := re.fullmatch(r"([1-9]\d{0,4})[xX×]([1-9]\d{0,4})", value)):
        raise click.BadParameter("write the width and height in pixels, like 192x192.")
    return int(size[1]), int(size[2])


@click.command()
@click.argument("folders", metavar="DIR...", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option(
    "--scores", type=click.Path(path_type=Path), metavar="OUT", help="Save every score in this folder."
)
@click.option(
    "--crop", callback=crop_size, metavar="WxH", help="Use only the middle, as a smaller sensor would."
)
@click.option("--classic", is_flag=True, help="Report the classic two-stage score, which no door uses.")
@click.option(
    "--plot", callback=picture_path, metavar="FILE", help="Draw DET curves and score distributions."
)
@dpi_option
@json_option
def evaluate(
    folders: tuple[Path, ...],
    scores: Path | None,
    crop: tuple[int, int] | None,
    classic: bool,
    plot: Path | None,
    dpi: float | None,
    as_json: bool,
) -> None:
    """Measure error rates on folders of prints named like 101_1.png: finger, then impression.

    "pairs" compares every two prints in a folder. "door" enrols each finger from its first three
    impressions, and runs a door's search for each of the others. A print that cannot be used scores 0.
    """
    from host.evaluation import protocol
    from host.evaluation.folders import find_sets
    from host.evaluation.tables import write_tables

    sets = find_sets(folders)
    for found in sets:
        _note_first([f"{path}: left out, as it is not named like 101_1.png." for path in found.ignored])
    if scores:
        scores.mkdir(parents=True, exist_ok=True)
    kind = "classic" if classic else "score"
    kinds = ["score", "classic"] if plot else [kind]

    steps = sum(protocol.steps(found, kinds) for found in sets)
    with protocol.started_workers() as workers, progress("Scoring", steps) as advance:
        outcomes = {
            found.name: protocol.score_set(found, kinds, workers, advance, dpi, crop) for found in sets
        }

    for name, outcome in outcomes.items():
        _note_first(outcome.notes)
        if scores:
            write_tables(scores, name, outcome.tables[kind])
    if plot:
        _plot(outcomes, plot)
    report = _report(outcomes, kind)
    if as_json:
        print_json(report)
    else:
        _show(report)


def _note_first(notes: list[str]) -> None:
    if notes:
        note(notes[0] + (f" Likewise {len(notes) - 1:,} more." if notes[1:] else ""))


def _pooled(outcomes: "list[Outcome]", kind: str) -> "dict[str, Trials]":
    from host.evaluation.rates import pooled

    tables = [outcome.tables[kind] for outcome in outcomes]
    protocols = dict.fromkeys(protocol for by_protocol in tables for protocol in by_protocol)
    return {name: pooled(each[name].trials() for each in tables if name in each) for name in protocols}


def _plot(outcomes: "dict[str, Outcome]", path: Path) -> None:
    from host.evaluation.plots import draw_rates
    from host.prints.decision import CLASSIC_THRESHOLD, default_threshold

    thresholds = {"score": default_threshold(), "classic": CLASSIC_THRESHOLD}
    trials = {kind: _pooled(list(outcomes.values()), kind) for kind in thresholds}
    title = next(iter(outcomes)) if len(outcomes) == 1 else f"{len(outcomes)} sets, pooled"
    draw_rates(trials, thresholds, title).savefig(path)


def _report(outcomes: "dict[str, Outcome]", kind: str) -> dict[str, Any]:
    from host.evaluation.rates import error_rates, rates_at
    from host.prints.decision import CLASSIC_THRESHOLD, default_threshold

    def rates(by_protocol: "dict[str, Trials]") -> dict[str, Any]:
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


def _show(report: dict[str, Any]) -> None:
    sets = report["sets"]
    named = [*sets.items(), ("pooled", report["pooled"])] if len(sets) > 1 else sets.items()
    for protocol, columns in report["pooled"].items():
        rows = [
            [name, *(f"{n:,}" if isinstance(n, int) else f"{n:.2f}%" for n in rates[protocol].values())]
            for name, rates in named
            if protocol in rates
        ]
        print_table([protocol, *columns], rows)
        say()
    print_table(
        ["by default", "fingers", "threshold", "FNMR", "FMR per finger"],
        [
            [at["protocol"], at["fingers"], f"{at['threshold']:g}", f"{at['FNMR']:.2f}%", f"{at['FMR']:.4f}%"]
            for at in report["thresholds"]
        ],
    )
    for key, noun, fate in (("unusable", "print", "used"), ("not_enrolled", "finger", "enrolled")):
        if count := sum(len(each[key]) for each in sets.values()):
            note(f"{counted(count, noun)} could not be {fate} and scored 0. --json names them.")
