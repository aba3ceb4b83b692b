"""Takes access out of whatever roster a door holds, and leaves the rest as it is, even unknown fingers."""

from binascii import crc32
from collections.abc import Callable, Collection, Mapping
from hashlib import sha256
from typing import NamedTuple

from device.formats import messages
from device.formats import roster as layout
from host.link.client import DoorClient
from host.link.flashing import proof
from host.link.holdings import NOBODY, Held, card_or_pin_mark
from host.link.pieces import piece_messages
from host.link.roster import Key


class Pruning(NamedTuple):
    removed: Collection[int]  # people, who lose every credential
    suspended: Collection[int]  # people, who keep theirs
    withdrawn: Collection[tuple[int, str]]  # credentials, each as the `person` and `mark` of a `Held`

    def affects(self, held: Held) -> bool:
        is_to_suspend = held.person in self.suspended and not held.is_idle
        return held.person != NOBODY and (
            held.person in self.removed or held[:2] in self.withdrawn or is_to_suspend
        )


def prune(door: DoorClient, pruning: Pruning, revision: int, before_commit: Callable[[bytes], None]) -> None:
    """`before_commit` is shown the new digest, and may raise to stop it.

    An index that is damaged, or in the first release's format, is left alone.
    """
    old = door.index()
    if crc32(old) != layout.WHOLE or old[0] != layout.ROSTER_VERSION:
        return
    marks = {each.slot: each.template_mark for each in door.held()}
    records = layout.unpack_records(old)
    if (kept := _kept(records, marks, pruning)) == records:
        return
    slots = sorted(slot for slot in marks if (layout.FINGER_KEY, slot) in kept)
    _, one_in, digest, _, _, pin_key = layout.unpack_header(old[: layout.HEADER_BYTES])
    # No site's roster has this digest, so the door counts as behind until it is given a whole one.
    digest = sha256(layout.pack_index(digest, slots, kept)).digest()[: layout.DIGEST_BYTES]
    pins = sum(kind == layout.PIN_KEY for kind, _ in kept)
    head = layout.pack_header(revision, one_in, digest, len(slots), pins, pin_key if pins else b"", ())
    header = head[: layout.HEADER_HEAD_BYTES] + old[layout.HEADER_HEAD_BYTES : layout.HEADER_BYTES]
    index = layout.pack_index(header, slots, kept)
    door.link.request(messages.BEGIN_UPDATE, header)
    for body in piece_messages(index, layout.HEADER_BYTES, door.index_marks()):
        door.link.request(messages.PUT_INDEX, body)
    before_commit(digest)
    door.link.request(messages.COMMIT_UPDATE, proof(index, (marks[slot] for slot in slots)))


def _kept(records: Mapping[Key, bytes], marks: Mapping[int, bytes], pruning: Pruning) -> dict[Key, bytes]:
    """`marks` are those of the door's templates, by slot."""
    kept, slots = {}, dict[int, list[int]]()
    for (kind, number), record in records.items():
        if kind in (layout.FINGER_KEY, layout.CARD_KEY, layout.PIN_KEY):
            person = layout.person_of(record)
            if person in pruning.removed or (person, _mark(kind, number, record, marks)) in pruning.withdrawn:
                continue
            owned = slots.setdefault(person, [])
            if kind == layout.FINGER_KEY:
                owned.append(number)
        if kind not in (layout.MEMBER_KEY, layout.SLOTS_KEY):
            kept[kind, number] = record
    for person, owned in slots.items():  # whoever still has a credential
        member = records[layout.MEMBER_KEY, person]
        kept[layout.MEMBER_KEY, person] = _suspended(member) if person in pruning.suspended else member
        if owned:
            kept[layout.SLOTS_KEY, person] = layout.pack_slots(sorted(owned)[: layout.MAX_OWN_SLOTS])
    return kept


def _mark(kind: int, number: int, record: bytes, marks: Mapping[int, bytes]) -> str:
    if kind == layout.FINGER_KEY:
        return marks.get(number, b"").hex()
    return card_or_pin_mark(kind, layout.unpack_card(record, number) if kind == layout.CARD_KEY else number)


def _suspended(member: bytes) -> bytes:
    _, card, _, starts, expires, _, name = layout.unpack_entry(layout.pack_holder(0) + member)
    return layout.pack_member(card, starts, expires, layout.SUSPENSION, name)
