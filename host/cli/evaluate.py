"""`ridgelatch evaluate`: error rates on folders of prints."""

import re
from pathlib import Path
from typing import Any

import click

from host.cli.output import counted, json_option, note, print_json, print_table, progress, say
from host.cli.print_options import PATH, dpi_option


def crop_size(context: click.Context, option: click.Parameter, value: str | None) -> tuple[int, int] | None:
    if value is None:
        return None
    if not (size := re.fullmatch(r"([1-9]\d{0,4})[xX×]([1-9]\d{0,4})", value)):
        raise click.BadParameter("write the width and height in pixels, like 192x192.")
    return int(size[1]), int(size[2])


@click.command()
@click.argument("folders", metavar="DIR...", nargs=-1, required=True, type=PATH)
@click.option("--scores", type=PATH, metavar="OUT", help="Save every score in this folder.")
@click.option(
    "--crop", callback=crop_size, metavar="WxH", help="Use only the middle, as a smaller sensor would."
)
@click.option("--classic", is_flag=True, help="Report the classic two-stage score, which no door uses.")
@click.option("--plot", type=PATH, metavar="FILE", help="Draw DET curves and score distributions.")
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
    from host.api.evaluating import evaluate_folders

    report = evaluate_folders(
        folders, note, progress, dpi=dpi, crop=crop, classic=classic, scores=scores, plot=plot
    )
    if as_json:
        print_json(report)
    else:
        _show(report)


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
