import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from device.formats.events import ALARMS, DURESS, FORCED_OPEN, GRANTED, NAMES
from device.storage.log import BATCH_RECORDS, BURST_WRITES, MAX_WAITING_RECORDS, SEGMENT_RECORDS, SEGMENTS
from tests.support.rig import Rig


def note_people(rig, people):
    for person in people:
        rig.door.log.note(GRANTED, person)
        rig.door.turn()


@settings(max_examples=20)
@given(st.lists(st.tuples(st.integers(0, 600), st.booleans()), max_size=8))
def test_collection_has_no_gaps_and_no_repeats(rounds):
    with tempfile.TemporaryDirectory() as folder:
        rig = Rig(Path(folder))
        cursor, collected, total = (None, 0), [], 0
        for count, reboot in rounds:
            note_people(rig, range(total + 1, total + count + 1))
            total += count
            batch = rig.client.events(*cursor)
            assert batch.lost == 0
            cursor = batch.log_id, batch.next
            collected += batch.events
            if reboot:
                rig.boot()
        assert [event.sequence for event in collected] == list(range(len(collected)))
        assert [event.person for event in collected if event.person] == list(range(1, total + 1))


def test_the_log_is_bounded_and_says_what_was_lost(rig):
    first = rig.client.events(None, 0)
    note_people(rig, range(1, 5001))
    batch = rig.client.events(first.log_id, first.next)
    assert (SEGMENTS - 1) * SEGMENT_RECORDS <= len(batch.events) <= SEGMENTS * SEGMENT_RECORDS
    assert [event.person for event in batch.events] == list(range(batch.lost + 1, 5001))
    assert len(list((rig.folder / "log").glob("[0-9]*"))) == SEGMENTS


def test_a_new_board_is_read_from_its_start(rig):
    note_people(rig, range(1, 20))
    old = rig.client.events(None, 0)
    shutil.rmtree(rig.folder / "log")
    rig.boot()
    new = rig.client.events(old.log_id, old.next)
    assert new.log_id != old.log_id
    assert [(event.sequence, event.kind, event.time) for event in new.events] == [(0, "boot", None)]


def test_a_flood_of_events_is_written_in_batches_and_none_waits_long(rig):
    log, sizes = rig.door.log, set()
    for _ in range(3600):
        log.note(GRANTED)
        rig.wait(1000)
        sizes.add(log.next)
    assert len(sizes) <= BURST_WRITES + 60 + 3600 // BATCH_RECORDS
    rig.wait(61_000)
    assert log.next == 3601


def exhaust_the_burst(rig):
    note_people(rig, range(1, BURST_WRITES + 10))
    assert rig.door.log.waiting


@pytest.mark.parametrize("kind", ALARMS)
def test_an_alarm_after_a_burst_is_on_flash_before_a_power_cut(rig, kind):
    exhaust_the_burst(rig)
    rig.door.log.note(kind)
    rig.door.turn()
    rig.boot()
    assert rig.news()[-2:] == [NAMES[kind], "boot"]


def test_a_chattering_alarm_neither_wears_the_flash_nor_holds_up_duress(rig):
    exhaust_the_burst(rig)
    log, sizes = rig.door.log, set()
    for _ in range(600):
        log.note(FORCED_OPEN)
        rig.wait(1000)
        sizes.add(log.next)
    assert len(sizes) <= 2 * 11 + 600 // BATCH_RECORDS
    for _ in range(3):
        log.note(DURESS)
        rig.door.turn()
        assert not log.waiting


def test_events_that_find_no_room_are_counted_and_alarms_are_kept(rig):
    rig.news()
    for _ in range(MAX_WAITING_RECORDS + 7):
        rig.door.log.note(GRANTED)
    rig.door.log.note(DURESS)
    events = rig.client.events(*rig.cursor).events
    assert [(event.kind, event.lost) for event in events[MAX_WAITING_RECORDS:]] == [
        ("duress", None),
        ("events_dropped", 7),
    ]


def test_the_broker_hears_a_time_for_this_boots_events_once_the_clock_is_set(rig):
    rig.boot()
    rig.wait(100_000)
    rig.door.clock.set(1_900_000_000)
    rig.door.turn()
    assert [rig.door.log.read(number)[1] for number in range(3)] == [0, 1_899_999_900, 1_900_000_000]
