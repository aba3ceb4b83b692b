"""Apply a spreadsheet of people to the site: all of it, or none."""

from collections.abc import Iterable
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from host.api.arguments import checked
from host.database import sheet_columns
from host.database.site import Site
from host.errors import Conflict, RidgelatchError, Unconfirmed
from host.fleet.room import change_within_room
from host.model.names import MOST_SUGGESTIONS, lookup, quoted
from host.sheets.columns import IGNORED as IGNORED
from host.sheets.columns import Columns, find_columns, given_choices, usual_meaning
from host.sheets.comparison import Reading as Reading
from host.sheets.comparison import SheetComparison
from host.sheets.comparison import SheetRefused as SheetRefused
from host.sheets.outcome import Imported as Imported
from host.sheets.outcome import RowChange as RowChange
from host.sheets.spreadsheet import Problem, read_sheet


class _Undo(Exception):
    """Ends a dry run, which goes through every check by making the change."""


@checked
def import_sheet(
    site: Site, path: Path, reading: Reading | None = None, dry_run: bool = False, preview: str | None = None
) -> Imported:
    """People who are not in the file are left alone. Choices of columns are remembered with the change.

    Given a dry run's `preview`, it raises `Conflict` unless the site and the changes are still the same.
    That also confirms them, as `reading.confirmed` does.
    """
    reading = reading or Reading()
    given, earlier = given_choices(reading.mapped, reading.ignored), remembered_columns(site)
    named = {lookup(each.heading): each.meaning for each in earlier + given if each.meaning != IGNORED}
    sheet = read_sheet(
        path, reading.encoding, reading.sheet, lambda cell: named.get(lookup(cell)) or usual_meaning(cell)
    )

    def compare() -> tuple[int, Columns, Imported]:
        with site.snapshot():
            revision = site.settings.revision
            if preview is not None and not preview.startswith(f"{revision}-"):
                raise Conflict(
                    "The site has changed since that preview, so nothing was imported: preview again."
                )
            columns = find_columns(sheet, given, earlier, site.doors.names() + site.groups.names())
            comparison = SheetComparison(site, sheet, columns, reading)
        result = comparison.run()
        result.preview = f"{revision}-{sha256(repr(result.changes).encode()).hexdigest()[:12]}"
        if preview not in (None, result.preview):
            raise Conflict(
                "The changes are not those of that preview, so nothing was imported: preview again."
            )
        if result.undoing and not (dry_run or preview or reading.confirmed):
            raise _may_be_old(result.undoing)
        return revision, columns, result

    revision, columns, result = compare()  # the slow part, for which nobody need wait
    with suppress(_Undo), site.record():
        if site.settings.revision != revision:
            _, columns, result = compare()
        with change_within_room(site):
            for choice in columns.chosen:
                sheet_columns.remember(site.database, choice)
            _apply_all(site, result.changes)
        if dry_run:
            raise _Undo
    return result


@checked
def remembered_columns(site: Site) -> list[sheet_columns.Choice]:
    return sheet_columns.remembered(site.database)


@checked
def forget_columns(site: Site, headings: Iterable[str]) -> None:
    with site.record():
        for heading in headings:
            sheet_columns.forget(site.database, heading)


def _may_be_old(names: list[str]) -> Unconfirmed:
    shown, others = names[:MOST_SUGGESTIONS], len(names[MOST_SUGGESTIONS:])
    return Unconfirmed(
        f"The sheet would widen access that was changed by hand for {quoted(shown)}"
        f"{f' and {others:,} more' if others else ''}, so it may be an old one. Nothing was imported:"
        " see the changes with --dry-run, and then correct the sheet or add --confirm.",
        "confirmed",
    )


def _apply_all(site: Site, changes: list[RowChange]) -> None:
    """New people come last, since one may take a name that another gives up."""
    problems = []
    for change in sorted(changes, key=lambda change: not change.before):
        try:
            _apply(site, change)
        except RidgelatchError as error:
            problems.append(Problem(change.line, str(error)))
    if problems:
        raise SheetRefused(problems)


def _apply(site: Site, change: RowChange) -> None:
    after = change.after
    person = change.before or site.people.add(after.name, after.member_id)
    if (person.name, person.member_id) != (after.name, after.member_id):
        person = site.people.identify(person, after.name, after.member_id)
    site.people.set_access(person, after.access)
    for card in set(person.cards).difference(after.cards):
        site.credentials.remove_card(card)
    for card in set(after.cards).difference(person.cards):
        site.credentials.add_card(person, card)
