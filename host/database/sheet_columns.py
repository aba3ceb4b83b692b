"""How the owner has chosen to read the columns of their spreadsheets."""

from typing import NamedTuple

from host.database.connection import Database
from host.errors import NotFound
from host.model.names import lookup


class Choice(NamedTuple):
    heading: str
    meaning: str  # such as "expires" or "ignored"
    layout: str = ""  # for a column with no heading, the headings of the only sheets that it holds for


def remembered(database: Database) -> list[Choice]:
    rows = database.execute("SELECT heading, meaning, layout FROM sheet_columns ORDER BY lookup")
    return [Choice(*row) for row in rows]


def remember(database: Database, choice: Choice) -> None:
    database.execute("REPLACE INTO sheet_columns VALUES (?, ?, ?, ?)", (lookup(choice.heading), *choice))


def forget(database: Database, heading: str) -> None:
    if not database.execute("DELETE FROM sheet_columns WHERE lookup = ?", [lookup(heading)]).rowcount:
        raise NotFound(f'No column "{heading}" is remembered: `ridgelatch columns` lists them.')
