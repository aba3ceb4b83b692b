"""Dates as people and spreadsheets write them. One that could be read two ways is refused."""

import re
import unicodedata
from datetime import date

from host.errors import RidgelatchError

MONTHS = "january february march april may june july august september october november december".split()
NEVER = ("", "never", "none", "no", "n/a", "-")
FIRST_YEAR, LAST_YEAR = 2000, 2099

# What a spreadsheet appends when it formats a date as a moment.
MIDNIGHT = re.compile(r"[ t,]+(0?0:00(:00(\.0+)?)?(z|\+00:?00)?|12:00(:00)? ?am)$")


def parse_expiry(text: str, order: str | None = None) -> date | None:
    """The last day on which someone gets in, or None for never."""
    return None if text.strip().casefold() in NEVER else parse_date(text, order)


def parse_date(text: str, order: str | None = None) -> date:
    """`order` is "dmy" or "mdy", and settles dates such as 01/02/2030."""
    plain = MIDNIGHT.sub("", unicodedata.normalize("NFKC", text).strip().casefold())
    readings = set()
    for year, month, day in _readings(plain, order):
        if FIRST_YEAR <= year <= LAST_YEAR:
            try:
                readings.add(date(year, month, day))
            except ValueError:
                continue
    if len(readings) > 1:
        choices = " or ".join(sorted(map(str, readings)))
        raise RidgelatchError(
            f'The date "{text}" could be {choices}: write it so, or import with --date-order.'
        )
    if not readings:
        years = f"{FIRST_YEAR} to {LAST_YEAR}"
        raise RidgelatchError(f'"{text[:40]}" is not a date from {years}: write it like 2030-12-31.')
    return readings.pop()


def _readings(text: str, order: str | None) -> list[tuple[int, int, int]]:
    if compact := re.fullmatch(r"(\d{4})(\d\d)(\d\d)", text):
        text = "-".join(compact.groups())
    fields = re.split(r"[-/., ]+", re.sub(r"(?<=\d)(st|nd|rd|th)\b", "", text))
    if len(fields) != 3 or not all(re.fullmatch(r"\d{1,4}|[a-z]{3,9}", field) for field in fields):
        return []
    if len(fields[0]) == 4 and fields[0].isdigit():
        orders = ["ymd"]
    elif not fields[1].isdigit() or ("." in text and fields[0].isdigit() and not order):
        orders = ["dmy"]
    else:
        orders = [order] if order and fields[0].isdigit() else ["dmy", "mdy"]
    readings = []
    for each in orders:
        year, month, day = (fields[each.index(part)] for part in "ymd")
        if year.isdigit() and len(year) in (2, 4) and day.isdigit():
            readings.append((int(year) + (FIRST_YEAR if len(year) == 2 else 0), _month(month), int(day)))
    return readings


def _month(field: str) -> int:
    if field.isdigit():
        return int(field)
    return next((number for number, name in enumerate(MONTHS, 1) if name.startswith(field)), 0)
