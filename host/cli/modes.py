"""unlock, lock, lockdown and clear-lockout."""

import sys
from collections.abc import Sequence

import click

from host.api import modes
from host.api.modes import Mode, ModeReport, Ordered
from host.api.site import Site
from host.cli.main import EXIT_ERROR
from host.cli.options import doors_argument, port_option, with_site
from host.cli.output import json_option, note, print_json, say
from host.model.zones import local_time

WORDS = {
    Mode.NORMAL: "Locked, and members get in as usual.",
    Mode.LOCKDOWN: "LOCKED DOWN: nobody gets in until `ridgelatch lockdown --end`.",
    Mode.LOCKDOWN_PENDING: "NOT LOCKED DOWN YET: the next command that reaches it tries again.",
    Mode.UNLOCKED: "Unlocked until {until}.",
    Mode.OPEN: "Open to all: these are its open hours.",
    Mode.OPEN_AFTER_ENTRY: "Its open hours begin once a member comes in.",
    Mode.CUT_SHORT: "Its open hours were ended early: `ridgelatch open resume` undoes that.",
    Mode.CLOCK_SET_BACK: "Its clock was set back, so it keeps no open hours until it has caught up. If the"
    " clock is right, run `ridgelatch open resume`.",
}
NOT_HELD = (
    "The strike is not held on, since the door file does not say continuous_duty = true: any touch of the"
    " sensor releases it for a moment."
)
NOT_KEPT = (
    "It keeps none of its open hours, since its door file does not say may_open = true: add that and install"
    " it again, or use `ridgelatch open remove`."
)

confirm_option = click.option(
    "--confirm", is_flag=True, help="Go ahead, although the time looks like a slip."
)


@click.command()
@click.argument("name", metavar="DOOR")
@click.option("--until", metavar="TIME", help="Stay unlocked until a time of day, such as 22:00.")
@click.option("--minutes", type=int, metavar="N", help="Stay unlocked for this many minutes.")
@confirm_option
@port_option
@json_option
@with_site
def unlock(
    site: Site,
    name: str,
    until: str | None,
    minutes: int | None,
    confirm: bool,
    port: str | None,
    as_json: bool,
) -> None:
    """Release DOOR now, or keep it open to all for up to 24 hours. A power cut ends that.

    Its door file must say may_open = true under [modes].
    """
    ordered = modes.unlock(site, name, until, minutes, confirm, port)
    done = "Released." if until is None and minutes is None else ""
    show(site, [ordered], "has not confirmed the unlock", as_json, done)


@click.command()
@doors_argument
@port_option
@json_option
@with_site
def lock(site: Site, names: tuple[str, ...], port: str | None, as_json: bool) -> None:
    """End an unlock, and the open hours that are under way. Members still get in. Default: every door."""
    show(site, modes.lock(site, names, port), "MAY STILL BE OPEN", as_json)


@click.command()
@doors_argument
@click.option("--end", is_flag=True, help="End the lockdown.")
@port_option
@json_option
@with_site
def lockdown(site: Site, names: tuple[str, ...], end: bool, port: str | None, as_json: bool) -> None:
    """Refuse everybody at each DOOR, until --end. The exit button still works. Default: every door.

    Exits 2 if a door is not reached. It then gets the lockdown from the next command that reaches it.
    """
    if end:
        ended = modes.end_lockdown(site, names, port)
        show(site, ended, "has not confirmed the end, so repeat this", as_json, "No lockdown any more.")
    else:
        show(site, modes.lock_down(site, names, port), "has NOT confirmed the lockdown", as_json)


@click.command("clear-lockout")
@click.argument("name", metavar="DOOR")
@port_option
@json_option
@with_site
def clear_lockout(site: Site, name: str, port: str | None, as_json: bool) -> None:
    """End the lockout that failed attempts brought on DOOR, and forget them."""
    ordered = modes.clear_lockout(site, name, port)
    show(site, [ordered], "may still be locked out", as_json, "No lockout, and no failures counted.")


def show(site: Site, results: Sequence[Ordered], failure: str, as_json: bool, done: str = "") -> None:
    zone = site.settings.zone
    if as_json:
        print_json(
            [
                {"door": door, "done": not problem, "problem": problem} | mode_as_json(report, zone)
                for door, report, problem in results
            ]
        )
    for door, report, problem in results:
        lines = [done] if done and not problem else []
        if not lines or report.mode != Mode.NORMAL:
            lines += mode_in_words(report, zone)
        if lines and not as_json:
            say(f"{door}: {' '.join(lines)}")
    for door, _, problem in results:
        if problem:
            note(f"Error: {door} {failure}: {problem}.")
    if any(each.problem for each in results):
        sys.exit(EXIT_ERROR)


def mode_in_words(report: ModeReport, zone: str) -> list[str]:
    if not report.mode:
        return []
    until = f"{local_time(report.until + 30, zone):%A %H:%M}" if report.until else ""  # to the nearest minute
    is_pulsed = report.mode in (Mode.UNLOCKED, Mode.OPEN) and not report.holds_strike
    return [WORDS[report.mode].format(until=until), *[NOT_HELD] * is_pulsed]


def mode_as_json(report: ModeReport, zone: str) -> dict[str, object]:
    until = local_time(report.until, zone).isoformat() if report.until else None
    return {"mode": report.mode, "unlocked_until": until, "holds_strike": report.holds_strike}
