"""Set when doors are open to all. Like any change to the roster, it reaches a door with the next flash."""

import time
from typing import NamedTuple

from host.api.arguments import checked
from host.database.site import Site
from host.errors import Conflict, NotFound
from host.fleet.modes import may_open, openable
from host.fleet.room import change_within_room
from host.model.open_hours import OpenHours as OpenHours
from host.model.open_hours import parse_open_hours


class Added(NamedTuple):
    hours: OpenHours
    holds_strike: bool  # if not, any touch releases the strike
    has_clock_chip: bool  # if not, a power cut interrupts the hours


@checked
def add(
    site: Site,
    name: str,
    hours: str,
    on: str | None = None,
    after_entry: bool = False,
    confirmed: bool = False,
) -> Added:
    """Weekly, except on holidays; or `on` one day, holiday or not. One-offs that are over are dropped."""
    with change_within_room(site):
        door, zone, now = openable(site.doors.get(name)), site.settings.zone, int(time.time())
        new = parse_open_hours(door.name, hours, on, zone, now, confirmed)._replace(after_entry=after_entry)
        for old in site.modes.open_hours():
            if old.door == door.name and old.is_over(zone, now):
                site.modes.remove(old)
            elif (old.door, old.day) == (new.door, new.day) and _overlap(old, new):
                raise Conflict(
                    f"Door {door.name} is already open on {old.text}: to change that, first run"
                    f" `ridgelatch open remove {old.number}`."
                )
        new = site.modes.add(new)
    settings = door.settings
    return Added(new, settings.get("continuous_duty", False), settings.get("clock_sda_pin") is not None)


@checked
def remove(site: Site, number: int) -> OpenHours:
    with site.change():
        for hours in site.modes.open_hours():
            if hours.number == number:
                site.modes.remove(hours)
                return hours
        raise NotFound(f"No open hours have the number {number}: see `ridgelatch open list`.")


@checked
def listed(site: Site, name: str | None = None) -> list[OpenHours]:
    """Of one door or all, without the one-offs that are over."""
    door = None if name is None else site.doors.get(name).name
    zone, now = site.settings.zone, int(time.time())
    return [
        each for each in site.modes.open_hours() if door in (None, each.door) and not each.is_over(zone, now)
    ]


@checked
def are_kept(site: Site, name: str) -> bool:
    """A door keeps none of its open hours once it is installed again without `may_open`."""
    return may_open(site.doors.get(name))


def _overlap(old: OpenHours, new: OpenHours) -> bool:
    """Somebody who adds shorter hours over longer ones means to replace them."""
    return any(start < last and first < end for start, end in old.windows for first, last in new.windows)
