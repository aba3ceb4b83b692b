"""A change reaches the doors only with a flash, or through the service. These say so."""

from host.api.site import Site, door_names, is_served
from host.cli.output import note, say


def remind_to_flash(site: Site) -> None:
    if door_names(site):
        note(
            "The service tells the doors. `ridgelatch status` shows any that is still behind."
            if is_served(site)
            else "Run `ridgelatch flash` to tell the doors."
        )


def warn_until_flashed(site: Site, doors: list[str]) -> None:
    """After a removal. `doors` are those that are known to hold what was removed."""
    if doors:
        say(f"Still admitted at {', '.join(doors)} {until_sent(site)}.")
    else:
        remind_to_flash(site)  # a door flashed from another copy of the site may hold it


def until_sent(site: Site) -> str:
    if is_served(site):
        return "until the service has sent this, which `ridgelatch status` shows"
    return "until you run `ridgelatch flash`"
