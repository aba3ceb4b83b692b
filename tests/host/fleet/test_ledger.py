"""A ledger comes back from the site as it was put in."""

from hypothesis import given
from hypothesis import strategies as st

from host.fleet.ledger import Ledger, Stamp
from host.link.holdings import Held, Limits

numbers = st.integers(0, 2**32 - 1)
marks = st.binary(max_size=16).map(bytes.hex)
stamps = st.builds(Stamp, numbers, marks)
windows = st.lists(st.tuples(numbers, numbers), max_size=3).map(tuple)
limits = st.builds(Limits, windows, st.none() | numbers, st.sampled_from(["UTC", "Asia/Tokyo"]))
held = st.frozensets(st.builds(Held, numbers, marks, numbers, st.none() | limits), max_size=4)


@given(
    st.builds(Ledger, st.lists(stamps, max_size=3).map(tuple), st.none() | held, numbers, st.none() | stamps)
)
def test_a_ledger_survives_storage(ledger):
    assert Ledger.loads(ledger.dumps()) == ledger
