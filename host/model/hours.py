"""Weekly hours as people write them: "Mon-Fri 8:00-18:00; Sat, Sun 10am-2pm"."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

from device.formats.roster import MINUTES_PER_WEEK
from host.errors import BadInput

HOUR, NOON, MINUTES_PER_DAY = 60, 12 * 60, 24 * 60
MAX_TEXT_LENGTH = 1000  # the most periods that a door holds fit, as `format_hours` writes them

DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
DAY_GROUPS = {"daily": range(7), "everyday": range(7), "weekdays": range(5), "weekends": range(5, 7)}
NO_LIMIT = ("always", "any", "anytime", "any time", "all", "24/7")
EXAMPLE = 'write them like "Mon-Fri 08:00-18:00; Sat 10:00-14:00", or "always"'

# Minutes from Monday 00:00, local time: the start is inside the window and the end is not.
Window = tuple[int, int]
Hours = tuple[Window, ...]

TIME = r"([0-9]{1,2}|noon|midnight)(?:[:.h]?([0-9]{2}))?(?::00)? ?([ap]m)?"
TOKEN = re.compile(rf"(?P<times>{TIME}-{TIME})|(?P<days>[a-z]+(?:-[a-z]+)?)\.?:?|(?P<end>;)|[ ,&+/]")


class Time(NamedTuple):
    minute: int  # of the day, taken at its word
    half: str | None  # "am", "pm" or "midnight"
    on_dial: bool  # 1 to 12 with no leading zero, am or pm: it could be twelve hours later
    in_full: bool  # hh:mm


def parse_hours(text: str) -> Hours | None:
    """Sorted windows that do not touch, or None for no limit. A window may run past midnight."""
    plain = _plain(text)
    if plain in NO_LIMIT:
        return None
    if plain in ("none", "never"):
        raise BadInput(f'The hours "{text}" could be no limit or no entry: write always, or --doors none.')
    try:
        if len(plain) > MAX_TEXT_LENGTH:
            raise ValueError(f"they are longer than {MAX_TEXT_LENGTH} characters")
        windows = merged([window for days, times in _clauses(plain) for window in _windows(days, times)])
    except ValueError as error:
        raise BadInput(f'Cannot read the hours "{text[:60]}": {error}; {EXAMPLE}.') from None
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


def names_days(text: str) -> bool:
    """Hours that begin with a time are the same on every day."""
    return not re.match(rf"[ ,;&+/]*{TIME}-", _plain(text))


def parse_time(text: str) -> int:
    """A time of day alone, in minutes. One that could be morning or evening is refused."""
    plain = _plain(text)
    try:
        if not (match := re.fullmatch(TIME, plain)):
            raise ValueError("it is not a time of day")
        time = _time(*match.groups())
        if time.on_dial and not time.in_full:
            raise ValueError("it could be morning or evening")
    except ValueError as error:
        raise BadInput(f'Cannot read the time "{text[:40]}": {error}; write it like 22:00 or 10pm.') from None
    return time.minute


def _plain(text: str) -> str:
    plain = re.sub(r"\s*[\r\n]\s*", ";", unicodedata.normalize("NFKC", text).casefold().strip())
    plain = " ".join(plain.split()).replace(" and ", ",")
    plain = re.sub(r"([ap])\.m\b\.?", r"\1m", plain)
    plain = plain.replace("every day", "daily").replace("all day", "00:00-24:00")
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
        raise ValueError("name the days before their times, and put commas between the times of one day")
    timed = [times for _, times in clauses if times]
    for days, times in clauses:
        if timed and not times:
            raise ValueError(f"{DAYS[days[0]].title()} could be all day or {format_span(timed[0][0])}")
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
    start, end = _time(*token.groups()[1:4]), _time(*token.groups()[4:7])
    text = token[0].strip()
    if other := _other_reading(start, end):
        readings = f"{format_span((start.minute, end.minute))} or {format_span(other)}"
        raise ValueError(f'"{text}" could be morning or evening, {readings}')
    if start.minute in (end.minute, MINUTES_PER_DAY):
        raise ValueError(f'"{text}" could be no time or all day')
    if 0 < end.minute < start.minute < end.minute + NOON:
        raise ValueError(
            f'"{text}" could be a slip or a night of over 12 hours, which takes two spans:'
            f" {format_span((start.minute, 0))}, and {format_span((0, end.minute))} on the next day"
        )
    return start.minute, end.minute + (MINUTES_PER_DAY if end.minute < start.minute else 0)


def _other_reading(start: Time, end: Time) -> Window | None:
    """What someone who thinks in twelve hours may have meant, if that differs from what they wrote."""
    first, last = start.minute, end.minute
    later_first, later_last = (first + NOON) % MINUTES_PER_DAY, (last + NOON) % MINUTES_PER_DAY
    if start.half and end.half:
        # Noon and midnight are often swapped: 9am-12am, 8pm-12pm, 12am-5pm.
        if last % NOON < HOUR and last < first and start.half == end.half:
            return first, later_last
        return (later_first, last) if start.half == "am" and first < HOUR and last >= NOON + HOUR else None
    if start.half or end.half:  # 1-5pm, 9am-5
        return (later_first, last) if start.on_dial else (first, later_last) if end.on_dial else None
    if last < first:  # 9-5, 09:00-05:00 and 14-6, but not 22-6 or 20:00-08:00
        same_day = last >= HOUR and first < last + NOON
        return (first, later_last) if same_day and (end.on_dial or first < NOON + HOUR) else None
    # 1-5 and 7-9, but not 10:00-11:00, which is how hours are stored, or a morning that ends at noon.
    clear = (start.in_full and end.in_full) or (first >= 7 * HOUR and last >= NOON) or first == last
    return (later_first, later_last) if start.on_dial and end.on_dial and not clear else None


def _time(hour_text: str, minute_text: str | None, half: str | None) -> Time:
    if hour_text.isalpha():
        if minute_text or half:
            raise ValueError(f"{hour_text} must stand alone")
        return Time(NOON, None, False, False) if hour_text == "noon" else Time(0, hour_text, False, False)
    hour, minute = int(hour_text), int(minute_text or 0)
    if minute > 59 or hour * HOUR + minute > MINUTES_PER_DAY or (half and not 1 <= hour <= 12):
        raise ValueError(f"there is no time {hour}:{minute:02}{half or ''}")
    on_dial = not half and hour <= 12 and not hour_text.startswith("0")
    if half:
        hour = hour % 12 + 12 * (half == "pm")
    return Time(hour * HOUR + minute, half, on_dial, in_full=len(hour_text) == 2 and bool(minute_text))


def _windows(days: list[int], times: list[Window]) -> list[Window]:
    windows = []
    for day in days or range(7):
        for start, end in times or [(0, MINUTES_PER_DAY)]:
            start, end = start + day * MINUTES_PER_DAY, end + day * MINUTES_PER_DAY
            windows.append((start, min(end, MINUTES_PER_WEEK)))
            if end > MINUTES_PER_WEEK:
                windows.append((0, end - MINUTES_PER_WEEK))
    return windows


def merged(windows: Iterable[Window]) -> Hours:
    joined: list[Window] = []
    for start, end in sorted(windows):
        if joined and start <= joined[-1][1]:
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        else:
            joined.append((start, end))
    return tuple(joined)


def _times_on(day: int, hours: Hours) -> str:
    midnight = day * MINUTES_PER_DAY
    spans = ((max(start - midnight, 0), min(end - midnight, MINUTES_PER_DAY)) for start, end in hours)
    return ", ".join(format_span((start, end)) for start, end in spans if start < end)


def format_span(span: Window) -> str:
    start, end = span[0], span[1] % MINUTES_PER_DAY or MINUTES_PER_DAY
    return f"{start // HOUR:02}:{start % HOUR:02}-{end // HOUR:02}:{end % HOUR:02}"
