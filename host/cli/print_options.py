"""Options that the commands which read prints share."""

from pathlib import Path

import click

from host.prints.resolution import MAX_DPI, MIN_DPI

PATH = click.Path(path_type=Path)

DPI = click.FloatRange(MIN_DPI, MAX_DPI)
DPI_HELP = "The scans' resolution, if it is not 500 and their tags do not say so."
dpi_option = click.option("--dpi", type=DPI, metavar="DPI", help=DPI_HELP)
