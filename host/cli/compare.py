"""`ridgelatch compare`: are these two prints of one finger?"""

import sys
from pathlib import Path

import click

from host.cli.output import json_option, note, print_json, say
from host.cli.print_options import DPI, DPI_HELP, PATH
from host.errors import RidgelatchError

EXIT_NO_MATCH = 1


@click.command()
@click.argument("a", type=PATH)
@click.argument("b", type=PATH)
@click.option("--classic", is_flag=True, help="Decide by the classic two-stage score, which no door uses.")
@click.option("--picture", type=PATH, metavar="FILE", help="Draw how the score came about.")
@click.option(
    "--dpi", type=DPI, metavar="DPI", multiple=True, help=f"{DPI_HELP} Give it twice for A, then B."
)
@json_option
def compare(
    a: Path, b: Path, classic: bool, picture: Path | None, dpi: tuple[float, ...], as_json: bool
) -> None:
    """Compare print B with the reference A. Each is an image, a file of minutiae, or a template.

    Exit status: 0 for a match, 1 for no match, 2 if a print is unreadable or too poor to compare.
    """
    from host.api.comparing import compare_files

    if len(dpi) > 2:
        raise RidgelatchError("Give --dpi once for both prints, or twice for one each.")
    each = (dpi[0], dpi[-1]) if dpi else (None, None)
    ruling = compare_files(a, b, note, dpi=each, classic=classic, picture=picture)
    found = ruling.comparison
    if as_json:
        print_json(
            {
                "score": found.score,
                "match": ruling.match,
                "classic_score": found.classic_score,
                "threshold": ruling.threshold,
                "minutiae": ruling.minutiae,
                "pairs": len(found.pairs),
                "parts": {name: round(value, 2) for name, value in found.parts.items()},
            }
        )
    else:
        say(ruling.summary)
    if not ruling.match:
        sys.exit(EXIT_NO_MATCH)
