"""As much of a roster as a door can take, and why that is not all. No obstacle holds up a removal."""

from bisect import bisect_left
from dataclasses import replace

from device.formats.messages import short_hash
from device.formats.roster import CARD_KEY, PIN_KEY
from device.formats.template import is_sound
from host.link.client import Status
from host.link.flashing import damaged
from host.link.holdings import Held, card_or_pin_mark
from host.link.members import Member
from host.link.released import as_released
from host.link.roster import Roster, room

NAMES_SHOWN = 3


def sendable(door: str, roster: Roster, status: Status, held: frozenset[Held]) -> tuple[Roster, str | None]:
    capacity, marks = status.capacity, {each[:2] for each in held}
    roster, obstacle = roster.within(capacity), roster.obstacle(door, capacity)
    if unsound := [finger for finger in roster.fingers if not is_sound(finger.template)]:
        obstacle = obstacle or damaged(unsound[0])
        roster = roster.keeping(lambda member, finger: is_sound(finger.template))
    if status.is_released:
        roster, lacking = as_released(roster)
        if lacking:
            others = f" and {len(lacking) - NAMES_SHOWN} more" if len(lacking) > NAMES_SHOWN else ""
            obstacle = obstacle or (
                f"the firmware of door {door} is too old for the new fingers, cards, PINs, first days or"
                f" holidays of {', '.join(lacking[:NAMES_SHOWN])}{others}:"
                " upgrade it with `ridgelatch install`"
            )
    if len(roster.fingers) > capacity:
        roster = roster.keeping(lambda each, one: (each.number, short_hash(one.template).hex()) in marks)
    if not _fits(roster, capacity):
        roster = roster.amended(lambda member: _as_held(member, marks))
    return roster if _fits(roster, capacity) else _shortened(roster, capacity), obstacle


def _fits(roster: Roster, capacity: int) -> bool:
    return len(roster.fingers) <= capacity and roster.size <= room(capacity)


def _as_held(member: Member, marks: set[tuple[int, str]]) -> Member:
    """With no credential that the door does not have already."""

    def pin(digest: bytes | None) -> bytes | None:
        mark = card_or_pin_mark(PIN_KEY, int.from_bytes(digest or b"", "little"))
        return digest if (member.number, mark) in marks else None

    fingers = (each for each in member.fingers if (member.number, short_hash(each.template).hex()) in marks)
    cards = (each for each in member.cards if (member.number, card_or_pin_mark(CARD_KEY, each)) in marks)
    return member._replace(
        fingers=tuple(fingers), cards=tuple(cards), pin=pin(member.pin), duress_pin=pin(member.duress_pin)
    )


def _shortened(roster: Roster, capacity: int) -> Roster:
    """The last resort, when longer names or more hours no longer fit.

    Names go first, since only the door's events on the network show them. Then people are left out.
    """
    named = sorted(roster.holders, key=lambda member: member.number)
    nameless, most = [member._replace(name="") for member in named], 2 * len(named)

    def cut(steps: int) -> Roster:
        whole = max(len(named) - steps, 0)
        return replace(roster, members=(named[:whole] + nameless[whole:])[: most - steps])

    steps = bisect_left(range(most + 1), True, key=lambda steps: _fits(cut(steps), capacity))
    return cut(steps) if steps <= most else type(roster)([], roster.revision)
