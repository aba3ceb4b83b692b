"""A print's minutiae, for other matchers."""

from collections.abc import Callable
from pathlib import Path

from host.errors import RidgelatchError
from host.prints.decision import require_usable
from host.prints.iso import write_iso
from host.prints.outputs import check_target
from host.prints.reading import read_source
from host.private import write_private


def export_file(
    source: Path, target: Path, note: Callable[[str], None], *, dpi: float | None = None, force: bool = False
) -> int:
    """Writes an ISO/IEC 19794-2:2005 record, and returns the number of its minutiae."""
    check_target(target, [source])
    if target.exists() and not force:
        raise RidgelatchError(f"{target} exists. Choose another name, or replace it with --force.")
    found = read_source(source, dpi)
    if found.note:
        note(found.note)
    require_usable(found.print, source)
    minutiae = found.print.minutiae
    write_private(target, write_iso(minutiae, *found.size))
    return len(minutiae)
