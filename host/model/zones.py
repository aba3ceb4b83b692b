"""The site's time zone."""

import difflib
from datetime import date, datetime, time
from zoneinfo import ZoneInfo, available_timezones

from host.errors import RidgelatchError


def zone_named(text: str) -> str:
    """The IANA spelling of a zone's name."""
    zones = {name.casefold(): name for name in available_timezones() - {"localtime", "Factory"}}
    wanted = text.strip().casefold().replace(" ", "_")
    if wanted in zones:
        return zones[wanted]
    near = [key for key in sorted(zones) if key.endswith(f"/{wanted}")] or difflib.get_close_matches(
        wanted, zones, 1
    )
    hint = f"did you mean {zones[near[0]]}?" if near else "give one such as Europe/Berlin or America/Chicago."
    raise RidgelatchError(f'There is no time zone called "{text}": {hint}')


def local_zone() -> str:
    from tzlocal import get_localzone_name

    try:
        return zone_named(get_localzone_name() or "UTC")
    except (RidgelatchError, LookupError, ValueError):
        raise RidgelatchError("Cannot tell this computer's time zone: give it with --time-zone.") from None


def start_of(day: date, zone: str) -> int:
    """In Unix seconds."""
    return int(datetime.combine(day, time(), ZoneInfo(zone)).timestamp())


def local_time(seconds: int, zone: str) -> datetime:
    return datetime.fromtimestamp(seconds, ZoneInfo(zone))
