"""Create a site, open it, and change its settings."""

from pathlib import Path

from host.database.site import DEFAULT_ONE_IN, create_site
from host.database.site import Site as Site
from host.database.site import exists as exists
from host.database.site import open_site as open_site
from host.errors import Conflict
from host.model.zones import local_zone, zone_named


def create(folder: Path, zone: str | None = None, one_in: int | None = None) -> str:
    """Returns the site's time zone, which is this computer's unless one is given."""
    if exists(folder):
        raise Conflict(f"There is already a roster in {folder}: use it, or give another --site.")
    zone = zone_named(zone) if zone else local_zone()
    create_site(folder, zone, one_in or DEFAULT_ONE_IN)
    return zone
