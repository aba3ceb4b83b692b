"""What is left of someone who was forgotten: enough to notice them in a sheet, and nothing to read."""

from host.database.connection import Database, Traces
from host.database.events import UNLINK
from host.model.names import likeness, plain_words


def note_former_name(database: Database, number: int, name: str) -> None:
    """So that, if they are ever forgotten, a sheet from before the renaming is noticed too."""
    mark = Forgotten(database).name_mark(name)
    database.execute("INSERT OR IGNORE INTO former_names VALUES (?, ?)", (number, mark))


def unlink(database: Database, number: int, name: str, id_key: str | None) -> None:
    """Call it as their row goes. The marks are stored in no order, so nothing ties one to another."""
    database.execute(f"{UNLINK} WHERE person = ?", [number])
    database.execute("DELETE FROM change_details WHERE person = ?", [number])
    database.note_erasure(Traces.LOG)
    database.execute("INSERT OR IGNORE INTO forgotten_numbers VALUES (?)", [number])
    forgotten = Forgotten(database)
    marks = [forgotten.name_mark(name), *([forgotten.id_mark(id_key)] if id_key else [])]
    marks += database.column("DELETE FROM former_names WHERE person = ? RETURNING mark", number)
    database.executemany("INSERT OR IGNORE INTO forgotten_marks VALUES (?)", zip(marks))


class Forgotten:
    """A mark is a short salted digest of a name or an ID."""

    def __init__(self, database: Database) -> None:
        self.marks = set(database.column("SELECT mark FROM forgotten_marks"))
        (self._salt,) = database.column("SELECT site_id FROM settings")

    def has(self, name: str, id_key: str | None) -> bool:
        return bool(self.marks) and (
            self.name_mark(name) in self.marks or bool(id_key and self.id_mark(id_key) in self.marks)
        )

    def name_mark(self, name: str) -> bytes:
        """The same whatever the accents, punctuation and order of words."""
        return self._mark(f"name {likeness(plain_words(name))}")

    def id_mark(self, id_key: str) -> bytes:
        return self._mark(f"id {id_key}")

    def _mark(self, text: str) -> bytes:
        import hmac  # loads OpenSSL, which `list` has no use for

        return hmac.digest(self._salt.encode(), text.encode(), "sha256")[:8]
