"""demo."""

import sys
from pathlib import Path

import click

from host.cli.options import runtime_option
from host.cli.output import json_option, print_json, say


@click.command()
@click.option(
    "--prints",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="A folder of <finger>_<impression> images. Default: invented fingers.",
)
@runtime_option
@json_option
def demo(prints: Path | None, runtime: str, as_json: bool) -> None:
    """Enrol some fingers at a simulated sensor, flash a simulated door, and try to get in.

    Exits 0 only if every enrolled finger got in within three touches and no stranger did. It uses a
    site of its own, and deletes it afterwards.
    """
    from host.api.demo import run_demo

    result = run_demo((lambda line: None) if as_json else say, prints, runtime)
    if as_json:
        print_json(result._asdict() | {"touches": [touch._asdict() for touch in result.touches]})
    sys.exit(0 if result.passed else 1)
