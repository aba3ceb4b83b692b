"""Whose row this is. A wrong answer would give one person's fingers another's access."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

from host.database.forgotten import Forgotten
from host.database.site import Site
from host.errors import BadInput
from host.model.names import Misspellings, id_lookup, likeness, lookup, plain_words, quoted
from host.model.people import Person
from host.sheets.columns import BARRED, DATE, GONE

# A spreadsheet's error, a number, a date, a footer or a section's heading.
NO_PERSON = re.compile(
    rf"^#|^\d[\d .,/:-]*$|:$|\b({DATE}|printed|exported|generated|updated|page \d+|{BARRED}|{GONE}"
    r"|members|staff|volunteers|employees|guests|visitors)\b"
)


class Unvouched(BadInput):
    """The row is taken once the owner has put its name in that `part` of the reading."""

    def __init__(self, message: str, part: str, name: str) -> None:
        super().__init__(message)
        self.answer = part, name


class Identities:
    """`listed` holds every row's name and ID. The owner vouches for the names in `new` and `renamed`."""

    def __init__(
        self, site: Site, listed: Iterable[tuple[str, str]], new: Iterable[str], renamed: Iterable[str]
    ) -> None:
        self.people = site.people.all()
        self.new, self._renamed = set(map(lookup, new)), set(map(lookup, renamed))
        self.by_name: dict[str, list[Person]] = defaultdict(list)
        for person in self.people:
            self.by_name[lookup(person.name)].append(person)
        self.by_name = dict(self.by_name)
        self._by_id = {id_lookup(person.member_id): person for person in self.people if person.member_id}
        self._alike = {likeness(plain_words(key)): each[0].name for key, each in self.by_name.items()}
        self._rows = {(lookup(name), id_lookup(member_id)) for name, member_id in listed}
        self._rows_named = Counter(key for key, _ in self._rows)
        self._unlisted = Misspellings(
            each[0].name for key, each in self.by_name.items() if key not in self._rows_named
        )
        removed = [each for each in site.people.identities() if each.is_removed]
        self._removed = Misspellings(each.name for each in removed if lookup(each.name) not in self.by_name)
        self._removed_ids = {id_lookup(each.member_id): each.name for each in removed if each.member_id}
        self._forgotten = Forgotten(site.database)

    def whose(self, name: str, member_id: str | None) -> Person | None:
        """None for a new person. If the name is not theirs, call `check_renaming` too."""
        key = lookup(name)
        namesakes = self.by_name.get(key, [])
        if not member_id:
            if len(namesakes) > 1:
                ids = quoted(each.key for each in namesakes)
                raise BadInput(f'Several people are called "{name}": give the row an id, one of {ids}.')
            return namesakes[0] if namesakes else None
        if person := self._by_id.get(id_lookup(member_id)):
            return person
        if namesakes and not namesakes[0].member_id:
            if self._rows_named[key] > 1 or key in self.new:
                raise BadInput(
                    f"The roster's \"{name}\" has no ID yet, so this row could be theirs or a namesake's:"
                    " first import their row alone."
                )
            return namesakes[0]
        return None

    def check_newcomer(self, name: str, member_id: str | None) -> None:
        if lookup(name) not in self.new and (doubt := self._doubt(name, member_id)):
            raise Unvouched(f'{doubt} add --new "{name}".', "new", name)

    def check_renaming(self, person: Person, name: str, passes_on_access: bool) -> None:
        """A marriage looks like an ID that went to somebody else, so the owner is asked if it matters."""
        old, new = plain_words(person.name), plain_words(name)
        if lookup(name) in self._renamed:
            return
        claim = f'The ID {person.member_id} is that of "{person.name}"'
        if other := self._displaced(name):
            raise BadInput(
                f'{claim}, and "{other.title}" is somebody else: check that IDs and names were sorted as one.'
            )
        is_harmless = old[:1] == new[:1] and not (person.has_a_credential or passes_on_access)
        if likeness(old) != likeness(new) and (not is_harmless or self._doubt(name, None, person)):
            raise Unvouched(
                f'{claim}, so "{name}" could be their new name or another person, who would take over their'
                f' access: give a new person a new ID, or add --rename "{name}".',
                "renamed",
                name,
            )

    def _displaced(self, name: str) -> Person | None:
        """Somebody of this name who has no row with their own ID."""
        key = lookup(name)
        namesakes = self.by_name.get(key, ())
        return next((each for each in namesakes if (key, id_lookup(each.member_id)) not in self._rows), None)

    def _doubt(self, name: str, member_id: str | None, renamed: Person | None = None) -> str | None:
        key, id_key = lookup(name), id_lookup(member_id)
        if other := self._displaced(name):
            return f'"{name}" has the ID {other.member_id} in the roster: mend the ID, or for a namesake,'
        # A second person would take the row, or the finger, that was meant for the first.
        if key not in self.by_name and not renamed:
            if alike := self._alike.get(likeness(plain_words(key))) or self._unlisted.of(name):
                return f'"{name}" could be "{alike}" or a new person: spell it as the roster does, or'
        if gone := self._removed.of(name) or self._removed_ids.get(id_key):  # removal erased their limits
            return f'"{gone}" was removed: delete the row, or to let "{name}" in,'
        if self._forgotten.has(name, id_key):
            return f'Someone with the name or ID of "{name}" was erased with --forget: delete the row, or'
        if NO_PERSON.search(key):
            return (
                f'"{name}" could be a person, or a heading or a remark: delete the row, with any under it'
                " that should not get in, or"
            )
        return None
