import shutil
import tempfile
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from device.door.events import GRANTED
from device.storage.log import BATCH_RECORDS, BURST_WRITES, SEGMENT_RECORDS, SEGMENTS
from tests.door.rig import Rig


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
