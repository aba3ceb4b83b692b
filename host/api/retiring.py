"""Take a door out of service: off its board, off the broker and out of the roster."""

import time
from typing import NamedTuple

from device.formats.messages import INVALID
from host.database.doors import DoorRecord
from host.database.site import Site
from host.errors import RidgelatchError
from host.fleet import topics
from host.fleet.reach import reach
from host.link.channel import Refused
from host.link.client import DoorClient
from host.link.flashing import flash
from host.link.roster import Roster

ERASE_TIMEOUT_S = 300
ERASE_POLL_S = 0.5


class Retired(NamedTuple):
    name: str
    left_undone: list[str]


class NotRetired(RidgelatchError):
    """The site still knows the door and its key."""


class FirmwareTooOld(NotRetired):
    def __init__(self, door: str) -> None:
        super().__init__(
            f"Not retired: door {door} admits no finger now, but its firmware is too old to forget its"
            " passwords and stop obeying the broker. Upgrade it with `ridgelatch install`, then repeat this."
        )


def retire(site: Site, name: str, port: str | None = None, lost: bool = False) -> Retired:
    """A `lost` board is forgotten without being erased."""
    door = site.doors.get(name)
    left_undone = []
    if not lost:
        _erase(site, door, port)
    elif door.settings.get("network"):
        left_undone.append(
            "Its board still holds its templates and the Wi-Fi and broker passwords: change those passwords."
        )
    else:
        left_undone.append("Its board still holds whatever it held.")
    if on_broker := topics.clear(door, may_return=lost):
        left_undone.append(on_broker)
    with site.change(erasing=True):
        site.doors.remove(door)
        for person in site.people.all():  # or a later door of this name would admit them
            if person.access.doors and door.name in person.access.doors:
                others = tuple(other for other in person.access.doors if other != door.name)
                site.people.set_access(person, person.access._replace(doors=others))
    return Retired(door.name, left_undone)


def _erase(site: Site, door: DoorRecord, port: str | None) -> None:
    try:
        with reach(door, port) as client:
            status = client.status()
            with site.record():
                site.doors.seen(door, None, door.people, status.capacity)
            flash(client, Roster([], status.revision))
            _silence(door, client)
            deadline = time.monotonic() + ERASE_TIMEOUT_S
            while client.status().erasing:
                if time.monotonic() > deadline:
                    raise RidgelatchError("the door is still erasing its flash; repeat the command")
                time.sleep(ERASE_POLL_S)
            batch = client.events(door.log_id, door.log_next)
    except NotRetired:
        raise
    except RidgelatchError as error:
        by_usb = " To finish by USB, add --port." if door.settings.get("network") and not port else ""
        raise NotRetired(
            f"Not retired: {error}.{by_usb} If the board is gone for good, add --lost."
        ) from None
    with site.record():
        site.events.add(door.name, batch)


def _silence(door: DoorRecord, client: DoorClient) -> None:
    try:
        client.retire()
    except Refused as refusal:
        if refusal.result != INVALID:
            raise
        if door.settings.get("network"):
            raise FirmwareTooOld(door.name) from None
