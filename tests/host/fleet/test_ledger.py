"""A ledger comes back from the site as it was put in."""

from hypothesis import given
from hypothesis import strategies as st

from host.fleet.ledger import Ledger, Stamp
from host.link.holdings import Calendar, Held, Limits

numbers = st.integers(0, 2**32 - 1)
marks = st.binary(max_size=16).map(bytes.hex)
stamps = st.builds(Stamp, numbers, marks)
windows = st.lists(st.tuples(numbers, numbers), max_size=3).map(tuple)
calendars = st.builds(Calendar, st.none() | windows, windows, st.lists(numbers).map(tuple), numbers)
limits = st.builds(Limits, calendars, numbers, numbers)
held = st.frozensets(st.builds(Held, numbers, marks, numbers, st.none() | limits), max_size=4)


@given(
    st.builds(
        Ledger,
        st.lists(stamps, max_size=3).map(tuple),
        st.none() | held,
        numbers,
        st.none() | stamps,
        marks,
        st.none() | held,
    )
)
def test_a_ledger_survives_storage(ledger):
    assert Ledger.loads(ledger.dumps()) == ledger
