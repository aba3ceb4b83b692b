import tempfile
from pathlib import Path
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from device.formats.messages import SLOTS_PER_PAGE
from device.formats.roster import PACK_SLOTS, RESERVED_BLOCKS, unpack_entry
from device.recognition.shares import WHOLE_MARGIN
from host.errors import RidgelatchError
from host.link.flashing import Flashed
from host.link.roster import Roster
from tests.support.rig import Rig, finger, flash, holder, people_on, roster, template


def test_only_what_changed_is_sent(rig):
    assert rig.flash(roster(range(1, 201))) == Flashed(sent=200, steps=1)
    assert rig.flash(roster(range(200, 0, -1), revision=2)) == Flashed()
    fingers = [finger(number, duress=number == 9) for number in range(1, 202) if number != 50]
    rig.loop.sent.clear()
    assert rig.flash(Roster(fingers, 3)) == Flashed(sent=1, updated=1, removed=1, steps=1)
    listing_pages = 200 // SLOTS_PER_PAGE + 2  # of slots, and of the index's pages
    assert len(rig.loop.sent) - listing_pages <= 4 + 3  # status, begin, template, commit; one a person
    assert people_on(rig.client) == set(range(1, 202)) - {50}
    assert rig.admits(201) and not rig.admits(50)


def test_a_full_door_is_replaced_in_two_steps_that_admit_nobody_removed(rig):
    rig.flash(roster(range(1, 201)))
    seen = []
    wanted = roster(range(201, 401), revision=2)
    flashed = flash(
        rig.client, wanted, lambda done, total: done == total and seen.append(people_on(rig.client))
    )
    assert flashed == Flashed(sent=200, removed=200, steps=2)
    assert seen[0] < seen[1] == set(range(201, 401))
    assert rig.client.status().digest == wanted.digest


def test_too_many_fingers_are_refused_before_anything_is_written(rig):
    capacity = rig.client.status().capacity
    assert capacity >= 200
    with pytest.raises(RidgelatchError, match=f"at most {capacity} fingers"):
        rig.flash(roster(range(1, capacity + 2)))
    assert not list((rig.folder / "roster").iterdir())


def test_a_damaged_template_is_refused_by_name(rig):
    rig.flash(roster([1]))
    damaged = holder(2, template(2)[:100] + b"\xa5\x5a" + template(2)[102:], "Ada")
    with pytest.raises(RidgelatchError, match="Ada.*damaged"):
        rig.flash(Roster([damaged], 2))
    assert rig.admits(1)


@pytest.mark.parametrize("name", ["0", "index"])
@pytest.mark.parametrize("damage", [lambda data: data[:520] + b"\xee\x11" + data[522:], lambda data: b""])
def test_damage_on_the_door_admits_nobody_wrongly_and_is_mended(rig, name, damage):
    wanted = roster([1, 2])
    rig.flash(wanted)
    path = rig.folder / "roster" / name
    path.write_bytes(damage(path.read_bytes()))
    rig.boot()
    status = rig.client.status()
    assert status.damaged and status.digest != wanted.digest
    assert not rig.admits(1)
    rig.flash(wanted)
    assert rig.admits(1) and not rig.client.status().damaged


def test_the_threshold_follows_the_fingers_and_the_owners_rate(rig):
    thresholds = []
    for wanted in (roster([1]), roster(range(1, 11)), roster(range(1, 11), one_in=1_000_000)):
        rig.flash(wanted)
        thresholds.append(rig.client.status().threshold)
    assert thresholds == pytest.approx([40, 50, 70], abs=0.1)
    recognizer = rig.recognizer
    recognizer.best_score = rig.door.store.threshold + WHOLE_MARGIN - 1
    assert not rig.admits(1)
    recognizer.best_score += 1
    assert rig.admits(1)


def test_a_roster_that_fails_to_load_keeps_its_threshold_and_is_flashed_again(rig):
    """A networked door outlives running out of memory in a request."""
    wanted = roster([1])
    with patch("device.storage.store.is_sound", side_effect=MemoryError), pytest.raises(MemoryError):
        rig.flash(wanted)
    status = rig.client.status()
    assert status.threshold == pytest.approx(40, abs=0.1) and status.digest != wanted.digest
    assert rig.flash(wanted).steps == 1 and rig.admits(1)


def test_an_abandoned_flash_is_erased(rig):
    def give_up(done, total):
        if done == PACK_SLOTS + 4:
            raise KeyboardInterrupt

    rig.flash(roster([1]))
    with pytest.raises(KeyboardInterrupt):
        flash(rig.client, roster(range(1, 40)), give_up)
    rig.wait(61_000)
    rig.settle()
    held = b"".join(path.read_bytes() for path in (rig.folder / "roster").iterdir())
    assert [number for number in range(1, 40) if template(number) in held] == [1]
    assert not rig.client.status().erasing


@pytest.mark.parametrize("name", ['O\'Brien "#/+"', "李" * 60, "😀" * 40])
def test_names_are_kept_or_cut_between_characters(rig, name):
    rig.flash(Roster([finger(7, name=name)], 1))
    kept = rig.door.store.name_of(7)
    assert len(kept) >= 13 and name.startswith(kept)
    assert rig.door.store.name_of(8) == ""


@settings(max_examples=25)
@given(st.lists(st.dictionaries(st.integers(1, 45), st.integers(0, 1), max_size=PACK_SLOTS), max_size=6))
def test_the_store_holds_what_was_last_flashed(history):
    with tempfile.TemporaryDirectory() as folder:
        rig = Rig(Path(folder), blocks=RESERVED_BLOCKS + 19)
        for revision, cards in enumerate(history):
            fingers = [finger(number, output_card=card) for number, card in cards.items()]
            rig.flash(Roster(fingers, revision))
            rig.boot()
            store, held, buffer = rig.door.store, set(), bytearray(template(1))
            for index in range(store.count):
                store.read(index, buffer)
                held.add((*unpack_entry(store.entry(index))[:2], bytes(buffer)))
            store.close()
            assert held == {(number, card, template(number)) for number, card in cards.items()}
