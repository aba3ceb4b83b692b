"""Sets a door's clock from this computer's, unless there is reason to doubt the computer."""

import time
from datetime import UTC, datetime
from typing import NamedTuple

from host.link.client import DoorClient
from host.link.offsets import FIRST_YEAR

LAST_YEAR = 2105  # a door counts seconds in 32 bits
EARLIEST, TOO_LATE = (datetime(year, 1, 1, tzinfo=UTC).timestamp() for year in (FIRST_YEAR, LAST_YEAR + 1))
TOLERANCE_S = 2
LARGEST_JUMP_S = 15 * 60  # less than any slip of time zone
LONGEST_SILENCE_S = 366 * 86_400


class ClockDoubt(NamedTuple):
    """Why a clock was left alone."""

    computer_time: int
    door_time: int | None
    lived_through: int

    @property
    def is_impossible(self) -> bool:
        """No confirmation helps."""
        return not EARLIEST <= self.computer_time < TOO_LATE

    @property
    def is_jump(self) -> bool:
        if self.door_time is not None:
            return abs(self.computer_time - self.door_time) > LARGEST_JUMP_S
        since = self.computer_time - self.lived_through
        return bool(self.lived_through) and not -LARGEST_JUMP_S <= since <= LONGEST_SILENCE_S


def keep_time(
    door: DoorClient, door_time: int | None, lived_through: int = 0, confirmed: bool = False
) -> ClockDoubt | None:
    """`lived_through` is the latest time known to have passed, or 0."""
    now = round(time.time())
    doubt = ClockDoubt(now, door_time, lived_through)
    if doubt.is_impossible or (doubt.is_jump and not confirmed):
        return doubt
    if door_time is None or abs(door_time - now) > TOLERANCE_S:
        door.set_clock(now)
    return None
