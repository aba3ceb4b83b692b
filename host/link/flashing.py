"""Brings a door up to date, sending only what it lacks."""

import time
from binascii import crc32
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import astuple, dataclass, replace
from hashlib import sha256
from operator import add

from device.formats import messages
from device.formats.roster import ENTRY_BYTES
from device.formats.template import is_sound
from host.errors import BadInput, Conflict
from host.link.channel import Refused
from host.link.client import DoorClient, Status
from host.link.roster import Roster, RosterEntry

ATTEMPTS = 3
ENTRIES_PER_MESSAGE = messages.MAX_BODY_BYTES // messages.PLACED_ENTRY_BYTES
FREE_ENTRY = bytes(ENTRY_BYTES)

Progress = Callable[[int, int], None]


class OlderRoster(Conflict):
    def __init__(self, door: str, revision: int) -> None:
        self.revision = revision
        super().__init__(f"door {door} has just taken a newer roster from another command: try again")


@dataclass(frozen=True)
class Flashed:
    sent: int = 0  # templates
    updated: int = 0  # fingers whose name or rule changed
    removed: int = 0
    steps: int = 0  # 0 if the door was up to date, and 2 if the new templates did not fit beside the old

    def __add__(self, other: "Flashed") -> "Flashed":
        return Flashed(*map(add, astuple(self), astuple(other)))


@dataclass(frozen=True)
class _Plan:
    """The door's next state, and how it differs from the present one."""

    placed: dict[int, RosterEntry]
    new: list[int]
    updated: list[int]
    removed: list[int]


def flash(door: DoorClient, roster: Roster, progress: Progress = lambda done, total: None) -> Flashed:
    """Replaces whatever the door holds, whoever wrote it, and sets its clock if that is unset."""
    status = door.status()
    if status.time is None:
        door.set_clock(round(time.time()))
    return Flashed() if status.digest == roster.digest else send(door, status, roster, progress)


def send(
    door: DoorClient,
    status: Status,
    roster: Roster,
    progress: Progress,
    before_commit: Callable[[Roster], None] = lambda step: None,
) -> Flashed:
    """After an interruption the door holds a whole roster, and this resumes.

    `before_commit` is shown each roster that is about to take effect, and may raise to stop it.
    """
    total = Flashed()
    refusals = 0
    _check(door.name, roster, status)
    while True:
        plan = _plan(roster, door.held(), status.slots)
        is_last = len(plan.placed) == len(roster.fingers)
        step = roster if is_last else replace(roster, fingers=list(plan.placed.values()))
        requests = list(_requests(step, plan))
        try:
            for done, (operation, body) in enumerate(requests, 1):
                if operation == messages.COMMIT_UPDATE:
                    before_commit(step)
                door.link.request(operation, body)
                progress(done, len(requests))
        except Refused:
            refusals += 1
            status = door.status()
            if status.digest == roster.digest and status.revision >= roster.revision:
                return total
            _check(door.name, roster, status)
            if refusals == ATTEMPTS:
                raise
            continue
        total += Flashed(len(plan.new), len(plan.updated), len(plan.removed), steps=1)
        if is_last:
            return total


def too_many(name: str, capacity: int, fingers: int) -> str:
    return (
        f"door {name} holds at most {capacity} fingers, not {fingers}: "
        "give fewer people this door, or fit a board with more flash"
    )


def damaged(finger: RosterEntry) -> str:
    return f"a template of {finger.name!r} is damaged: enrol that finger again"


def _check(name: str, roster: Roster, status: Status) -> None:
    if roster.revision < status.revision:
        raise OlderRoster(name, status.revision)
    if len(roster.fingers) > status.capacity:
        raise Conflict(too_many(name, status.capacity, len(roster.fingers)))
    for finger in roster.fingers:
        if not is_sound(finger.template):
            raise BadInput(damaged(finger))


def _plan(roster: Roster, held: list[messages.HeldSlot], slots: int) -> _Plan:
    """Fingers stay where they are, and new ones take slots that are free now. Any left over must wait."""
    by_template = defaultdict(list)
    for holder in held:
        by_template[holder.template_mark].append(holder)
    placed, updated, homeless = {}, [], []
    for finger in roster.fingers:
        if holders := by_template[finger.mark]:
            holder = holders.pop(0)
            placed[holder.slot] = finger
            if holder.entry_check != crc32(finger.entry):
                updated.append(holder.slot)
        else:
            homeless.append(finger)
    taken = {holder.slot for holder in held}
    new = dict(zip((slot for slot in range(slots) if slot not in taken), homeless, strict=False))
    return _Plan(placed | new, list(new), updated, sorted(taken - placed.keys()))


def _requests(roster: Roster, plan: _Plan) -> Iterator[tuple[int, bytes]]:
    def entry(slot: int) -> bytes:
        return plan.placed[slot].entry if slot in plan.placed else FREE_ENTRY

    yield messages.BEGIN_UPDATE, roster.header
    for slot in plan.new:
        yield messages.PUT_TEMPLATE, messages.pack_numbered(slot, plan.placed[slot].template)
    length = max(plan.placed, default=-1) + 1
    changed = sorted(slot for slot in plan.new + plan.updated + plan.removed if slot < length)
    for start in range(0, len(changed), ENTRIES_PER_MESSAGE):
        batch = changed[start : start + ENTRIES_PER_MESSAGE]
        yield messages.PUT_ENTRIES, b"".join(messages.pack_numbered(slot, entry(slot)) for slot in batch)
    proof = sha256(roster.header)
    for slot in range(length):
        proof.update(entry(slot) + (plan.placed[slot].template if slot in plan.placed else b""))
    yield messages.COMMIT_UPDATE, messages.pack_numbered(length, proof.digest())
