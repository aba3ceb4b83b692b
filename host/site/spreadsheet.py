"""CSV in and out: people as a spreadsheet saved them, and text that a spreadsheet will not run."""

import csv
import difflib
import io
import re
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from host.errors import RidgelatchError
from host.site.people import lookup

MAX_FILE_BYTES = 10_000_000
MAX_TITLE_ROWS = 20
MAX_COLUMNS = 500
DELIMITERS = ",;\t|"
FORMULA_SIGNS = ("=", "+", "-", "@", "\t", "\r", "\n")

# Headings are compared by their letters alone.
HEADINGS = {
    "name": ("name", "fullname", "person", "member", "membername"),
    "first": ("firstname", "givenname", "forename"),
    "last": ("lastname", "surname", "familyname"),
    "doors": ("doors", "door"),
    "hours": ("hours", "weeklyhours", "accesshours", "schedule", "times"),
    "expires": (
        "expires",
        "expiry",
        "expirydate",
        "expiration",
        "expirationdate",
        "validuntil",
        "validto",
        "until",
        "enddate",
    ),
    "card": ("card", "cardnumber"),
}
COLUMNS = {spelling: column for column, spellings in HEADINGS.items() for spelling in spellings}
LIMITS = [spelling for spelling, column in COLUMNS.items() if column in ("doors", "hours", "expires")]


class Sheet(NamedTuple):
    rows: dict[int, dict[str, str]]  # by line number: the name, and whichever other columns the file has
    ignored: list[str]


def read_people(path: Path, encoding: str = "utf-8-sig") -> Sheet:
    text = read_text(path, encoding, "save it as CSV UTF-8, or give --encoding (such as cp1252 or utf-16)")
    top = text.splitlines()[:MAX_TITLE_ROWS]
    # The headings are on the line, and split by the delimiter, that give the most names of columns.
    splits = [(len(_columns(line.split(each))), each) for line in top for each in DELIMITERS]
    count, delimiter = max(splits, key=lambda split: split[0], default=(0, ","))
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=True
    )
    try:
        headings = next(
            (cells for cells in islice(reader, MAX_TITLE_ROWS) if len(_columns(cells)) >= count), []
        )
        if "name" in _columns(headings) or {"first", "last"} <= _columns(headings):
            return _sheet(headings, [(reader.line_num, cells) for cells in reader])
    except csv.Error as error:
        raise RidgelatchError(f"{path}, line {reader.line_num}: {error}. Check its quotes.") from None
    except RidgelatchError as error:
        raise RidgelatchError(f"{path}, {error}") from None
    raise RidgelatchError(f'{path} has no "name" column: give it the headings name, doors, hours, expires.')


def read_text(path: Path, encoding: str, remedy: str) -> str:
    with path.open("rb") as file:
        content = file.read(MAX_FILE_BYTES + 1)
    if len(content) > MAX_FILE_BYTES:
        raise RidgelatchError(f"{path} is larger than {MAX_FILE_BYTES:,} bytes: is it the right file?")
    try:
        return content.decode(encoding)
    except LookupError:
        raise RidgelatchError(f'There is no encoding called "{encoding}": try cp1252 or utf-16.') from None
    except UnicodeError:
        raise RidgelatchError(f"{path} is not {encoding.removesuffix('-sig')} text: {remedy}.") from None


def _letters(heading: str) -> str:
    return "".join(filter(str.isalpha, re.sub(r"\(.*\)", "", heading[:100]).casefold()))


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", lookup(text)))


def _columns(cells: list[str]) -> set[str]:
    return {COLUMNS[letters] for letters in map(_letters, cells[:MAX_COLUMNS]) if letters in COLUMNS}


def _sheet(headings: list[str], lines: list[tuple[int, list[str]]]) -> Sheet:
    places: dict[str, int] = {}
    ignored = []
    for place, heading in enumerate(headings):
        column = COLUMNS.get(_letters(heading))
        if column in places:
            raise RidgelatchError(f'headings: "{headings[places[column]]}" and "{heading}" clash. Keep one.')
        if column:
            places[column] = place
        elif meant := _limit_like(heading):
            # Skipping a mistyped limit would let people in without it.
            raise RidgelatchError(f'headings: is "{heading}" the column "{meant}"? Rename or remove it.')
        elif heading.strip():
            ignored.append(heading.strip())
    rows = {}
    for line, cells in lines:
        if any(cell.strip() for cell in cells[len(headings) :]):
            raise RidgelatchError(
                f"line {line}: more cells than headings. Put quotes round cells with commas."
            )
        if any(map(str.strip, cells)) and cells != headings:
            cells = cells + [""] * len(headings)
            row = {column: _as_typed(cells[place]) for column, place in places.items()}
            parts = " ".join((row.pop("first", ""), row.pop("last", ""))).strip()
            rows[line] = {"name": parts} | row
            if not _words(parts) <= _words(rows[line]["name"]):
                raise RidgelatchError(
                    f'line {line}: is the name "{row["name"][:40]}" or "{parts[:40]}"?'
                    ' Keep either "name", or "first name" and "last name".'
                )
    return Sheet(rows, ignored)


def _limit_like(heading: str) -> str | None:
    letters = _letters(heading)
    near = difflib.get_close_matches(letters, LIMITS, 1, 0.8) or [
        each for each in LIMITS if letters.endswith(each) or each in _words(heading)
    ]
    return COLUMNS[near[0]] if near else None


def inert(cell: object) -> object:
    """A spreadsheet would run text that looks like a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(FORMULA_SIGNS) else cell


def _as_typed(cell: str) -> str:
    """Undoes `inert`, so that an export can be imported."""
    cell = cell.strip()
    return cell[1:] if cell.startswith("'") and cell[1:].startswith(FORMULA_SIGNS) else cell
