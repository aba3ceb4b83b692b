"""sensor capture and doctor."""

import sys
from pathlib import Path
from typing import Any

import click

from host.api import choices
from host.cli.main import EXIT_ERROR
from host.cli.options import Command
from host.cli.output import json_option, note, print_json, print_table, say
from host.errors import BadInput

FILE = click.Path(path_type=Path, dir_okay=False)
PORT_HELP = "The module's serial port, such as /dev/ttyUSB0 or COM3."

timeout_option = click.option(
    "--timeout",
    "timeout_s",
    type=click.FloatRange(0, 3600),
    default=30,
    show_default=True,
    metavar="SECONDS",
    help="How long to wait for a finger.",
)


def link_options(command: Command) -> Command:
    family = click.option("--family", type=click.Choice(choices.FAMILY_NAMES), help="Try no other protocol.")
    max_baud = click.option(
        "--max-baud",
        type=click.IntRange(min=choices.SLOWEST_BAUD),
        default=choices.USUAL_MAX_BAUD,
        metavar="RATE",
        help="Keep the link at or below this, for long wires or a weak adapter.",
    )
    return family(max_baud(command))


@click.group()
def sensor() -> None:
    """Check a fingerprint module, or save a scan from it.

    Each command raises the module to its fastest documented baud rate, which most modules keep.
    """


@sensor.command()
@click.option("--port", required=True, metavar="PORT", help=PORT_HELP)
@click.argument("file", type=FILE)
@click.option("--force", is_flag=True, help="Replace FILE if it exists.")
@timeout_option
@link_options
@json_option
def capture(port: str, file: Path, as_json: bool, **options: Any) -> None:
    """Save one scan, exactly as sent, as PNG, BMP, TIFF or PGM."""
    from host.api import sensors

    scan = sensors.capture(port, file, note, **options)
    if as_json:
        print_json({"file": str(file), **scan._asdict()})
    else:
        size = f"{scan.width}x{scan.height} pixels at {scan.dpi} dpi"
        say(f"Saved {file}: {size}. Keep this fingerprint private.")


@sensor.command()
@click.option("--port", metavar="PORT", help=PORT_HELP)
@click.option("--record", "record_to", type=FILE, help="Save the serial traffic. It holds the fingerprint.")
@click.option("--replay", type=FILE, help="Examine a recording instead of a port.")
@timeout_option
@link_options
@json_option
def doctor(port: str | None, replay: Path | None, as_json: bool, **options: Any) -> None:
    """Identify a module, time it, judge a scan and say what to fix.

    Exits with 2 if something needs fixing.
    """
    from host.api import sensors

    if bool(port) == bool(replay):
        raise BadInput("Give either --port, for a module, or --replay, for a recording.")
    report = sensors.check_up(replay or str(port), note, **options)
    facts = report.link._asdict() | (report.scan._asdict() if report.scan else {})
    if as_json:
        print_json(facts | {"problems": report.problems, "notes": report.notes})
    else:
        print_table(("Measure", "Value"), [_row(*fact) for fact in facts.items() if fact[1] is not None])
        say()
        for advice in report.notes:
            say(f"Note: {advice}")
        for advice in [f"Fix: {problem}" for problem in report.problems] or ["Nothing needs fixing."]:
            say(advice)
    if report.problems:
        sys.exit(EXIT_ERROR)


def _row(name: str, value: object) -> tuple[str, object]:
    shown = ("no", "yes")[value] if isinstance(value, bool) else value
    return name.replace("_ms", " (ms)").replace("_", " "), shown
