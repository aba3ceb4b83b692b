"""Options that the owner's commands share."""

import os
import signal
import sys
from collections.abc import Callable
from functools import partial, wraps
from pathlib import Path
from threading import current_thread, main_thread
from typing import Any

import click

from host.api.site import open_site, uncleaned
from host.cli.output import note
from host.errors import BadInput

SITE_VARIABLE = "RIDGELATCH_SITE"

Command = Callable[..., Any]

port_option = click.option("--port", metavar="PORT", help="The door's USB port, if not the usual way to it.")
runtime_option = click.option(
    "--runtime",
    type=click.Choice(["cpython", "micropython"]),
    default="cpython",
    show_default=True,
    help="What runs the firmware. MicroPython's heap is capped near a Pico's.",
)


def site_option(command: Command) -> Command:
    """Passes `folder`: from --site after or before the command's name, the environment, or the default."""
    return click.option(
        "--site",
        "folder",
        type=click.Path(path_type=Path),
        metavar="DIR",
        callback=_folder,
        help=f"Where the roster lives. Default: ${SITE_VARIABLE}, else your data folder.",
    )(command)


def with_site(command: Command) -> Command:
    """Passes the open site first, and afterwards names any copy that an erasure has yet to reach."""

    @site_option
    @wraps(command)
    def opened(folder: Path, **arguments: Any) -> None:
        _take_signals_as_ctrl_c()
        with open_site(folder) as site:
            command(site, **arguments)
            for place in uncleaned(site):
                note(
                    f"The roster kept in {place} is busy or cannot be written, so it may still hold what was"
                    " erased here. Every command tries again: close what has it open, or delete that folder."
                )

    return opened


def _take_signals_as_ctrl_c() -> None:
    """Or `kill` or a closed terminal would leave a door waiting. `nohup` ignores SIGHUP; Windows lacks it."""
    for number in {signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM)}:
        if signal.getsignal(number) == signal.SIG_DFL and current_thread() is main_thread():
            signal.signal(number, signal.default_int_handler)
            click.get_current_context().call_on_close(partial(signal.signal, number, signal.SIG_DFL))


def access_options(command: Command) -> Command:
    """Passes the fields of `AccessWords`."""
    for name, metavar, text in (
        ("--card", "NUMBER", "What a door with a Wiegand output sends for them, or none."),
        ("--expires", "DATE", "Their last day, such as 2030-12-31, or never."),
        ("--hours", "HOURS", 'Such as "Mon-Fri 08:00-18:00; Sat 10:00-14:00", or always.'),
        ("--doors", "NAMES", "The doors they may open, with commas between; or all, or none."),
    ):
        command = click.option(name, metavar=metavar, help=text, multiple=True, callback=_one_value)(command)
    return command


def _one_value(_context: click.Context, option: click.Parameter, texts: tuple[str, ...]) -> str | None:
    """A second use of an option must not drop a limit."""
    if len(set(texts)) > 1:
        raise BadInput(f'--{option.name} is both "{texts[0]}" and "{texts[1]}": give it once.')
    return texts[0] if texts else None


def is_interactive() -> bool:
    return sys.stdin is not None and sys.stdin.isatty() and sys.stderr.isatty()


def _folder(context: click.Context, _option: click.Parameter, given: Path | None) -> Path:
    if chosen := given or context.find_root().params.get("site") or os.environ.get(SITE_VARIABLE):
        return Path(chosen).expanduser()
    from platformdirs import user_data_path

    return user_data_path("ridgelatch")
