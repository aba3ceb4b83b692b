"""Text that a spreadsheet will not run as a formula."""

import re

FORMULA = re.compile(r"'*\s*[-=+@]")


def inert(cell: str) -> str:
    return f"'{cell}" if FORMULA.match(cell) else cell


def as_typed(cell: str) -> str:
    """Undoes `inert`, so that an export can be imported."""
    return cell.removeprefix("'") if FORMULA.match(cell) else cell
