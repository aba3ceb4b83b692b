"""Create a site, open it, and change its settings."""

from pathlib import Path

from host.api.arguments import checked
from host.database import site as sites
from host.database.site import Site as Site
from host.errors import BadInput, Conflict, Unavailable, Unconfirmed
from host.model.zones import zone_named

LEAST_ONE_IN, MOST_ONE_IN = 1_000, 10_000_000

exists, open_site, uncleaned = checked(sites.exists), checked(sites.open_site), checked(sites.uncleaned)


@checked
def create(folder: Path, zone: str | None = None, one_in: int | None = None) -> str:
    """Returns the site's time zone, which is this computer's unless one is given."""
    if exists(folder):
        raise Conflict(f"There is already a roster in {folder}: use it, or give another --site.")
    zone = _local_zone() if zone is None else zone_named(zone)
    sites.create_site(folder, zone, _in_range(sites.DEFAULT_ONE_IN if one_in is None else one_in))
    return zone


@checked
def configure(
    site: Site, zone: str | None = None, one_in: int | None = None, withdraw_pins: bool = False
) -> list[str]:
    """Change what is given. Returns those whose PINs were withdrawn, as too short for the new rate."""
    with site.change():
        if zone is not None:
            site.configure(site.settings._replace(zone=zone_named(zone)))
        if one_in is not None:
            site.configure(site.settings._replace(one_in=_in_range(one_in)))
        return _withdraw_short_pins(site, withdraw_pins)


@checked
def door_names(site: Site) -> list[str]:
    return site.doors.names()


@checked
def is_served(site: Site) -> bool:
    """Whether `ridgelatch serve` is running for it, and so sends each change to the doors."""
    return site.database.is_served


def _withdraw_short_pins(site: Site, is_confirmed: bool) -> list[str]:
    from host.model.pin_codes import crowded_lengths

    pins = site.credentials.pins()
    crowded = crowded_lengths(site.settings.one_in, [pin.digits for pin in pins])
    short = [pin for pin in pins if pin.digits in crowded]
    holders = {pin.person for pin in short}
    names = [person.title for person in site.people.all() if person.number in holders]
    if short and not is_confirmed:
        raise Unconfirmed(
            f"At that rate, the PINs of {', '.join(names)} would be too easy to guess:"
            " add --withdraw-pins, and then make longer ones with `ridgelatch pin new`.",
            "withdraw_pins",
        )
    for pin in short:
        site.credentials.remove_pins(pin.person, pin.duress)
    return names


def _in_range(one_in: int) -> int:
    if not LEAST_ONE_IN <= one_in <= MOST_ONE_IN:
        raise BadInput(f"1 in {one_in:,} is out of range: give {LEAST_ONE_IN:,} to {MOST_ONE_IN:,}.")
    return one_in


def _local_zone() -> str:
    from tzlocal import get_localzone_name

    try:
        return zone_named(get_localzone_name() or "UTC")
    except (BadInput, LookupError, ValueError):
        raise Unavailable("Cannot tell this computer's time zone: give it with --time-zone.") from None
