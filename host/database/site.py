"""A site: one folder, holding the people, doors and events that one owner looks after."""

import copy
import os
import shutil
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import NamedTuple

from host.database import connection, kept
from host.database.admins import Admins
from host.database.changes import Changes
from host.database.connection import Database, Traces
from host.database.credentials import Credentials
from host.database.doors import Doors
from host.database.events import Events
from host.database.groups import Groups
from host.database.holidays import Holidays
from host.database.modes import DoorModes
from host.database.people import People
from host.database.retention import Retention
from host.database.two_credentials import TwoCredentials
from host.errors import BadInput, NotFound, RidgelatchError, Unavailable
from host.model.access import Access, AccessWords, amended
from host.private import clear_drafts, write_private

ROSTER_FILE = "roster.sqlite3"
DEFAULT_ONE_IN = 10_000


class Settings(NamedTuple):
    zone: str
    one_in: int  # a stranger's touch is accepted once in this many
    revision: int  # grows with every change, so that a door can refuse an older roster


class Site:
    """Any number of threads may share one."""

    def __init__(self, folder: Path, database: Database) -> None:
        self.folder = folder
        self.database = database
        self.people = People(database)
        self.credentials = Credentials(database)
        self.groups = Groups(database)
        self.holidays = Holidays(database)
        self.doors = Doors(folder, database)
        self.modes = DoorModes(database)
        self.two_credentials = TwoCredentials(database)
        self.events = Events(database)
        self.retention = Retention(database)
        self.admins = Admins(database)
        self.changes = Changes(database)
        self.author: str | None = None  # of its changes, if not this computer's user

    def acting_as(self, author: str) -> "Site":
        """The same open site, whose changes are recorded under that name."""
        site = copy.copy(self)
        site.author = author
        return site

    @property
    def settings(self) -> Settings:
        return Settings(*self.database.execute("SELECT zone, one_in, revision FROM settings").fetchone())

    @property
    def identity(self) -> str:
        """Random, and shared only with this site's backups."""
        return str(self.database.column("SELECT site_id FROM settings")[0])

    def amended(self, access: Access | None, words: AccessWords) -> Access:
        """By this site's doors and groups. `access` is None for a new person."""
        return amended(access, words, self.doors.names(), groups=self.groups.names())

    def configure(self, settings: Settings) -> None:
        self.database.execute("UPDATE settings SET zone = ?, one_in = ?, revision = ?", settings)

    @contextmanager
    def change(self, erasing: bool = False) -> Iterator[None]:
        """A transaction that alters what doors should hold. One that erases leaves no trace in the folder."""
        with self.record(), self._erasing_from_kept_sites() if erasing else nullcontext():
            clear_drafts(self.folder / ROSTER_FILE)
            yield
            self.database.execute("UPDATE settings SET revision = revision + 1")
            if erasing:
                self.database.note_erasure(Traces.ROSTER)
        try:
            self.database.scrub_or_defer()
        except Unavailable as error:
            raise Unavailable(
                f"The change is saved, but traces may remain in the roster file ({error.__cause__}):"
                " the next command clears them, if the disk has room and no other is running."
            ) from error

    @contextmanager
    def record(self) -> Iterator[None]:
        """A transaction that alters nothing for the doors, such as a note of what one said."""
        with self.database.transaction(), self.changes.watching(self.author):
            yield

    def note(self, deed: str, doors: list[str]) -> None:
        """Records an order to doors before it is given. A full disk must not keep it from them."""
        with suppress(Unavailable), self.record():
            for door in doors:
                self.changes.note(deed, door)

    def expire_events(self) -> int:
        """Erases those past the time for keeping them, in kept sites too. Returns how many went here."""
        retention = self.retention
        if not (period := retention.period) or retention.doubts_clock():
            return 0
        start = retention.start(period)
        if not retention.is_first_today() and not retention.overdue(start).events:
            return 0
        for place in kept.places(self.folder):
            with suppress(RidgelatchError, OSError), connection.connect(place / ROSTER_FILE, False) as old:
                Retention(old).erase(period)  # if it is busy, tomorrow will do
        return retention.erase(period)

    def snapshot(self) -> AbstractContextManager[None]:
        """Reads that see no other command's change half-way."""
        return self.database.transaction("DEFERRED")

    def contents(self) -> bytes:
        with self.snapshot():
            return self.database.connection.serialize()

    def prepare_backup(self) -> None:
        """Marks the next one, and keeps traces of what was erased out of it. A full disk prevents none."""
        with suppress(Unavailable):
            with self.record():
                self.database.execute("INSERT INTO backups VALUES (?)", [os.urandom(8).hex()])
            self.database.scrub()

    def backup_marks(self) -> set[str]:
        """Of the backups that it wrote or came from. The first release made none."""
        return set(self.database.column("SELECT mark FROM backups"))

    @contextmanager
    def _erasing_from_kept_sites(self) -> Iterator[None]:
        """Whatever is erased from this site meanwhile goes from those too, and first if they are free."""
        places = kept.places(self.folder)
        before = kept.erasable(self.people, self.doors) if places else set()
        yield
        for mark, _ in before and before - kept.erasable(self.people, self.doors):
            for place in places:
                (place / f"{mark}{kept.DUE}").touch(0o600)
        _clean_kept_sites(self.folder)


def uncleaned(site: Site) -> list[Path]:
    """The kept sites that an erasure has yet to reach. Each opening of the site tries them again."""
    return list(filter(kept.due, kept.places(site.folder)))


def _clean_kept_sites(folder: Path) -> None:
    for place in kept.places(folder):
        if due := kept.due(place):
            with suppress(RidgelatchError, OSError):  # it is busy, or its disk is full: the rest stays due
                try:
                    with open_site(place, patient=False) as site, site.change(erasing=True):
                        kept.erase(site.people, site.doors, {file.stem for file in due})
                except (BadInput, NotFound):
                    shutil.rmtree(place)  # nobody can be picked out of a damaged file
                for file in due:
                    file.unlink(missing_ok=True)


def exists(folder: Path) -> bool:
    return (folder / ROSTER_FILE).exists()


@contextmanager
def open_site(folder: Path, patient: bool = True) -> Iterator[Site]:
    """Unless `patient`, it raises `Unavailable` where it would wait for another command."""
    if not exists(folder):
        raise NotFound(f"There is no roster in {folder}: run `ridgelatch init`, or give --site.")
    with connection.connect(folder / ROSTER_FILE, patient) as database:
        _clean_kept_sites(folder)
        site = Site(folder, database)
        if patient:
            with suppress(Unavailable):  # a full disk must not prevent reading
                site.expire_events()
        yield site


def create_site(folder: Path, zone: str, one_in: int) -> None:
    with draft() as site:
        site.configure(Settings(zone, one_in, revision=1))
        make_folder(folder)
        with connection.held_still(folder / ROSTER_FILE):
            write_private(folder / ROSTER_FILE, site.contents(), replace=False)


@contextmanager
def draft(contents: bytes | None = None) -> Iterator[Site]:
    """A site in memory, in the current format, for one thread. With no contents, it is a new one."""
    with closing(Database()) as database:
        if contents is None:
            database.execute(f"PRAGMA application_id = {connection.APPLICATION_ID}")
        else:
            database.connection.deserialize(contents)
            database.execute("PRAGMA secure_delete = ON")
        database.migrate()
        yield Site(Path(), database)


def make_folder(folder: Path) -> None:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not any(folder.iterdir()):
        folder.chmod(0o700)
