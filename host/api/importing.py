"""Apply a spreadsheet of people to the site: all of it, or none."""

from collections.abc import Iterable
from pathlib import Path

from host.api.arguments import checked
from host.database import sheet_columns
from host.database.site import Site
from host.model.names import lookup
from host.sheets.columns import IGNORED, find_columns, given_choices, usual_meaning
from host.sheets.comparison import Imported as Imported
from host.sheets.comparison import Reading as Reading
from host.sheets.comparison import SheetComparison
from host.sheets.comparison import SheetRefused as SheetRefused
from host.sheets.spreadsheet import read_sheet


@checked
def import_sheet(site: Site, path: Path, reading: Reading | None = None, dry_run: bool = False) -> Imported:
    """People who are not in the file are left alone. Choices of columns are remembered with the change."""
    reading = reading or Reading()
    given, earlier = given_choices(reading.mapped, reading.ignored), remembered_columns(site)
    named = {lookup(choice.heading) for choice in earlier + given if choice.meaning != IGNORED}
    sheet = read_sheet(
        path, reading.encoding, lambda cell: bool(usual_meaning(cell)) or lookup(cell) in named
    )
    with site.snapshot() if dry_run else site.change():
        columns = find_columns(sheet, given, earlier, site.doors.names())
        comparison = SheetComparison(site, sheet, columns, reading)
        result = comparison.run()
        if not dry_run:
            for choice in columns.chosen:
                sheet_columns.remember(site.database, choice)
            for name, access in (result.added | result.changed).items():
                site.people.set_access(comparison.people.get(lookup(name)) or site.people.add(name), access)
    return result


@checked
def remembered_columns(site: Site) -> list[sheet_columns.Choice]:
    return sheet_columns.remembered(site.database)


@checked
def forget_columns(site: Site, headings: Iterable[str]) -> None:
    with site.record():
        for heading in headings:
            sheet_columns.forget(site.database, heading)
