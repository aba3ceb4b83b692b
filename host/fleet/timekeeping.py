"""Sets a door's clock from this computer's, unless there is reason to doubt the computer."""

import time
from datetime import UTC, datetime
from typing import NamedTuple

from host.database.site import Site
from host.link.client import DoorClient
from host.link.offsets import FIRST_YEAR

YEARS = range(FIRST_YEAR, 2106)  # a door counts seconds in 32 bits
TOLERANCE_S = 2
NOTABLE_DRIFT_S = 120
LARGEST_JUMP_S = 15 * 60  # less than any slip of time zone
LONGEST_SILENCE_S = 366 * 86_400


class ClockDoubt(NamedTuple):
    """Why a clock was left alone."""

    computer_time: int
    door_time: int | None
    lived_through: int  # the latest time that the site knows to have passed, or 0
    dissent: tuple[str, int] | None = None  # a door that disagrees with the computer, and its time now

    @property
    def is_impossible(self) -> bool:
        """No confirmation helps."""
        return datetime.fromtimestamp(self.computer_time, UTC).year not in YEARS

    @property
    def is_jump(self) -> bool:
        if self.door_time is not None:
            return abs(self.computer_time - self.door_time) > LARGEST_JUMP_S
        since = self.computer_time - self.lived_through
        return bool(self.lived_through) and not -LARGEST_JUMP_S <= since <= LONGEST_SILENCE_S


def is_off(door_time: int | None) -> bool:
    return door_time is None or abs(door_time - time.time()) > TOLERANCE_S


def keep_time(site: Site, client: DoorClient, confirmed: bool = False) -> ClockDoubt | None:
    """While any door disagrees with the computer, no clock is set: one that is nearly right is left so."""
    status = client.status()
    door_time, lived_through = status.time, site.doors.lived_through()
    if door_time is None and not confirmed:
        logged = [event.time for event in client.events(None, 0).events if event.time]
        lived_through = max([lived_through, *logged[-1:]])
    now = round(time.time())
    dissenters = [door for door in site.doors.all() if abs(door.clock_lead_s) > LARGEST_JUMP_S]
    dissent = (dissenters[0].name, now + dissenters[0].clock_lead_s) if dissenters and not confirmed else None
    doubt = ClockDoubt(now, door_time, lived_through, dissent)
    if doubt.is_impossible or (doubt.is_jump and not confirmed) or (dissent and door_time is None):
        return doubt
    if is_off(door_time) and not dissent:
        client.set_clock(now)
    if confirmed:
        client.events(status.log_id, status.next_event)  # saves the log, which then ends at the right time
        with site.record():
            site.doors.vouch_for(now)
    return None
