"""Read the record of who changed what."""

import json
from collections.abc import Iterator
from datetime import date, datetime
from typing import Any, NamedTuple

from host.api.arguments import checked
from host.database.changes import ADDED, REMOVED, SHOWN, Detail
from host.database.site import Site
from host.errors import BadInput
from host.model.grants import Grant
from host.model.open_hours import OpenHours
from host.model.zones import local_time

# A table or column that is not here is called by its own name.
WORDS = {
    "one_in": "false-accept rate 1 in",
    "zone": "time zone",
    "expires": "last day",
    "starts": "first day",
    "keep_events": "keep events for",
    "sheet_columns": "spreadsheet column",
    "daily_backups": "daily backups",
    "settings": "settings",
    "members": "group",
    "group_name": "name",
    "member_id": "member ID",
    "card": "number for the panel",
    "open_hours": "open hours of",
    "lockdowns": "lockdown of",
    "two_credentials": "two credentials at",
    "unless": "except",
    "pins": "PIN",
    "after_entry": "once a member has come in",
    "public_key": "passphrase",
    "salt": "passphrase",
}
# By table, field and a flag's new value.
PLAIN = {
    ("lockdowns", ADDED, None): "ordered",
    ("lockdowns", REMOVED, None): "ended",
    ("people", "suspended", "1"): "suspended",
    ("people", "suspended", "0"): "no longer suspended",
}
WHEN_EMPTY = {"doors": "all", "expires": "never", "keep_events": "ever"}
MOST_ROWS = 2**31  # SQLite refuses a far larger limit
FLAGS = ("suspended", "duress", "after_entry")


class Recorded(NamedTuple):
    number: int
    time: datetime  # in the site's zone
    author: str  # an admin's name, or else it ends in "(command)" or "(service)"
    use_case: str  # the function of `host.api`, such as "people.set_access"
    lines: list[str]  # what changed, in words


@checked
def latest(site: Site, count: int = 50, before: int | None = None) -> list[Recorded]:
    """Newest first. For the next page, give the last one's `number` as `before`."""
    if count < 1:
        raise BadInput(f"Cannot give the last {count} changes: ask for 1 or more.")
    with site.snapshot():
        zone, changes = site.settings.zone, site.changes.latest(min(count, MOST_ROWS), before)
    return [
        Recorded(
            number,
            local_time(moment, zone),
            author,
            use_case,
            [*dict.fromkeys(_lines(details)), *([f"and {more:,} more"] if more else [])]
            or ["A change to somebody who has since been forgotten"],
        )
        for number, moment, author, use_case, details, more in changes
    ]


def _lines(details: list[Detail]) -> Iterator[str]:
    """A new person or door starts from defaults, which were never in force."""
    added = {each[:3] for each in details if each.field == ADDED and each.part in ("people", "doors")}
    for each in details:
        is_new = each[:3] in added
        if not (is_new and each.part == "doors" and each.field != ADDED):
            yield change_in_words(each, is_new)


def change_in_words(detail: Detail, is_new: bool = False) -> str:
    person, subject, part, field, old, new = detail
    thing = WORDS.get(part) or part.replace("_", " ").removesuffix("s")
    if part == "deeds":
        return f"Door {subject}: {field}" if subject else field
    if part == "people":
        about, thing = person, ""
    elif person:
        about, thing = person, f"{thing} {subject or ''}"
    else:
        about, thing = f"{thing.capitalize()} {subject or ''}".strip(), ""
    if plain := PLAIN.get((part, field, new if field in FLAGS else None)):
        what = plain
    elif field in (ADDED, REMOVED):
        values = "" if part == "people" else _row(json.loads(old or new or "{}"))
        what = f"{field} ({values})" if values else field
    elif field == "removed_at":
        what = REMOVED
    elif field in SHOWN:
        what = f"{_called(field)} {_value(field, new)}" + ("" if is_new else f", was {_value(field, old)}")
    else:
        what = f"{_called(field)} changed"
    return f"{about}: {' '.join([*thing.split(), what])}"


def _called(field: str) -> str:
    return WORDS.get(field) or field.replace("_", " ")


def _row(values: dict[str, Any]) -> str:
    if windows := values.pop("windows", None):
        day = values.pop("day", None)
        hours = OpenHours("", tuple(map(tuple, json.loads(windows))), day and date.fromisoformat(day))
        values = {"on": hours.text} | values
    return ", ".join(
        _called(field) if field in FLAGS else f"{_called(field)} {_value(field, value)}"
        for field, value in values.items()
        if value and (field, value) != ("grants", "[]")
    )


def _value(field: str, value: str | None) -> str:
    if field in FLAGS:
        return "yes" if value == "1" else "no"
    if value is None:
        return WHEN_EMPTY.get(field, "none")
    if field == "grants":
        return " and ".join(f"[{Grant(*grant)}]" for grant in json.loads(value)) or "none"
    if field == "doors":
        return ", ".join(json.loads(value)) or "none"
    return value
