"""Whether a recognised finger may enter now."""

import struct

from device.formats.events import EXPIRED, GRANTED, OUTSIDE_HOURS, TIME_UNKNOWN
from device.formats.roster import (
    ENTRY_HEAD,
    ENTRY_HEAD_BYTES,
    HEADER_HEAD_BYTES,
    MINUTES_PER_WEEK,
    TRANSITION,
    TRANSITION_BYTES,
    WINDOW,
    WINDOW_BYTES,
)
from sensor_drivers.viper import const

# Unix time began on a Thursday, and the week begins on Monday.
EPOCH_MINUTE_OF_WEEK = const(3 * 24 * 60)


def ruling(entry: bytes, header: bytes, now: int | None) -> int:
    """GRANTED, or the event that says why not."""
    _, _, expires, _, windows = struct.unpack_from(ENTRY_HEAD, entry)
    if not (expires or windows):
        return GRANTED
    if now is None:
        return TIME_UNKNOWN
    if expires and now >= expires:
        return EXPIRED
    if not windows:
        return GRANTED
    minute = minute_of_week(header, now)
    for index in range(windows):
        start, end = struct.unpack_from(WINDOW, entry, ENTRY_HEAD_BYTES + index * WINDOW_BYTES)
        if start <= minute < end:
            return GRANTED
    return OUTSIDE_HOURS


def minute_of_week(header: bytes, now: int) -> int:
    """Local time, by the header's table of offsets. That runs newest first and ends with a start of 0."""
    at = HEADER_HEAD_BYTES
    while True:
        since, offset_minutes = struct.unpack_from(TRANSITION, header, at)
        if since <= now:
            return int(now // 60 + offset_minutes + EPOCH_MINUTE_OF_WEEK) % MINUTES_PER_WEEK
        at += TRANSITION_BYTES
