"""Collect the doors' events, search them, and erase old ones."""

import re
from collections.abc import Iterable, Sequence
from datetime import date, timedelta
from typing import NamedTuple

from host.api.arguments import checked
from host.database.event_search import END_OF_TIME, EventSearch, Place
from host.database.events import Erased
from host.database.events import Excerpt as Excerpt
from host.database.events import LoggedEvent as LoggedEvent
from host.database.retries import Retries as Retries
from host.database.retries import retries
from host.database.site import Site
from host.errors import BadInput, RidgelatchError, Unconfirmed
from host.model.event_kinds import kinds_named
from host.model.names import lookup
from host.model.periods import Period, parse_period
from host.model.times_of_day import parse_times
from host.model.zones import local_time, start_of, today

COLUMNS = "time door sequence event person score uptime_s lost credential finger reason".split()
LARGEST_PAGE = 1000
USUAL_REVIEW = Period(90, "day")
QUICK_REVIEW_EVENTS = 30_000


class EventFilter(NamedTuple):
    """An event must pass every part that is given."""

    doors: tuple[str, ...] = ()
    person: str | None = None
    kinds: tuple[str, ...] = ()  # or families of them: alarms, refusals, gaps
    since: date | None = None
    until: date | None = None  # the last day
    between: str | None = None  # times of day in the site's zone, such as "22:00-06:00"
    unread: bool = False  # only alarms and gaps that nobody has been shown


EVERY_EVENT = EventFilter()


class EventPage(NamedTuple):
    events: list[LoggedEvent]  # newest first
    older: str | None  # the next page's `before`, if there is one


class Keeping(NamedTuple):
    period: Period | None  # None is for ever
    held_up: int  # events past that time, which stay until a door or the owner confirms the computer's clock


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
    site: Site, only: EventFilter = EVERY_EVENT, last: int | None = None, unread_too: bool = False
) -> Excerpt:
    """Those collected so far. With `unread_too`, unread alarms from before the `last` come as well."""
    if last is not None and last < 1:
        raise BadInput(f"Cannot give the last {last} events: ask for 1 or more, or leave it out for all.")
    with site.snapshot():
        return site.events.select(_search(site, only), last, unread_too)


@checked
def page(site: Site, only: EventFilter = EVERY_EVENT, before: str | None = None, size: int = 50) -> EventPage:
    """The newest page, or the one `before` another. Events that arrive meanwhile shift no page."""
    if not 1 <= size <= LARGEST_PAGE:
        raise BadInput(f"Cannot give a page of {size} events: ask for 1 to {LARGEST_PAGE:,}.")
    if before is not None and not re.fullmatch(r"-?[0-9]{1,18}_[0-9]{1,18}", before):
        raise BadInput(f'"{before[:40]}" is no place in the log: start again from the newest page.')
    with site.snapshot():
        search = _search(site, only)
        if before:
            search = search._replace(before=Place(*map(int, before.split("_"))))
        found, last = site.events.page(search, size)
    return EventPage(found, f"{last.sort_time}_{last.id}" if last else None)


def as_cells(event: LoggedEvent) -> tuple[object, ...]:
    """Under COLUMNS."""
    time, *cells, _id, _unread = event
    return (time and time.isoformat(), *cells, event.reason)


@checked
def logged_doors(site: Site) -> list[str]:
    """Those in service, and retired ones whose events remain."""
    return sorted({*site.doors.names(), *site.events.door_names()})


@checked
def unread_by_door(site: Site) -> dict[str, int]:
    """How many alarms and gaps nobody has been shown."""
    return site.events.unread_by_door()


@checked
def mark_read(site: Site, ids: Iterable[int]) -> None:
    if ids:
        with site.record():
            site.events.mark_read(ids)
            site.changes.note("Marked alarms as seen")


@checked
def often_refused(site: Site, since: date | None = None) -> Retries:
    """Who should probably enrol again, going by the last 90 days unless told otherwise."""
    zone = site.settings.zone
    with site.snapshot():
        return retries(site.database, start_of(since or USUAL_REVIEW.first_day(today(zone)), zone))


@checked
def quick_review(site: Site) -> date | None:
    """A `since` that keeps `often_refused` quick on a busy site. None if the usual 90 days are."""
    zone = site.settings.zone
    day = local_time(site.events.reach_of(QUICK_REVIEW_EVENTS), zone).date()
    return day if day > USUAL_REVIEW.first_day(today(zone)) else None


@checked
def keeping(site: Site) -> Keeping:
    retention = site.retention
    period = retention.period
    is_held_up = period and retention.doubts_clock()
    return Keeping(period, retention.overdue(retention.start(period)).events if period and is_held_up else 0)


@checked
def keep_for(site: Site, period: str, erase: int | None = None) -> int:
    """`period` is like "90 days", or "forever". Returns how many events went.

    If any must go now, `erase` has to be their number, so that no standing yes can confirm a slip.
    """
    length, retention = parse_period(period), site.retention
    with site.record():
        count, oldest = retention.overdue(retention.start(length)) if length else (0, None)
        if count and erase != count:
            raise Unconfirmed(
                f"Keeping events for {length} would erase {count:,} of them now, back to {oldest}, for good."
                f" Nothing changed: if you mean it, add --erase {count}.",
                "erase",
            )
        retention.keep_for(length)
    return site.expire_events()


@checked
def expire(site: Site) -> int:
    """Erases what is past its time, as opening a site and collecting do. Call it daily on an open site."""
    return site.expire_events()


@checked
def erase_before(site: Site, day: date) -> Erased:
    if day > today(site.settings.zone) + timedelta(days=1):
        raise BadInput(
            f"{day} is in the future: check the year, or give tomorrow's date to erase every event."
        )
    with site.change(erasing=True):
        site.changes.note(f"Erased the events before {day}")
        return site.events.erase_before(start_of(day, site.settings.zone))


def _search(site: Site, only: EventFilter) -> EventSearch:
    person, zone = only.person, site.settings.zone
    if person is not None and not person.strip():
        raise BadInput("The person's name is empty: give one, or leave it out for everyone's events.")
    if only.since and only.until and only.until < only.since:
        raise BadInput(f"The last day, {only.until}, is before the first, {only.since}: swap them.")
    until = None if only.until == date.max else only.until  # which has no next day
    return EventSearch(
        doors=[name for door in only.doors for name in _spellings(site, door)] or None,
        people=site.people.numbers(person) or [site.people.get(person).number] if person else None,
        kinds=kinds_named(only.kinds) or None,
        since=start_of(only.since, zone) if only.since else 0,
        until=start_of(until + timedelta(days=1), zone) if until else END_OF_TIME,
        minutes=None if only.between is None else parse_times(only.between),
        unread=only.unread,
    )


def _spellings(site: Site, door: str) -> list[str]:
    """A retired door's events outlive it."""
    logged = [name for name in site.events.door_names() if lookup(name) == lookup(door)]
    return logged or [site.doors.get(door).name]
