"""Version 1 of the roster: written for the released firmware, and read in place by today's."""

import tempfile
import time
from binascii import crc32
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from device.access.policy import ruling
from device.formats.events import GRANTED
from device.formats.fields import pack_check
from device.formats.released_roster import ENTRY_BYTES
from device.formats.roster import entry_of, pack_holder
from device.formats.template import FROM_MODULE, TEMPLATE_BYTES
from host.errors import Conflict
from host.fleet.sendable import sendable
from host.link.holdings import excess, holdings
from host.link.members import ALWAYS, DoorHours, Schedule
from host.link.released import as_released, is_held
from host.link.roster import Roster
from host.link.survey import survey
from tests.support.flashing import SMALL
from tests.support.rig import Rig, card_holders, finger, holder, template

NOW, DAY_S, NOON = int(time.time()), 86_400, 720
MOMENTS = range(NOW + 3600, NOW + 21 * DAY_S, DAY_S // 2)
windows = st.sets(st.integers(0, 13)).map(lambda some: tuple((n * NOON, (n + 1) * NOON) for n in some))
schedules = st.just(ALWAYS) | st.builds(Schedule, windows, st.sampled_from([(), ((0, 2000),)]))
limits = st.fixed_dictionaries(
    {
        "grants": st.tuples(schedules),
        "starts": st.sampled_from([None, NOW - DAY_S, NOW + 7 * DAY_S]),
        "expires": st.sampled_from([None, NOW + 14 * DAY_S]),
        "suspended": st.sampled_from([False, False, True]),
        "duress": st.booleans(),
    }
)
rosters = st.builds(
    lambda people, days, hours: Roster(
        [finger(number, **each) for number, each in enumerate(people, 1)],
        1,
        holidays=frozenset(datetime.now(UTC).date() + timedelta(day) for day in days),
        hours=DoorHours(one_credential=hours),
    ),
    st.lists(limits, max_size=4),
    st.sets(st.sampled_from([-9, -1, 3]), max_size=1),
    st.sampled_from([ALWAYS] * 5 + [Schedule()]),
)


def upgraded(folder, released):
    """Today's firmware, on the files that the released one would have written. The first slot is free."""
    index = released.header + bytes(ENTRY_BYTES) + b"".join(each.record for each in released.fingers)
    (folder / "roster").mkdir(parents=True)
    (folder / "roster/index").write_bytes(index + pack_check(crc32(index)))
    (folder / "roster/0").write_bytes(
        bytes(TEMPLATE_BYTES) + b"".join(each.template for each in released.fingers)
    )
    return Rig(folder, blocks=SMALL)


@settings(max_examples=40)
@given(rosters)
def test_version_1_never_admits_more_and_an_upgraded_door_reads_it_as_it_was_meant(roster):
    released, lacking = as_released(roster)
    assert not any(excess(holdings(released), holdings(roster), "UTC"))
    with tempfile.TemporaryDirectory() as folder:
        rig = upgraded(Path(folder), released)
        store, status = rig.door.store, rig.client.status()
        for member in roster.members:
            entry = entry_of(store, pack_holder(member.number))
            found = {now for now in MOMENTS if entry and ruling(entry, store, now) == GRANTED}
            wanted = {now for now in MOMENTS if roster.ruling(member.number, now) == GRANTED}
            assert found == {now for now in MOMENTS if released.ruling(member.number, now) == GRANTED}
            assert found <= wanted
            assert (member.name in lacking) == (not entry and not member.suspended)
        assert is_held(roster, status.digest) == (not lacking)
        held, is_exact = survey(rig.client, status, Roster([], 1), frozenset())
        assert is_exact and not any(
            excess(held, holdings(released), "UTC") + excess(holdings(released), held, "UTC")
        )
        store.close()


def test_the_first_flash_keeps_the_templates_and_waits_for_the_firmwares_trial(tmp_path, rig):
    roster = Roster([finger(1), finger(2)], 1)
    door = upgraded(tmp_path / "old", as_released(roster)[0])
    door.door.is_on_trial = lambda: True
    with pytest.raises(Conflict, match="trying out"):
        door.flash(replace(roster, revision=2))
    assert door.client.index()[0] == 1 and door.admits(1)
    door.door.is_on_trial = bool
    assert door.flash(replace(roster, revision=2)).sent == 0
    assert door.client.index()[0] == 2 and door.admits(1) and door.admits(2)


def test_a_finger_from_character_files_is_named_as_lacking_since_no_image_would_match_it():
    released, lacking = as_released(Roster([holder(1, template(1, FROM_MODULE), "Ada"), finger(2)], 1))
    assert lacking == ["Ada"] and len(released.fingers) == 1


def test_a_full_door_that_runs_the_release_keeps_everybody(rig):
    status = rig.client.status()._replace(is_released=True, capacity=486)
    full = Roster([each._replace(cards=()) for each in card_holders(486, 486)], 1)
    sent, obstacle = sendable("front", full, status, holdings(full))
    assert (sent.members[-1].name, len(sent.fingers), obstacle) == ("Member Name 0486", 486, None)
