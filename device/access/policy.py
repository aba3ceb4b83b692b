"""Whether a known person may enter now."""

from device.formats.events import EXPIRED, GRANTED, OUTSIDE_HOURS, TIME_UNKNOWN
from device.formats.roster import MINUTES_PER_WEEK, minutes_east, unpack_entry
from sensor_drivers.viper import const

# Unix time began on a Thursday, and the week begins on Monday.
EPOCH_MINUTE_OF_WEEK = const(3 * 24 * 60)


def ruling(entry: bytes, header: bytes, now: int | None) -> int:
    """GRANTED, or the event that says why not."""
    _, _, _, expires, windows, _ = unpack_entry(entry)
    if not (expires or windows):
        return GRANTED
    if now is None:
        return TIME_UNKNOWN
    if expires and now >= expires:
        return EXPIRED
    minute = minute_of_week(header, now)
    return GRANTED if not windows or any(start <= minute < end for start, end in windows) else OUTSIDE_HOURS


def minute_of_week(header: bytes, now: int) -> int:
    """In the door's own time zone."""
    return (now // 60 + minutes_east(header, now) + EPOCH_MINUTE_OF_WEEK) % MINUTES_PER_WEEK
