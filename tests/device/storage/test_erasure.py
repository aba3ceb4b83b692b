"""Overwriting the free flash wears it, so it happens when it must and no more."""

import errno
import json
from contextlib import suppress

import pytest

from device.formats import messages
from device.storage import erasure
from device.storage.upkeep import ERASURE_TRIES
from host.link.channel import Refused
from host.link.flashing import send
from tests.support.rig import roster


@pytest.fixture
def overwrites(monkeypatch):
    started, overwrite = [], erasure._overwrite_free_blocks
    monkeypatch.setattr(
        erasure, "_overwrite_free_blocks", lambda store: started.append(1) or overwrite(store)
    )
    return started


def fail(*arguments):
    raise OSError(errno.EIO, "a worn block")


def live_an_hour(rig):
    for _ in range(60):
        rig.wait(61_000)
        rig.settle()


def test_a_fault_in_a_request_starts_no_erasure(rig, overwrites, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(Refused):
        patch.setattr(rig.door.log, "records", fail)
        rig.news()
    with suppress(Refused):
        rig.client.link.request(messages.BEGIN_UPDATE, bytes(512))
    live_an_hour(rig)
    assert not overwrites and not rig.client.status().erasing


def test_an_erasure_that_keeps_failing_waits_for_a_restart(rig, overwrites, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(erasure.os, "statvfs", fail)
        rig.flash(roster([1]))
        live_an_hour(rig)
    assert len(overwrites) == ERASURE_TRIES and rig.client.status().erasing
    rig.boot()
    rig.settle()
    assert not rig.client.status().erasing


def test_a_new_revision_of_the_same_roster_erases_nothing(rig, overwrites):
    rig.flash(roster([1, 2]))
    overwrites.clear()
    send(rig.client, rig.client.status(), roster([1, 2], revision=2), lambda done, total: None)
    rig.settle()
    rig.boot()
    rig.settle()
    assert rig.client.status().revision == 2 and not overwrites and rig.admits(2)


def test_retiring_erases_the_passwords_of_both_firmwares(rig, overwrites):
    paths = [rig.folder / name / "door.json" for name in ("app_a", "app_b")]
    for path in paths:
        path.parent.mkdir()
        path.write_text(json.dumps({"strike_pin": 15, "network": {"password": "battery staple"}}))
    rig.client.retire()
    assert rig.client.status().erasing
    rig.settle()
    assert [json.loads(path.read_text()) for path in paths] == [{"strike_pin": 15, "network": None}] * 2
    assert overwrites and not rig.client.status().erasing
