"""Options that the commands which read prints share."""

from pathlib import Path

import click

from host.prints.resolution import MAX_DPI, MIN_DPI

PICTURE_SUFFIXES = (".png", ".svg", ".pdf", ".jpg", ".jpeg")

DPI = click.FloatRange(MIN_DPI, MAX_DPI)
DPI_HELP = "The scans' resolution, if it is not 500 and their tags do not say so."
dpi_option = click.option("--dpi", type=DPI, metavar="DPI", help=DPI_HELP)


def picture_path(context: click.Context, option: click.Parameter, value: str | None) -> Path | None:
    """Checks where a picture is to go before the work that leads to it."""
    if value is None:
        return None
    path = Path(value)
    if path.suffix.lower() not in PICTURE_SUFFIXES:
        raise click.BadParameter(f"the name must end in one of {', '.join(PICTURE_SUFFIXES)}.")
    if not path.parent.is_dir():
        raise click.BadParameter("its folder does not exist.")
    return path
