"""`ridgelatch export`: a print's minutiae for other matchers."""

from pathlib import Path

import click

from host.cli.output import counted, json_option, note, print_json, say
from host.cli.print_options import PATH, dpi_option


@click.command()
@click.argument("source", metavar="PRINT", type=PATH)
@click.argument("target", metavar="FILE", type=PATH)
@click.option("--force", is_flag=True, help="Replace FILE if it exists.")
@dpi_option
@json_option
def export(source: Path, target: Path, force: bool, dpi: float | None, as_json: bool) -> None:
    """Write the minutiae of PRINT to FILE, as an ISO/IEC 19794-2:2005 record.

    The record identifies a finger, so only its owner may read the file.
    """
    from host.api.exporting import export_file

    minutiae = export_file(source, target, note, dpi=dpi, force=force)
    if as_json:
        print_json({"file": str(target), "minutiae": minutiae})
    else:
        say(f"Wrote {counted(minutiae, 'minutia', 'minutiae')} to {target}.")
