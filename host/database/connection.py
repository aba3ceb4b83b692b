"""The roster's SQLite file: its schema, its transactions and its erasure."""

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

from host.errors import RidgelatchError

APPLICATION_ID = int.from_bytes(b"RdgL")
WAIT_FOR_OTHER_COMMAND_S = 30

# Step n takes a file from version n to n + 1. Released steps are never edited.
MIGRATIONS = tuple(
    step.read_text(encoding="utf-8") for step in sorted(Path(__file__).with_name("migrations").glob("*.sql"))
)


@contextmanager
def connect(path: Path) -> Iterator[sqlite3.Connection]:
    """An existing roster, brought up to the current schema. SQLite's errors leave as one line."""
    try:
        with _open(path) as database:
            if _pragma(database, "application_id") != APPLICATION_ID:
                raise RidgelatchError(f"{path} is not a Ridgelatch roster: use `ridgelatch restore`.")
            database.executescript("PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY")
            migrate(database)
            with suppress(sqlite3.OperationalError):
                scrub(database)  # what a killed command left undone, if the disk now allows
            yield database
    except (sqlite3.IntegrityError, sqlite3.ProgrammingError):
        raise
    except sqlite3.DatabaseError as error:
        raise RidgelatchError(f"Cannot use {path}: {error}. {_remedy(error)}") from error


def empty() -> bytes:
    """The contents of a new roster file."""
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as database:
        database.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        migrate(database)
        return database.serialize()


@contextmanager
def transaction(database: sqlite3.Connection, mode: str = "IMMEDIATE") -> Iterator[None]:
    """All or nothing, and one writer at a time. An inner transaction joins the outer one."""
    if database.in_transaction:
        yield
        return
    database.execute(f"BEGIN {mode}")
    with database:
        yield


@contextmanager
def held_still(path: Path) -> Iterator[bytes]:
    """Keeps other commands out while a roster is replaced, and yields it. A broken one has no users."""
    with ExitStack() as stack:
        try:
            database = stack.enter_context(_open(path))
            database.execute("BEGIN EXCLUSIVE")
            contents = database.serialize() if path.stat().st_size else b""
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
                raise RidgelatchError(f"Cannot replace {path}: {error}. {_remedy(error)}") from error
            contents = path.read_bytes() if path.exists() else b""
        # SQLite would replay the old file's journal into the new one.
        Path(f"{path}-journal").unlink(missing_ok=True)
        yield contents


def scrub(database: sqlite3.Connection) -> None:
    """Rewrite the file if a row was erased: `secure_delete` misses copies left when a page was split."""
    if database.execute("SELECT unscrubbed FROM settings").fetchone()[0]:
        database.executescript("VACUUM; UPDATE settings SET unscrubbed = 0")


def migrate(database: sqlite3.Connection) -> None:
    """Foreign keys are on afterwards. Meanwhile they are off, or rebuilding a table would empty others."""
    if _pragma(database, "user_version") != len(MIGRATIONS):
        database.execute("PRAGMA foreign_keys = OFF")
        _take_steps(database)
    database.execute("PRAGMA foreign_keys = ON")


def _take_steps(database: sqlite3.Connection) -> None:
    with transaction(database):
        version = _pragma(database, "user_version")
        if version > len(MIGRATIONS):
            raise RidgelatchError(f"The roster is in format {version}: upgrade Ridgelatch to read it.")
        for statement in "".join(MIGRATIONS[version:]).split(";"):
            database.execute(statement)
        if orphan := database.execute("PRAGMA foreign_key_check").fetchone():
            raise RidgelatchError(
                f"The roster was not upgraded, because some of its {orphan[0]} would belong to nothing."
                " It is unchanged: use the earlier Ridgelatch, and report this."
            )
        database.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")


def _open(path: Path) -> closing[sqlite3.Connection]:
    uri = f"{path.resolve().as_uri()}?mode=rw"
    return closing(
        sqlite3.connect(
            uri, WAIT_FOR_OTHER_COMMAND_S, isolation_level=None, check_same_thread=False, uri=True
        )
    )


def _pragma(database: sqlite3.Connection, name: str) -> int:
    return int(database.execute(f"PRAGMA {name}").fetchone()[0])


def _remedy(error: sqlite3.DatabaseError) -> str:
    match error.sqlite_errorcode & 0xFF:
        case sqlite3.SQLITE_BUSY:
            return "Try again when the other command has finished."
        case sqlite3.SQLITE_CORRUPT | sqlite3.SQLITE_NOTADB:
            return "Bring back a backup with `ridgelatch restore --force`."
    return "The roster is intact; check the disk's free space and permissions."
