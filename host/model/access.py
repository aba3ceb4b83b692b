"""A person's access, from the words of a command line or a spreadsheet row."""

import re
from datetime import date
from functools import lru_cache
from typing import NamedTuple

from device.formats.roster import MAX_WINDOWS, MINUTES_PER_WEEK
from host.errors import BadInput, NotFound
from host.model.dates import parse_expiry
from host.model.hours import format_hours, parse_hours
from host.model.names import lookup

EVERY_DOOR = ("all", "any", "*")
NO_DOOR = ("none", "no")
BETWEEN_DOORS = re.compile(r"[,;|/\n]")
MAX_CARD = 2**32 - 1


class Access(NamedTuple):
    doors: tuple[str, ...] | None = None  # None is every door, those added later too
    hours: str = "always"
    expires: date | None = None  # the last day of access
    card: int | None = None  # what a Wiegand output sends

    def opens(self, door: str) -> bool:
        return self.doors is None or door in self.doors

    def has_expired(self, today: date) -> bool:
        return self.expires is not None and self.expires < today

    def exceeds(self, other: "Access") -> bool:
        """Whether it allows any door, minute, day or card that `other` does not."""
        week = ((0, MINUTES_PER_WEEK),)
        return (
            (other.doors is not None if self.doors is None else not all(map(other.opens, self.doors)))
            or not all(
                any(first <= start and end <= last for first, last in parse_hours(other.hours) or week)
                for start, end in parse_hours(self.hours) or week
            )
            or (self.expires or date.max) > (other.expires or date.max)
            or self.card not in (None, other.card)
        )


class AccessWords(NamedTuple):
    """A change of access, as people write it. None leaves a part as it is."""

    doors: str | None = None
    hours: str | None = None
    expires: str | None = None
    card: str | None = None

    def refuse_blanks(self) -> None:
        """A script's unset variable must not drop a limit."""
        for field, text in self._asdict().items():
            if text is not None and not text.strip():
                raise BadInput(f"--{field} is empty: give a value, or all, always, never or none.")


FIELDS, UNCHANGED = AccessWords._fields, AccessWords()


def amended(access: Access, words: AccessWords, doors: list[str], date_order: str | None = None) -> Access:
    words.refuse_blanks()
    return Access(
        _doors(words.doors, doors) if words.doors else access.doors,
        _hours(words.hours) if words.hours else access.hours,
        parse_expiry(words.expires, date_order) if words.expires else access.expires,
        _card(words.card) if words.card else access.card,
    )


def in_words(access: Access) -> dict[str, str]:
    """What `amended` reads back."""
    return {
        "doors": "all" if access.doors is None else ", ".join(access.doors) or "none",
        "hours": access.hours,
        "expires": str(access.expires or "never"),
        "card": str(access.card or "none"),
    }


def unknown_door(name: str, names: list[str]) -> NotFound:
    known = f"the doors are {', '.join(names)}" if names else "add it with `ridgelatch install` first"
    return NotFound(f'There is no door called "{name}": {known}.')


def _doors(text: str, known: list[str]) -> tuple[str, ...] | None:
    if lookup(text) in EVERY_DOOR:
        return None
    if lookup(text) in NO_DOOR:
        return ()
    if lookup(text) == "n/a":
        raise BadInput(f'The doors "{text}" could be all or none: write which.')
    by_lookup = {lookup(name): name for name in known}
    chosen = set()
    for name in filter(None, map(str.strip, BETWEEN_DOORS.split(text))):
        if lookup(name) not in by_lookup:
            raise unknown_door(name[:80], known)
        chosen.add(by_lookup[lookup(name)])
    return tuple(sorted(chosen))


@lru_cache(maxsize=1024)  # the rows of a sheet share a few schedules
def _hours(text: str) -> str:
    hours = parse_hours(text)
    if hours and len(hours) > MAX_WINDOWS:
        raise BadInput(
            f"Those hours make {len(hours)} periods a week, and a door holds {MAX_WINDOWS}: join some."
        )
    return format_hours(hours)


def _card(text: str) -> int | None:
    if lookup(text) == "none":
        return None
    digits = re.fullmatch(r"(\d{1,10})(\.0+)?", text.strip())
    if not digits or not 0 < int(digits[1]) <= MAX_CARD or digits[2] == ".000":
        raise BadInput(f'The card "{text[:20]}" must be plain digits, from 1 to {MAX_CARD}.')
    return int(digits[1])
