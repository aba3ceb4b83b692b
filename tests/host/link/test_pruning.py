"""A pruned door holds what it would, had it been flashed without those people and credentials."""

from hypothesis import given, settings
from hypothesis import strategies as st

from device.formats import roster as layout
from host.link.holdings import holdings, read_holdings
from host.link.pruning import Pruning, prune
from host.link.roster import Roster
from tests.support.rig import Rig, card_holders

ROSTER = Roster(card_holders(5, fingers=3, pins=True), 1, "Europe/Berlin", 100_000, pin_key=bytes(range(16)))
people = st.sets(st.integers(1, 6), max_size=3)
credentials = st.sets(st.sampled_from(sorted(each[:2] for each in holdings(ROSTER))))


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.builds(Pruning, people, people, credentials))
def test_only_what_is_named_goes(tmp_path_factory, pruning):
    door = Rig(tmp_path_factory.mktemp("door"))
    door.flash(ROSTER)
    prune(door.client, pruning, 2, lambda digest: None)
    door.boot()
    marked = ROSTER.amended(lambda each: each._replace(suspended=each.number in pruning.suspended))
    left = {
        each
        for each in holdings(marked)
        if each.person not in pruning.removed and each[:2] not in pruning.withdrawn
    }
    index, status = door.client.index(), door.client.status()
    assert read_holdings(index, {each.slot: each.template_mark for each in door.client.held()}) == left
    named = {number for kind, number in layout.unpack_records(index) if kind == layout.MEMBER_KEY}
    assert named == {each.person for each in left}
    assert not status.damaged and door.door.store.one_in == ROSTER.one_in
    assert (status.digest == ROSTER.digest) == (left == holdings(ROSTER))
