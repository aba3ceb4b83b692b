"""`ridgelatch sensor` and `ridgelatch simulate sensor`."""

import itertools
import signal
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import click

from host.cli.output import json_option, note, print_json, print_table, say
from host.errors import RidgelatchError
from host.lab.simulation.posix import require_terminals
from host.lab.simulation.sensors.faults import Fault
from sensor_drivers.discovery import BAUD_STEP, FAMILIES
from sensor_drivers.sensor import FASTEST_BAUD, OFF

if TYPE_CHECKING:
    from sensor_drivers.line import Port

EXIT_PROBLEMS = 2
LOSSLESS_SUFFIXES = (".png", ".bmp", ".tif", ".tiff", ".pgm")
FAULTS = {fault.label: fault for fault in Fault}
FILE = click.Path(path_type=Path, dir_okay=False)
PORT_HELP = "The module's serial port, such as /dev/ttyUSB0 or COM3."
_Command = TypeVar("_Command", bound=Callable[..., object])

timeout_option = click.option(
    "--timeout",
    type=click.FloatRange(0, 3600),
    default=30,
    show_default=True,
    metavar="SECONDS",
    help="How long to wait for a finger.",
)


def link_options(command: _Command) -> _Command:
    family = click.option(
        "--family", type=click.Choice([name for name, *_ in FAMILIES]), help="Try no other protocol."
    )
    max_baud = click.option(
        "--max-baud",
        type=click.IntRange(min=BAUD_STEP),
        default=FASTEST_BAUD,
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
def capture(
    port: str, file: Path, force: bool, timeout: float, family: str | None, max_baud: int, as_json: bool
) -> None:
    """Save one scan, exactly as sent, as PNG, BMP, TIFF or PGM."""
    from host.sensors.desk import open_desk

    if file.suffix.lower() not in LOSSLESS_SUFFIXES:
        raise RidgelatchError(f"{file}: end the name with one of {', '.join(LOSSLESS_SUFFIXES)}.")
    if not file.parent.is_dir():
        raise RidgelatchError(f"{file.parent}: no such folder. Create it first.")
    if file.exists() and not force:
        raise RidgelatchError(f"{file} exists already. Choose another name, or give --force.")
    with open_desk(port, family, max_baud) as desk:
        note(f"Found {desk.sensor.model}. Press a finger flat on the glass.")
        scan = desk.capture(timeout)
    scan.save(file)
    height, width = scan.pixels.shape
    if as_json:
        print_json(
            {"file": str(file), "model": desk.sensor.model, "width": width, "height": height, "dpi": scan.dpi}
        )
    else:
        say(f"Saved {file}: {width}x{height} pixels at {scan.dpi} dpi. Keep this fingerprint private.")


@sensor.command()
@click.option("--port", metavar="PORT", help=PORT_HELP)
@click.option("--record", "record_to", type=FILE, help="Save the serial traffic. It holds the fingerprint.")
@click.option("--replay", type=FILE, help="Examine a recording instead of a port.")
@timeout_option
@link_options
@json_option
def doctor(
    port: str | None,
    record_to: Path | None,
    replay: Path | None,
    timeout: float,
    family: str | None,
    max_baud: int,
    as_json: bool,
) -> None:
    """Identify a module, time it, judge a scan and say what to fix.

    Exits with 2 if something needs fixing.
    """
    from host.sensors.desk import Desk
    from host.sensors.doctor import examine
    from host.sensors.port import open_port
    from host.sensors.recording import ReplayPort, record

    if bool(port) == bool(replay):
        raise RidgelatchError("Give either --port, for a module, or --replay, for a recording.")
    with ExitStack() as stack:
        line: Port = ReplayPort(replay) if replay else stack.enter_context(open_port(str(port)))
        if record_to:
            line = stack.enter_context(record(line, record_to))
            note(f"Warning: {record_to} will hold a fingerprint. To share it, scan the side of a finger.")
        desk = Desk(line, str(port or replay), family, max_baud)
        stack.callback(desk.show, OFF)
        report = examine(desk, timeout, note)
    if as_json:
        print_json(report.facts | {"problems": report.problems, "notes": report.notes})
    else:
        print_table(
            ("Measure", "Value"), [_row(*fact) for fact in report.facts.items() if fact[1] is not None]
        )
        say()
        for advice in report.notes:
            say(f"Note: {advice}")
        for advice in [f"Fix: {problem}" for problem in report.problems] or ["Nothing needs fixing."]:
            say(advice)
    if report.problems:
        raise SystemExit(EXIT_PROBLEMS)


def _row(name: str, value: object) -> tuple[str, object]:
    return name.replace("_ms", " (ms)").replace("_", " "), (
        ("no", "yes")[value] if isinstance(value, bool) else value
    )


@sensor.command("fast-path")
@click.option("--port", required=True, metavar="PORT", help=PORT_HELP)
@link_options
@json_option
def fast_path(port: str, family: str | None, max_baud: int, as_json: bool) -> None:
    """Check whether a door may use this module's own minutiae.

    They reach the door in a tenth of a second, where an image takes over three. The check takes four
    touches of each of three fingers, and keeps none of them.
    """
    from host.sensors.desk import open_desk
    from host.sensors.fast_path import check_module

    with open_desk(port, family, max_baud) as desk:
        signature = check_module(desk, note)
    if as_json:
        print_json({"fast_path": signature})
    else:
        note("Passed. Put this line in the configuration of each door that has such a module:")
        say(f'fast_path = "{signature}"')


def _model(_context: click.Context, _option: click.Parameter, name: str) -> str:
    from host.lab.simulation.sensors.models import MODELS

    return click.Choice(list(MODELS), case_sensitive=False).convert(name, _option, _context)


@click.command("sensor")
@click.argument("images", nargs=-1, type=FILE)
@click.option(
    "--model",
    default="r307",
    show_default=True,
    callback=_model,
    help="zfm20, r307, as608, r503, zw101, module-f, id809, gt521 or gt521-slow.",
)
@click.option(
    "--finger",
    "seeds",
    type=click.IntRange(min=0),
    multiple=True,
    metavar="SEED",
    help="A synthetic finger, in place of IMAGES. May be repeated.  [default: 1]",
)
@click.option(
    "--touches", type=click.IntRange(min=1), default=1, metavar="N", help="Of each synthetic finger in turn."
)
@click.option(
    "--fault",
    "faults",
    type=click.Choice(list(FAULTS)),
    multiple=True,
    metavar="NAME",
    help="Misbehave as real modules have. May be repeated.",
)
@click.option("--list-faults", is_flag=True, help="Show the faults, and exit.")
@click.option("--instant", is_flag=True, help="Leave out the time that the module and the wire would take.")
def simulate_sensor(
    images: tuple[Path, ...],
    model: str,
    seeds: tuple[int, ...],
    touches: int,
    faults: tuple[str, ...],
    list_faults: bool,
    instant: bool,
) -> None:
    """Serve a fingerprint module on a serial port, and print the port's name.

    The IMAGES, or fresh impressions of synthetic fingers, are pressed in turn, round and round. Each lifts
    once it has been captured. Stop with Ctrl-C.
    """
    if list_faults:
        print_table(("Fault", "The module"), [(fault.label, fault.effect) for fault in Fault])
        return
    if images and seeds:
        raise RidgelatchError("Give either image files or --finger, not both.")
    require_terminals("`simulate sensor`")

    from host.lab.simulation.fingers import impression
    from host.lab.simulation.sensors.simulated_sensor import SimulatedSensor
    from host.lab.simulation.sensors.terminal import serve
    from host.prints.images import read_image

    simulated = SimulatedSensor(model, pace=0 if instant else 1)
    if images:
        simulated.queue(itertools.cycle([read_image(path) for path in images]))
    else:
        seeds = seeds or (1,)
        simulated.queue(impression(seeds[n // touches % len(seeds)], n) for n in itertools.count())
    for name in faults:
        simulated.inject(FAULTS[name])
    with serve(simulated) as path, suppress(KeyboardInterrupt):
        say(path)
        note(f"A simulated {model} is on that port. Try `ridgelatch sensor doctor --port {path}`.")
        signal.pause()
