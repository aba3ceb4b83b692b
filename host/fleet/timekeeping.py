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


def keep_time(site: Site, client: DoorClient, confirmed: bool = False) -> ClockDoubt | None:
    door_time = client.status().time
    doubt = ClockDoubt(now := round(time.time()), door_time, site.doors.lived_through())
    if doubt.is_impossible or (doubt.is_jump and not confirmed):
        return doubt
    if door_time is None or abs(door_time - now) > TOLERANCE_S:
        client.set_clock(now)
    if confirmed:
        with site.record():
            site.doors.vouch_for(now)
    return None
