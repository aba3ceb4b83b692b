"""`python -m tests.support.pico SCRIPT [FILE...]` runs a script on the emulator, beside the firmware."""

from pathlib import Path

import click

from host.firmware.compile import compile_module, compiled
from tests.support.pico.pico import Pico, PicoError, for_board


@click.command()
@click.argument("script", type=click.Path(exists=True, path_type=Path))
@click.argument("files", nargs=-1, type=click.Path(exists=True, path_type=Path))
def main(script, files):
    """Run SCRIPT, compiled as the firmware is, with FILES beside it on the board's flash."""
    flash = compiled() | {file.name: file.read_bytes() for file in files}
    flash["script.mpy"] = compile_module(script.name, for_board(script.read_text()), "armv6m")
    with Pico(flash) as pico:
        try:
            click.echo(pico.run("import script", timeout_ms=600_000), nl=False)
        except PicoError as error:
            raise click.ClickException(f"{pico.usb_output.decode(errors='replace')}{error}") from error
        click.echo(f"{pico.now:,.0f} ms emulated, peak heap {pico.peak_heap_bytes:,} bytes", err=True)


main()
