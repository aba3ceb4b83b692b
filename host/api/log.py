"""Collect the doors' events, read them, and erase old ones."""

from collections.abc import Sequence
from datetime import date, timedelta

from host.api.arguments import checked
from host.database.events import LOST as LOST
from host.database.events import Erased
from host.database.events import Excerpt as Excerpt
from host.database.events import LoggedEvent as LoggedEvent
from host.database.site import Site
from host.errors import BadInput, RidgelatchError
from host.model.names import lookup
from host.model.zones import start_of, today


@checked
def collect(
    site: Site, doors: Sequence[str] = (), port: str | None = None
) -> dict[str, int | RidgelatchError]:
    """Asks these doors, or else all. Gives the number of new events by door, or why there are none."""
    from host.fleet.reach import chosen_doors, collect_logs

    in_service = [name for door in doors for name in _spellings(site, door) if site.doors.find(name)]
    return collect_logs(site, chosen_doors(site, in_service, port), port) if in_service or not doors else {}


@checked
def events(
    site: Site,
    doors: Sequence[str] = (),
    person: str | None = None,
    since: date | None = None,
    last: int | None = None,
    unread_too: bool = False,
) -> Excerpt:
    """Those collected so far. With `unread_too`, unread alarms from before the `last` come as well."""
    if person is not None and not person.strip():
        raise BadInput("The person's name is empty: give one, or leave it out for everyone's events.")
    if last is not None and last < 1:
        raise BadInput(f"Cannot give the last {last} events: ask for 1 or more, or leave it out for all.")
    with site.snapshot():
        return site.events.select(
            [name for door in doors for name in _spellings(site, door)] or None,
            site.people.numbers(person) or [site.people.get(person).number] if person else None,
            start_of(since, site.settings.zone) if since else 0,
            last,
            unread_too,
        )


def mark_read(site: Site, shown: Excerpt) -> None:
    if shown.unread:
        with site.record():
            site.events.mark_read(shown)


@checked
def erase_before(site: Site, day: date) -> Erased:
    if day > today(site.settings.zone) + timedelta(days=1):
        raise BadInput(
            f"{day} is in the future: check the year, or give tomorrow's date to erase every event."
        )
    with site.change(erasing=True):
        return site.events.erase_before(start_of(day, site.settings.zone))


def _spellings(site: Site, door: str) -> list[str]:
    """A retired door's events outlive it."""
    logged = [name for name in site.events.door_names() if lookup(name) == lookup(door)]
    return logged or [site.doors.get(door).name]
