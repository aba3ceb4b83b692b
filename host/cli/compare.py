"""`ridgelatch compare`: are these two prints of one finger?"""

import sys
from pathlib import Path

import click

from host.cli.output import json_option, note, print_json, say
from host.cli.print_options import DPI, DPI_HELP, picture_path
from host.errors import RidgelatchError

EXIT_NO_MATCH = 1


@click.command()
@click.argument("a", type=click.Path(path_type=Path))
@click.argument("b", type=click.Path(path_type=Path))
@click.option("--classic", is_flag=True, help="Decide by the classic two-stage score, which no door uses.")
@click.option("--picture", callback=picture_path, metavar="FILE", help="Draw how the score came about.")
@click.option(
    "--dpi", type=DPI, metavar="DPI", multiple=True, help=f"{DPI_HELP} Give it twice for A, then B."
)
@json_option
def compare(
    a: Path, b: Path, classic: bool, picture: Path | None, dpi: tuple[float, ...], as_json: bool
) -> None:
    """Compare print B with the reference A. Each is an image, an ISO or .xyt file of minutiae, or a template.

    Exit status: 0 for a match, 1 for no match, 2 if a print is unreadable or too poor to compare.
    """
    from device.matching.template import FROM_MODULE
    from host.prints import engine
    from host.prints.decision import CLASSIC_THRESHOLD, default_threshold, require_usable
    from host.prints.reading import read_source

    if len(dpi) > 2:
        raise RidgelatchError("Give --dpi once for both prints, or twice for one each.")
    if picture and picture.resolve() in (a.resolve(), b.resolve()):
        raise RidgelatchError(f"The picture would replace the print {picture}. Give it another name.")
    reference, probe = read_source(a, dpi[0] if dpi else None), read_source(b, dpi[-1] if dpi else None)
    if (reference.print.origin == FROM_MODULE) != (probe.print.origin == FROM_MODULE):
        raise RidgelatchError(
            "A module's own minutiae compare only with each other. Give two prints of one kind."
        )
    for source in (reference, probe):
        if source.note:
            note(source.note)

    found = engine.compare(reference.print, probe.print)
    threshold = CLASSIC_THRESHOLD if classic else default_threshold()
    match = (found.classic_score if classic else found.score) >= threshold
    score, classic_score = f"score {found.score:g}", f"classic score {found.classic_score}"
    deciding, other = (classic_score, score) if classic else (score, classic_score)
    summary = f"{'Match' if match else 'No match'}: {deciding}, where {threshold:g} is needed ({other})."

    if picture:
        from host.prints.pictures import draw_comparison

        poor = reference.print.advice or probe.print.advice
        heading = f"Try again: {poor}." if poor else summary
        draw_comparison((reference, probe), (a.name, b.name), found, heading).savefig(picture)
    require_usable(reference.print, a)
    require_usable(probe.print, b)
    if as_json:
        print_json(
            {
                "score": found.score,
                "match": match,
                "classic_score": found.classic_score,
                "threshold": threshold,
                "minutiae": [len(source.print.minutiae) for source in (reference, probe)],
                "pairs": len(found.pairs),
                "parts": {name: round(value, 2) for name, value in found.parts.items()},
            }
        )
    else:
        say(summary)
    if not match:
        sys.exit(EXIT_NO_MATCH)
