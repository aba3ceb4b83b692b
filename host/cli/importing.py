"""import and columns."""

from pathlib import Path
from typing import Any

import click

from host.api import importing as api
from host.api.site import Site
from host.cli.options import with_site
from host.cli.output import json_option, note, print_json, print_table, say, some_of
from host.cli.reminders import remind_to_flash
from host.errors import BadInput
from host.model.dates import ORDERS
from host.model.rows import HEADINGS, as_row

REMARKS = {
    "ignored": "Ignored columns",
    "totals": "Skipped, as not a person",
    "unlimited": "New, and with no limit where a cell is empty",
    "doorless": "New, and with no door until they have a group or doors",
    "overriding": "With every door at any time, whatever their groups allow",
    "kept": "Unchanged where a cell is empty (to lift a limit, write all, always, never or none)",
    "output_only": 'With a card number that is only for a Wiegand output (to open doors, head it "cards")',
    "still_suspended": "Still suspended, though the sheet says otherwise (to lift that, add --resume)",
    "undoing": "Widened where access was last changed by hand, so check that the sheet is not an old one",
}
LISTS = ("gaining", "losing", "unchanged", "not_in_file", *REMARKS, "preview")
SELDOM_USED = {"id": "none", "starts": "any", "groups": "none", "suspended": "no", "cards": "none"}


@click.command("import")
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--dry-run", is_flag=True, help="Show what would change, and change nothing.")
@click.option("--preview", metavar="CODE", help="Import only if all is still as that dry run showed.")
@click.option("--sheet", metavar="NAME", help="Which sheet of a workbook to read.")
@click.option(
    "--column",
    "mapped",
    multiple=True,
    metavar="HEADING=COLUMN",
    help='How to read a column from now on, such as "Valid through=expires".',
)
@click.option("--ignore", "ignored", multiple=True, metavar="HEADING", help="A column to skip from now on.")
@click.option("--new", multiple=True, metavar="NAME", help="A new person, though the name is like another's.")
@click.option(
    "--rename", "renamed", multiple=True, metavar="NAME", help="The new name of whoever has its ID."
)
@click.option("--resume", is_flag=True, help="Lift a suspension where the sheet says that there is none.")
@click.option("--confirm", "confirmed", is_flag=True, help="Widen even access that was last changed by hand.")
@click.option("--date-order", type=click.Choice(ORDERS), help="How to read a date like 01/02/2030.")
@click.option("--encoding", default="utf-8-sig", metavar="NAME", help="Such as cp1252. Default: UTF-8.")
@json_option
@with_site
def import_people(
    site: Site, file: Path, dry_run: bool, preview: str | None, as_json: bool, **reading: Any
) -> None:
    """Read people and their access from a spreadsheet: a CSV, .xlsx or .ods FILE.

    The columns are name, id, groups, doors, hours, starts, expires, suspended, cards (which open doors) and
    card (what a Wiegand output sends); only name is needed. An empty cell changes nothing: to lift a limit,
    write all, always or never. People who are not in the file stay as they are.
    """
    try:
        result = api.import_sheet(site, file, api.Reading(**reading), dry_run, preview)
    except api.SheetRefused as refusal:
        for problem in refusal.listed:
            note(str(problem))
        raise BadInput(refusal.verdict) from None
    if result.mapped:
        note(f"Columns read as chosen: {some_of([' as '.join(each) for each in result.mapped.items()])}.")
    for key, remark in REMARKS.items():
        if names := getattr(result, key):
            note(f"{remark}: {some_of(names)}.")
    changes = sorted(result.changes, key=lambda change: bool(change.before))
    rows = [{"change": "changed" if each.before else "added", **as_row(each.after)} for each in changes]
    if as_json:
        rows_with_past = [
            row | {"was": {column: old for column, (old, _) in change.differences.items()}}
            for row, change in zip(rows, changes, strict=True)
        ]
        print_json({"changes": rows_with_past} | {key: getattr(result, key) for key in LISTS})
        return
    _show(result, changes, rows, dry_run)
    if dry_run and changes:
        note(f"To import exactly this, give --preview {result.preview} in place of --dry-run.")
    elif any(change.before or change.after.cards for change in changes):
        remind_to_flash(site)


def _show(
    result: api.Imported, changes: list[api.RowChange], rows: list[dict[str, str]], dry_run: bool
) -> None:
    differences = [change.differences for change in changes]
    shown = [
        column
        for column in ("change", *HEADINGS)
        if any(
            row[column] != SELDOM_USED.get(column) or column in was
            for row, was in zip(rows, differences, strict=True)
        )
    ]
    table = [
        [*(" -> ".join(was.get(column, [row[column]])) for column in shown), _effect(change)]
        for row, was, change in zip(rows, differences, changes, strict=True)
    ]
    if table:
        print_table([*("ID" if column == "id" else column.title() for column in shown), "Access"], table)
    changed = sum(bool(change.before) for change in changes)
    tally = f"{len(changes) - changed:,} added, {changed:,} changed, {len(result.unchanged):,} unchanged"
    say(f"Dry run, nothing saved: {tally}." if dry_run else f"{tally}.")
    for heading, names in (
        ("Gaining access", result.gaining),
        ("Losing access", result.losing),
        ("Not in the file, and left as they are", result.not_in_file),
    ):
        if names:
            say(f"{heading}: {some_of(names)}.")


def _effect(change: api.RowChange) -> str:
    return " and ".join(["gains"] * change.gains + ["loses"] * change.loses)


@click.command()
@click.option("--forget", multiple=True, metavar="HEADING", help="Have `import` ask about this one again.")
@json_option
@with_site
def columns(site: Site, forget: tuple[str, ...], as_json: bool) -> None:
    """Show what the site remembers from `import --column` and `import --ignore`.

    To change a choice, give the new one to `import`.
    """
    if forget:
        api.forget_columns(site, forget)
    choices = api.remembered_columns(site)
    if as_json:
        print_json([choice._asdict() for choice in choices])
    elif choices:
        print_table(("Heading", "Read as", "Only under the headings"), choices)
    else:
        say("No columns are remembered: choose with `ridgelatch import --column` or `--ignore`.")
