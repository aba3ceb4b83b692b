from hypothesis import given
from hypothesis import strategies as st

from device.access.policy import ruling
from device.formats.events import GRANTED
from host.link.holdings import excess, holdings
from host.link.roster import EntryRule, Roster, RosterEntry

DAY_S, DAY_MINUTES = 86_400, 1440
FIRST_DAY = 22_000

days = st.sets(st.integers(0, 6)).map(
    lambda days: tuple((d * DAY_MINUTES, (d + 1) * DAY_MINUTES) for d in days)
)
last_days = st.none() | st.integers(1, 3).map(lambda weeks: (FIRST_DAY + 7 * weeks) * DAY_S)
fingers = st.builds(EntryRule, days.filter(lambda windows: len(windows) < 7), last_days).map(
    lambda rule: RosterEntry(1, "Ada", b"template", rule)
)


@given(fingers, fingers)
def test_limits_are_in_excess_just_when_the_door_would_rule_more_widely(one, other):
    header = Roster([], 1).header

    def admitted(finger):
        moments = range(FIRST_DAY * DAY_S, (FIRST_DAY + 28) * DAY_S, DAY_S)
        return {moment for moment in moments if ruling(finger.entry, header, moment) == GRANTED}

    found = excess(holdings([one], "UTC"), holdings([other], "UTC"))
    assert bool(found.limits) == bool(admitted(one) - admitted(other))
