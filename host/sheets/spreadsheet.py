"""The headings and rows of a spreadsheet, saved as CSV, .xlsx or .ods."""

import csv
import io
from collections.abc import Callable, Iterable
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from host.errors import BadInput
from host.model.cells import as_typed
from host.sheets.archive import MAX_COLUMNS, MAX_ROWS
from host.sheets.workbook import read_workbook
from host.text_files import decoded, read_limited

ZIP, OLD_EXCEL = b"PK\3\4", b"\xd0\xcf\x11\xe0"
MAX_TITLE_ROWS, MAX_TITLE_LENGTH = 20, 50_000
DELIMITERS = ",;\t|"


class Problem(NamedTuple):
    line: int
    text: str
    answer: tuple[str, str] | None = None  # a part of `Reading`, and the name to add to it to settle this

    def __str__(self) -> str:
        return f"Line {self.line}: {self.text}"


class Sheet(NamedTuple):
    heading_line: int
    headings: list[str]
    rows: dict[int, list[str]]  # by the line on which each starts
    open_line: int | None  # a last row that nothing closes, as in a file that was cut off
    problems: list[Problem]


class Candidate(NamedTuple):
    """A row that may hold the headings."""

    known: int  # how many of its cells are headings
    titles: int  # how many rows come before it
    width: int

    @property
    def merit(self) -> tuple[int, int, int]:
        return self.known, -self.titles, self.width


Meaning = Callable[[str], str | None]  # of a cell, if it were a heading


def read_sheet(path: Path, encoding: str, tab: str | None, meaning: Meaning) -> Sheet:
    """Title rows, empty rows and repeats of the headings are left out. `tab` names a workbook's sheet."""
    content = read_limited(path)
    if content.startswith(OLD_EXCEL):
        raise BadInput(f"{path} is an old .xls file, or has a password: save it as .xlsx or CSV, with none.")
    if content.startswith(ZIP):
        table = read_workbook(path, content, tab, lambda rows: _lists_people(rows, meaning))
        titles = _best_headings(table, meaning).titles
        rows = {line: cells for line, row in enumerate(table, 1) if line > titles and (cells := _tidy(row))}
        _check_size(path, len(rows), 0)
        return _under_headings(rows, None, [])
    if tab is not None:
        raise BadInput(f"{path} is no workbook, so it has only one sheet: leave out --sheet.")
    remedy = "save it as CSV UTF-8, or give --encoding (such as cp1252 or utf-16)"
    return _read_csv(path, decoded(path, content, encoding, remedy), meaning)


def _read_csv(path: Path, text: str, meaning: Meaning) -> Sheet:
    titles, delimiter = _find_headings(text[:MAX_TITLE_LENGTH], meaning)
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=True
    )
    rows, problems = {}, []
    line, open_line = 1, None
    try:
        for number, cells in enumerate(reader):
            if number >= titles and (filled := _tidy(cells)):
                rows[line] = filled
            _check_size(path, len(rows), len(cells))
            open_line, line = line, reader.line_num + 1
    except csv.Error as error:
        problems.append(Problem(line, f"Cannot read on from here ({error}). Check its quotes."))
    if problems or text.endswith(("\n", "\r", '"')):
        open_line = None
    return _under_headings(rows, open_line, problems)


def _tidy(cells: list[str]) -> list[str]:
    """None of them, if all are empty."""
    cells = [as_typed(cell.strip()) for cell in cells]
    return cells if any(cells) else []


def _check_size(path: Path, rows: int, columns: int) -> None:
    if rows > MAX_ROWS or columns > MAX_COLUMNS:
        raise BadInput(f"{path} has over {MAX_ROWS:,} rows or {MAX_COLUMNS} columns: trim it.")


def _under_headings(rows: dict[int, list[str]], open_line: int | None, problems: list[Problem]) -> Sheet:
    heading_line = min(rows, default=1)
    headings = rows.get(heading_line, [])
    rows = {line: cells for line, cells in rows.items() if cells != headings}
    return Sheet(heading_line, headings, rows, open_line, problems)


def _lists_people(rows: list[list[str]], meaning: Meaning) -> bool:
    return any(
        meaning(cell.strip()) in ("name", "last", "id") for row in rows[:MAX_TITLE_ROWS] for cell in row
    )


def _find_headings(top: str, meaning: Meaning) -> tuple[int, str]:
    """How many rows come before the headings, and what parts their cells."""
    best = {
        delimiter: _best_headings(csv.reader(io.StringIO(top, newline=""), delimiter=delimiter), meaning)
        for delimiter in DELIMITERS
    }
    delimiter = max(best, key=lambda each: best[each].merit)
    return best[delimiter].titles, delimiter


def _best_headings(rows: Iterable[list[str]], meaning: Meaning) -> Candidate:
    """The first row with the most known headings."""
    candidates = (
        Candidate(len(set(filter(meaning, cells[:MAX_COLUMNS]))), number, len(cells))
        for number, cells in enumerate(islice(rows, MAX_TITLE_ROWS))
    )
    return max(candidates, key=lambda each: each.merit, default=Candidate(0, 0, 0))
