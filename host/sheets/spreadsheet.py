"""The cells that a spreadsheet saved as CSV."""

import csv
import io
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from host.errors import BadInput
from host.model.cells import as_typed
from host.text_files import read_text

MAX_ROWS, MAX_COLUMNS = 60_000, 500
MAX_TITLE_ROWS, MAX_TITLE_LENGTH = 20, 50_000
DELIMITERS = ",;\t|"


class Problem(NamedTuple):
    line: int
    text: str

    def __str__(self) -> str:
        return f"Line {self.line}: {self.text}"


class Sheet(NamedTuple):
    heading_line: int
    headings: list[str]
    rows: dict[int, list[str]]  # by the line on which each starts
    open_line: int | None  # a last row that nothing closes, as in a file that was cut off
    problems: list[Problem]


def read_sheet(path: Path, encoding: str, is_heading: Callable[[str], bool]) -> Sheet:
    """Title rows, empty rows and repeats of the headings are left out."""
    text = read_text(path, encoding, "save it as CSV UTF-8, or give --encoding (such as cp1252 or utf-16)")
    titles, delimiter = _find_headings(text[:MAX_TITLE_LENGTH], is_heading)
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=True
    )
    rows, problems = {}, []
    line, open_line = 1, None
    try:
        for number, cells in enumerate(reader):
            if number >= titles and any(cells := [as_typed(cell.strip()) for cell in cells]):
                rows[line] = cells
            if len(rows) > MAX_ROWS or len(cells) > MAX_COLUMNS:
                raise BadInput(f"{path} has over {MAX_ROWS:,} rows or {MAX_COLUMNS} columns: trim it.")
            open_line, line = line, reader.line_num + 1
    except csv.Error as error:
        problems.append(Problem(line, f"Cannot read on from here ({error}). Check its quotes."))
    if problems or text.endswith(("\n", "\r", '"')):
        open_line = None
    heading_line = min(rows, default=1)
    headings = rows.get(heading_line, [])
    rows = {line: cells for line, cells in rows.items() if cells != headings}
    return Sheet(heading_line, headings, rows, open_line, problems)


def _find_headings(top: str, is_heading: Callable[[str], bool]) -> tuple[int, str]:
    """How many rows come before the first one with the most known headings, and what parts its cells."""
    candidates = [
        (len(set(filter(is_heading, cells[:MAX_COLUMNS]))), -number, len(cells), delimiter)
        for delimiter in DELIMITERS
        for number, cells in enumerate(
            islice(csv.reader(io.StringIO(top, newline=""), delimiter=delimiter), MAX_TITLE_ROWS)
        )
    ]
    _, number, _, delimiter = max(candidates, key=lambda each: each[:3], default=(0, 0, 0, ","))
    return -number, delimiter
