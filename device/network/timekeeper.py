"""Network time. Anyone on the network can forge it, so it is never simply believed."""

from sensor_drivers.viper import const

LARGEST_NUDGE_S = const(1)  # in an hour, over which a crystal drifts a tenth as much


def believed(offered: int, now: int | None, lived_through: int) -> int | None:
    """What to set the clock to, if anything.

    A running clock is only nudged, so forged time cannot jump to someone's hours. A stopped one starts at
    the offered time, unless the door has already lived through that: what has expired stays expired.
    """
    if now is not None:
        offered = max(now - LARGEST_NUDGE_S, min(offered, now + LARGEST_NUDGE_S))
    return offered if offered >= lived_through and offered != now else None
