"""demo."""

import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

import click

from host.cli.main import EXIT_NO_MATCH
from host.cli.options import runtime_option, take_signals_as_ctrl_c
from host.cli.output import json_option, note, print_json, say
from host.errors import BadInput


@click.command()
@click.option(
    "--prints",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="A folder of <finger>_<impression> images. Default: invented fingers.",
)
@click.option("--web", is_flag=True, help="Open the page on a practice site, until stopped.")
@runtime_option
@json_option
def demo(prints: Path | None, web: bool, runtime: str, as_json: bool) -> None:
    """Enrol some fingers at a simulated sensor, flash a simulated door, and try to get in.

    Exits 0 only if every enrolled finger got in within three touches and no stranger did. It uses a
    site of its own, and deletes it afterwards.
    """
    from host.api.demo import run_demo

    if web:
        if prints or as_json or runtime != "cpython":
            raise BadInput("--web has its own doors and fingers: leave out --prints, --runtime and --json.")
        return _practise()
    result = run_demo((lambda line: None) if as_json else say, prints, runtime)
    if as_json:
        print_json(result._asdict() | {"touches": [touch._asdict() for touch in result.touches]})
    if not result.passed:
        sys.exit(EXIT_NO_MATCH)


def _practise() -> None:
    import webbrowser

    from host.api.keeping import keep
    from host.api.practice import ADMIN, practice_site
    from host.web.address import parse_address
    from host.web.app import create_app
    from host.web.practice import add_practice
    from host.web.server import serving

    take_signals_as_ctrl_c()
    note("Setting up a practice site...")
    address = parse_address("127.0.0.1:0")
    with suppress(KeyboardInterrupt), practice_site() as practice, keep(practice.folder) as keeper:
        app = create_app(keeper, address.goes_by)
        entrance = add_practice(app, practice)
        with serving(app, address) as url:
            say(f"Serving {url}")
            say(f"If no browser opens, log in there as {ADMIN} with the password {practice.password}")
            say("Ctrl-C stops it and deletes the practice site.")
            threading.Thread(target=webbrowser.open, args=[url + entrance], daemon=True).start()
            while True:
                time.sleep(3600)
