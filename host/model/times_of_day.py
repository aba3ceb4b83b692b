"""A part of every day, such as "22:00-06:00"."""

import re

from host.errors import BadInput
from host.model.hours import MINUTES_PER_DAY, parse_hours


def parse_times(text: str) -> set[int]:
    """Minutes from midnight. Unlike a person's hours, a night may be of any length."""
    span = re.fullmatch(r"(\d\d:\d\d) ?[-\u2013] ?(\d\d:\d\d)", text.strip())
    start, end = span.groups() if span else ("", "")
    crosses_midnight = start > end > "00:00"
    spans = f"{start}-24:00, 00:00-{end}" if crosses_midnight else text
    try:
        windows = parse_hours(spans) or [(0, 7 * MINUTES_PER_DAY)]
    except BadInput:
        windows = []
    week = [minute % MINUTES_PER_DAY for window in windows for minute in range(*window)]
    if not week or len(week) != 7 * len(set(week)):
        raise BadInput(
            f'Cannot read "{text[:60]}" as times of day: write them like 22:00-06:00, without days.'
        )
    return set(week)
