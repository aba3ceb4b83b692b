"""`ridgelatch export`: a print's minutiae for other matchers."""

from pathlib import Path

import click

from host.cli.output import counted, json_option, note, print_json, say
from host.cli.print_options import dpi_option
from host.errors import RidgelatchError
from host.site.private import write_private


@click.command()
@click.argument("source", metavar="PRINT", type=click.Path(path_type=Path))
@click.argument("target", metavar="FILE", type=click.Path(path_type=Path))
@click.option("--force", is_flag=True, help="Replace FILE if it exists.")
@dpi_option
@json_option
def export(source: Path, target: Path, force: bool, dpi: float | None, as_json: bool) -> None:
    """Write the minutiae of PRINT to FILE, as an ISO/IEC 19794-2:2005 record.

    The record identifies a finger, so only its owner may read the file.
    """
    from host.prints.decision import require_usable
    from host.prints.iso import write_iso
    from host.prints.reading import read_source

    if target.exists() and not force:
        raise RidgelatchError(f"{target} exists. Choose another name, or replace it with --force.")
    found = read_source(source, dpi)
    if found.note:
        note(found.note)
    require_usable(found.print, source)
    minutiae = found.print.minutiae
    write_private(target, write_iso(minutiae, *found.size))
    if as_json:
        print_json({"file": str(target), "minutiae": len(minutiae)})
    else:
        say(f"Wrote {counted(len(minutiae), 'minutia', 'minutiae')} to {target}.")
