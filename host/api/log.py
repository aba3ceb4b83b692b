"""Collect the doors' events, read them, and erase old ones."""

from collections.abc import Sequence
from datetime import date

from host.database.events import LOST as LOST
from host.database.events import Excerpt as Excerpt
from host.database.events import LoggedEvent as LoggedEvent
from host.database.site import Site
from host.errors import RidgelatchError
from host.model.zones import start_of


def collect(
    site: Site, doors: Sequence[str] = (), port: str | None = None
) -> dict[str, int | RidgelatchError]:
    """Asks these doors, or else all. Gives the number of new events by door, or why there are none."""
    from host.fleet.reach import chosen_doors, collect_logs

    return collect_logs(site, chosen_doors(site, doors, port), port)


def events(
    site: Site,
    doors: Sequence[str] = (),
    person: str | None = None,
    since: date | None = None,
    last: int | None = None,
    unread_too: bool = False,
) -> Excerpt:
    """Those collected so far. With `unread_too`, unread alarms from before the `last` come as well."""
    with site.snapshot():
        return site.events.select(
            [site.doors.get(name).name for name in doors] or None,
            site.people.numbers(person) or [site.people.get(person).number] if person else None,
            start_of(since, site.settings.zone) if since else 0,
            last,
            unread_too,
        )


def mark_read(site: Site, shown: Excerpt) -> None:
    if shown.unread:
        with site.record():
            site.events.mark_read(shown)


def erase_before(site: Site, day: date) -> int:
    """Returns how many events were erased."""
    with site.change(erasing=True):
        return site.events.erase_before(start_of(day, site.settings.zone))
