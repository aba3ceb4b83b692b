"""Save a site to a backup, and bring it back, without losing what the other side alone holds."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from host.api.arguments import checked
from host.database import backup, connection, daily, kept
from host.database.site import ROSTER_FILE, Site, draft, exists, make_folder
from host.errors import BadInput, Conflict, RidgelatchError, Unavailable, Unconfirmed
from host.link import simulated
from host.model.names import lookup
from host.model.people import Person
from host.model.periods import Period
from host.model.zones import today
from host.private import write_private

MIN_PASSPHRASE_LENGTH = 10

Passphrase = Callable[[], str]  # asked for only once the files are known to be in order


class Census(NamedTuple):
    people: int
    doors: int


class Restored(NamedTuple):
    kept_in: Path | None = None  # the roster that was replaced
    doors_carried: tuple[str, ...] = ()  # installed since the backup, and still part of the site
    doors_left: tuple[str, ...] = ()  # of another site
    people_left: tuple[str, ...] = ()  # only in the roster that was replaced
    people_back: tuple[str, ...] = ()  # removed since the backup
    people_gaining: tuple[str, ...] = ()  # the others who get a door, hours, days or a credential
    people_resumed: tuple[str, ...] = ()  # suspended since the backup
    holidays_lost: tuple[str, ...] = ()  # still to come, and added since the backup
    holidays_back: tuple[str, ...] = ()  # still to come, and removed since
    doors_back: tuple[str, ...] = ()  # only in the backup, so perhaps retired since
    open_hours_back: tuple[str, ...] = ()  # only in the backup
    old_zone: str | None = None  # if the backup has another
    old_one_in: int | None = None  # if the backup's false-accept rate is laxer
    old_period: Period | None = None  # for which events were kept, if the backup keeps them longer


@checked
def save(site: Site, file: Path, passphrase: Passphrase) -> Census:
    """An existing file is overwritten only if it is a backup that this site has outgrown."""
    old = backup.read(file) if file.exists() else None
    if old is not None and not old.startswith(backup.MAGIC):
        raise Conflict(f"{file} exists and is not a backup: choose another name.")
    check_passphrase(secret := passphrase())
    if old is not None and (objection := _objection(site, old, secret)):
        raise Conflict(f"{file} {objection}: choose another name, or delete it first.")
    site.prepare_backup()
    write_private(file, backup.seal(site.contents(), secret))
    with suppress(Unavailable), site.record():
        site.changes.note("Saved a backup")
    return census(site)


@checked
def check_passphrase(passphrase: str) -> None:
    if len(passphrase) < MIN_PASSPHRASE_LENGTH:
        raise BadInput(f"The passphrase is too short: use {MIN_PASSPHRASE_LENGTH} characters or more.")
    if passphrase.strip("\ufeff\r\n") != passphrase:  # as when a script takes it from a Windows file
        raise BadInput(
            "The passphrase holds a line end or a byte-order mark, which you could not type when you"
            " restore: remove it."
        )


@checked
def restore(folder: Path, file: Path, passphrase: Passphrase, replace: bool = False) -> Restored:
    if exists(folder) and not replace:
        raise Unconfirmed(
            f"There is already a roster in {folder}: give another --site, or --force.", "replace"
        )
    sealed = backup.read(file)
    backup.check_header(sealed)
    restored = Restored()
    with draft(backup.unseal(sealed, passphrase())) as site:
        make_folder(folder)
        with connection.held_still(folder / ROSTER_FILE) as old_contents:
            if old_contents and replace:
                place = kept.new_place(folder)
                restored = _succeed(site, old_contents)._replace(kept_in=place)
                write_private(place / ROSTER_FILE, old_contents, replace=False)
            with site.record():
                site.doors.doubt_all()  # they may have been flashed since the backup
                site.changes.note("Restored from a backup")
            write_private(folder / ROSTER_FILE, site.contents(), replace=replace)
    for name in restored.doors_left:
        simulated.discard(folder, name)  # no removal would reach its flash
    return restored


@checked
def census(site: Site) -> Census:
    return Census(len(site.people.present_names()), len(site.doors.names()))


@checked
def write_door_files(site: Site, folder: Path) -> dict[str, Path | RidgelatchError]:
    """By door: its file, or why that was not written."""
    from host.fleet.door_files import write_door_file

    files: dict[str, Path | RidgelatchError] = {}
    for door in site.doors.all():
        try:
            files[door.name] = write_door_file(door, folder)
        except RidgelatchError as error:
            files[door.name] = error
    return files


def _objection(site: Site, sealed: bytes, passphrase: str) -> str | None:
    try:
        contents = backup.unseal(sealed, passphrase)
    except RidgelatchError:
        return "does not open with this passphrase, so it may be another site's backup"
    with draft(contents) as saved:
        if not saved.people.names() and not saved.doors.names():
            return None
        if not _is_same_site(site, saved):
            return "is a backup of another site"
        marks = saved.backup_marks()
        # The first release marked no backups, so one of those is judged by its revision.
        is_later = marks - site.backup_marks() if marks else saved.settings.revision > site.settings.revision
        if is_later:
            return "is a later backup of this site, or one from another computer, and may hold more"
    return None


def _is_same_site(one: Site, other: Site) -> bool:
    """Each copy from the first release gets an identity of its own, but keys and numbers are random too."""

    def signs(site: Site) -> set[object]:
        return {site.identity, *(door.key for door in site.doors.all()), *site.people.names().items()}

    return bool(signs(one) & signs(other))


def _finder(people: list[Person]) -> Callable[[Person], Person | None]:
    """Finds someone from another copy of the site, though they were renamed or enrolled twice."""
    numbered = {person.number: person for person in people}
    titled = {lookup(person.title): person for person in people}
    return lambda person: numbered.get(person.number) or titled.get(lookup(person.title))


def _holidays_only_in(one: Site, other: Site) -> tuple[str, ...]:
    days = one.holidays.all().keys() - other.holidays.all().keys()
    return tuple(str(day) for day in sorted(days) if day >= today(one.settings.zone))


def _keep_events_longest(site: Site, old: Site) -> Period | None:
    """Either shorter time could erase what the owner wants. Returns the old one, if that gave way."""
    was, now = old.retention.period, site.retention.period
    if was and (not now or site.retention.start(now) < site.retention.start(was)):
        return was
    if was != now:
        site.retention.keep_for(was)
    return None


def _succeed(site: Site, old_contents: bytes) -> Restored:
    """Take over the doors of the roster that `site` replaces, if that can be read and is the same site's."""
    with suppress(RidgelatchError), draft(old_contents) as old, site.record():
        doors, people = old.doors.all(), old.people.all()
        was, now = old.settings, site.settings
        present, returning = _finder(people), _finder(site.people.all())
        restored = Restored(
            people_left=tuple(person.title for person in people if not returning(person)),
            old_zone=was.zone if was.zone != now.zone else None,
            old_one_in=was.one_in if was.one_in > now.one_in else None,
        )
        if not _is_same_site(site, old):
            return restored._replace(doors_left=tuple(door.name for door in doors))
        removed = old.people.names().keys() - {person.number for person in people}
        groups, old_groups = site.groups.all(), old.groups.all()
        old_pins = {pin.digest for pin in old.credentials.pins()}
        other_pin = {pin.person for pin in site.credentials.pins() if pin.digest not in old_pins}
        back, gaining, resumed = [], [], []
        for person in site.people.all():
            before = present(person)
            if person.number in removed:
                back.append(person.title)
            elif before and before.access.suspended and not person.access.suspended:
                resumed.append(person.title)
            elif not before or person.number in other_pin or person.exceeds(before, groups, old_groups):
                gaining.append(person.title)
        site.admins.take_over(old.admins)  # or a removed admin or an old password would be back
        daily.arrange(site, daily.arrangement(old))
        for name in old.modes.lockdowns():  # no restore ends one
            site.modes.want_lockdown(name, True)
        for name, unless in old.two_credentials.all().items():  # nor does it waive a second credential
            site.two_credentials.ask(name, unless)
        kept_hours = [hours._replace(number=0) for hours in old.modes.open_hours()]
        return restored._replace(
            open_hours_back=tuple(
                f"{hours.door} on {hours.text}"
                for hours in site.modes.open_hours()
                if hours._replace(number=0) not in kept_hours
            ),
            old_period=_keep_events_longest(site, old),
            doors_back=tuple(name for name in site.doors.names() if not old.doors.find(name)),
            doors_carried=tuple(door.name for door in doors if site.doors.take_over(door)),
            people_back=tuple(back),
            people_gaining=tuple(gaining),
            people_resumed=tuple(resumed),
            holidays_lost=_holidays_only_in(old, site),
            holidays_back=_holidays_only_in(site, old),
        )
    return Restored()
