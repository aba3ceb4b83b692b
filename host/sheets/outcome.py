"""What an import does to each person, in a form that a command or a page can show."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple

from device.formats.card_number import card_tail
from host.database.changes import Edits
from host.model.access import Access
from host.model.grants import Group
from host.model.people import Person
from host.model.rows import as_row

NO_ACCESS = Access(doors=())


class RowChange(NamedTuple):
    """One change may both gain and lose, as a move to other hours does."""

    line: int
    before: Person | None  # None for a new person
    after: Person
    gains: bool  # a door, hours, days or a card, from today on
    loses: bool

    @property
    def differences(self) -> dict[str, tuple[str, str]]:
        """By column, the old words and the new. Empty for a new person."""
        old, new = as_row(self.before or self.after), as_row(self.after)
        return {column: (old[column], new[column]) for column in new if old[column] != new[column]}


@dataclass
class Imported:
    """People are given by name, with their ID if they have one."""

    mapped: dict[str, str]  # headings, and what they were read as
    ignored: list[str]  # headings
    meanings: dict[str, str | None]  # of every column, by heading
    changes: list[RowChange] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    not_in_file: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)  # people who keep a limit or card whose cell is empty
    unlimited: list[str] = field(default_factory=list)  # new people with an empty cell for a limit
    doorless: list[str] = field(default_factory=list)  # new people with neither a group nor a door
    overriding: list[str] = field(default_factory=list)  # in groups, yet with every door at any time
    output_only: list[str] = field(default_factory=list)  # their new `card` may be meant to open doors
    still_suspended: list[str] = field(default_factory=list)  # though the sheet says otherwise
    undoing: list[str] = field(default_factory=list)  # the sheet widens what was last changed by hand
    totals: list[str] = field(default_factory=list)  # rows that are not people
    preview: str = ""  # stands for these changes to the site as it was

    @property
    def gaining(self) -> list[str]:
        return [change.after.title for change in self.changes if change.gains]

    @property
    def losing(self) -> list[str]:
        return [change.after.title for change in self.changes if change.loses]


def weighed(
    line: int, before: Person | None, after: Person, groups: Mapping[str, Group], today: date
) -> RowChange:
    old, new = _from_today(before.access if before else NO_ACCESS, today), _from_today(after.access, today)
    had, has = ({*map(card_tail, person.cards)} if person else set() for person in (before, after))

    def has_more(one: Access, other: Access, more_cards: set[int]) -> bool:
        return one.exceeds(NO_ACCESS if more_cards else other, groups, groups)

    return RowChange(line, before, after, has_more(new, old, has - had), has_more(old, new, had - has))


def undoes(edits: Edits, before: Access, after: Access, groups: Mapping[str, Group]) -> bool:
    """Whether `after` allows more than it would if those edits stood. A suspension would only hide that."""
    fields = edits.fields & {"doors", "hours", "starts", "expires", "card"}
    if edits.groups & (set(after.groups) - set(before.groups)):
        fields.add("groups")
    after = after._replace(suspended=False)
    return after.exceeds(after._replace(**{each: getattr(before, each) for each in fields}), groups, groups)


def _from_today(access: Access, today: date) -> Access:
    if access.has_expired(today):
        return NO_ACCESS
    return access._replace(
        card=None, starts=access.starts if access.starts and access.starts > today else None
    )
