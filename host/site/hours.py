"""Weekly hours as people write them: "Mon-Fri 8:00-18:00; Sat, Sun 10am-2pm"."""

import re
import unicodedata
from itertools import groupby

from device.storage.layout import MINUTES_PER_WEEK
from host.errors import RidgelatchError

MINUTES_PER_DAY = 24 * 60
MAX_TEXT_LENGTH = 400

DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
DAY_GROUPS = {"daily": range(7), "everyday": range(7), "weekdays": range(5), "weekends": range(5, 7)}
ALWAYS = ("", "always", "any", "anytime", "any time", "all", "24/7")
EXAMPLE = 'write them like "Mon-Fri 08:00-18:00; Sat 10:00-14:00", or "always"'

# Minutes from Monday 00:00, local time: the start is inside the window and the end is not.
Window = tuple[int, int]
Hours = tuple[Window, ...]

TIME = r"(\d{1,2})(?:[:.h]?(\d\d))?(?::00)? ?([ap]m)?"
TOKEN = re.compile(rf"(?P<times>{TIME}-{TIME})|(?P<days>[a-z]+(?:-[a-z]+)?)\.?:?|(?P<end>;)|[ ,&+/]")


def parse_hours(text: str) -> Hours | None:
    """Sorted windows that do not touch, or None for no limit. A window may run past midnight."""
    plain = _plain(text)
    if plain in ALWAYS:
        return None
    try:
        if len(plain) > MAX_TEXT_LENGTH:
            raise ValueError(f"they are longer than {MAX_TEXT_LENGTH} characters")
        windows = _merged([window for days, times in _clauses(plain) for window in _windows(days, times)])
    except ValueError as error:
        raise RidgelatchError(f'Cannot read the hours "{text[:60]}": {error}; {EXAMPLE}.') from None
    return None if windows == ((0, MINUTES_PER_WEEK),) else windows


def format_hours(hours: Hours | None) -> str:
    """The one spelling that is stored and shown. `parse_hours` reads it back."""
    if hours is None:
        return "always"
    clauses = []
    for times, run in groupby(range(7), key=lambda day: _times_on(day, hours)):
        first, *others = (DAYS[day][:3].title() for day in run)
        if times:
            clauses.append(f"{first}-{others[-1]} {times}" if others else f"{first} {times}")
    return "; ".join(clauses)


def _plain(text: str) -> str:
    plain = re.sub(r"\s*[\r\n]\s*", ";", unicodedata.normalize("NFKC", text).casefold().strip())
    plain = " ".join(plain.split()).replace("every day", "daily").replace(" and ", ",")
    return re.sub(r" ?[-\u2010-\u2015\u2212] ?| to ", "-", plain)


def _clauses(text: str) -> list[tuple[list[int], list[Window]]]:
    """Each list of days with the times that follow it."""
    clauses: list[tuple[list[int], list[Window]]] = [([], [])]
    position = 0
    while position < len(text):
        token = TOKEN.match(text, position)
        if not token:
            raise ValueError(f'"{text[position : position + 12]}" is neither a day nor a span of time')
        if token["end"] or (token["days"] and clauses[-1][1]):
            clauses.append(([], []))
        if token["days"]:
            clauses[-1][0].extend(_days(token["days"]))
        elif token["times"]:
            clauses[-1][1].append(_span(token))
        position = token.end()
    clauses = [clause for clause in clauses if any(clause)]
    if not clauses or (len(clauses) > 1 and not all(days for days, _ in clauses)):
        raise ValueError("name the days before their times")
    return clauses


def _days(text: str) -> list[int]:
    for name, days in DAY_GROUPS.items():
        if text in (name, name.removesuffix("s")):
            return list(days)
    first, _, last = text.partition("-")
    start, end = _day(first), _day(last or first)
    return [(start + step) % 7 for step in range((end - start) % 7 + 1)]


def _day(word: str) -> int:
    for day, name in enumerate(DAYS):
        if len(word) >= 2 and f"{name}s".startswith(word):
            return day
    raise ValueError(f'"{word}" is not a day')


def _span(token: re.Match[str]) -> Window:
    first, last = token.groups()[1:4], token.groups()[4:7]
    start, end = _minute(*first), _minute(*last)
    # "9-5" is an office day to its writer, and would be twenty hours overnight to us.
    on_a_dial = not (first[2] or last[2]) and end < start < 13 * 60 and not last[0].startswith("0")
    if on_a_dial or bool(first[2]) != bool(last[2]):
        raise ValueError(f'"{token[0]}" could be morning or evening')
    if start == end != 0 or start == MINUTES_PER_DAY:
        raise ValueError(f'"{token[0]}" could be no time or all day')
    return start, end if end > start else end + MINUTES_PER_DAY


def _minute(hour_text: str, minute_text: str | None, half: str | None) -> int:
    hour, minute = int(hour_text), int(minute_text or 0)
    if minute > 59 or hour * 60 + minute > MINUTES_PER_DAY or (half and not 1 <= hour <= 12):
        raise ValueError(f"there is no time {hour}:{minute:02}{half or ''}")
    return (hour % 12 + 12 * (half == "pm") if half else hour) * 60 + minute


def _windows(days: list[int], times: list[Window]) -> list[Window]:
    windows = []
    for day in days or range(7):
        for start, end in times or [(0, MINUTES_PER_DAY)]:
            start, end = start + day * MINUTES_PER_DAY, end + day * MINUTES_PER_DAY
            windows.append((start, min(end, MINUTES_PER_WEEK)))
            if end > MINUTES_PER_WEEK:
                windows.append((0, end - MINUTES_PER_WEEK))
    return windows


def _merged(windows: list[Window]) -> Hours:
    merged: list[Window] = []
    for start, end in sorted(windows):
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return tuple(merged)


def _times_on(day: int, hours: Hours) -> str:
    midnight = day * MINUTES_PER_DAY
    spans = ((max(start - midnight, 0), min(end - midnight, MINUTES_PER_DAY)) for start, end in hours)
    return ", ".join(f"{a // 60:02}:{a % 60:02}-{b // 60:02}:{b % 60:02}" for a, b in spans if a < b)
