"""The time zone, the false-accept rate, how long events are kept, and daily backups."""

from functools import cache
from zoneinfo import available_timezones

from flask import Blueprint, render_template, url_for

from host.api import backups, log
from host.api.saving import MIN_PASSPHRASE_LENGTH
from host.api.site import configure
from host.errors import BadInput, Unconfirmed
from host.model.roles import Role
from host.model.zones import zone_named
from host.web.pages.delays import narrowed
from host.web.views import Page, attempt, confirmation, done, is_confirmed, needs, posted, site, typed_twice

blueprint = Blueprint("settings", __name__, url_prefix="/settings")

RATES = (1_000, 10_000, 100_000, 1_000_000)
PERIODS = ("30 days", "90 days", "6 months", "1 year", "2 years")


@blueprint.get("")
@needs(Role.OWNER)
def index() -> Page:
    settings, period = site().settings, log.keeping(site()).period
    periods = dict.fromkeys([*PERIODS, *([str(period)] if period else [])])
    return render_template(
        "settings.html",
        settings=settings,
        zones=_zones(),
        rates=[(each, f"1 in {each:,} touches") for each in sorted({*RATES, settings.one_in})],
        period=str(period or "forever"),
        periods=[*zip(periods, periods, strict=True), ("forever", "For ever")],
        backups=backups.state(site()),
        kept=backups.KEPT,
        shortest=MIN_PASSPHRASE_LENGTH,
    )


@blueprint.post("/zone")
@needs(Role.OWNER)
def set_zone() -> Page:
    with attempt("zone"):
        old, new = site().settings.zone, zone_named(posted("zone"))
        if new != old and not is_confirmed():
            effects = [
                f"Everyone's hours, and the doors' open hours, would go by the time in {new} and not {old}."
            ]
            return confirmation("Change the time zone?", effects, "Change time zone", url_for(".index"))
        configure(site(), zone=new)
        return narrowed(f"The time zone is {new}.", url_for(".index"))
    return index()


@blueprint.post("/rate")
@needs(Role.OWNER)
def set_rate() -> Page:
    with attempt("one_in"):
        if not (posted("one_in").isdecimal() and len(posted("one_in")) < 10):
            raise BadInput("Choose one of the rates.")
        old, new = site().settings.one_in, int(posted("one_in"))
        if new < old and not is_confirmed():
            effects = [f"A stranger would get in once in {new:,} touches, and not once in {old:,}."]
            return confirmation("Make the doors less strict?", effects, "Change rate", url_for(".index"))
        try:
            configure(site(), one_in=new, withdraw_pins=is_confirmed() and new > old)
        except Unconfirmed as doubt:
            effects = [
                str(doubt).rpartition(": add ")[0],
                "They would be withdrawn, and those people need new ones.",
            ]
            return confirmation("Withdraw short PINs?", effects, "Withdraw PINs", url_for(".index"))
        return narrowed(f"The false-accept rate is 1 in {new:,}.", url_for(".index"))
    return index()


@blueprint.post("/events")
@needs(Role.OWNER)
def keep_events() -> Page:
    with attempt("period"):
        erase = posted("erase")
        try:
            log.keep_for(
                site(),
                posted("period"),
                int(erase) if is_confirmed() and erase.isdecimal() and len(erase) < 19 else None,
            )
        except Unconfirmed as doubt:
            effect, _, count = str(doubt).partition(" Nothing changed")
            more = {"erase": count.rpartition(" ")[2].rstrip(".")}
            return confirmation(
                "Erase the older events?", [effect], "Erase events", url_for(".index"), more=more
            )
        return done("The keeping time is saved.", url_for(".index"))
    return index()


@blueprint.post("/backups")
@needs(Role.OWNER)
def start_backups() -> Page:
    with attempt("passphrase"):
        backups.turn_on(site(), typed_twice("passphrase"))
        return done("Daily backups are on. Keep the passphrase somewhere safe.", url_for(".index"))
    return index()


@blueprint.route("/backups/off", methods=["GET", "POST"])
@needs(Role.OWNER)
def stop_backups() -> Page:
    if is_confirmed():
        backups.turn_off(site())
        return done("Daily backups are off.", url_for(".index"))
    effects = ["No more are made. Those that exist stay where they are."]
    return confirmation("Turn daily backups off?", effects, "Turn off", url_for(".index"))


@cache
def _zones() -> list[str]:
    return sorted(zone for zone in available_timezones() if "/" in zone and not zone.startswith("Etc/"))
