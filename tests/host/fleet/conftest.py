"""A flashed door, wired to its owner's commands, on a known day."""

import time
from datetime import UTC, datetime

import pytest

from host.database import backup
from tests.support.flashing import SMALL
from tests.support.stand_ins import Ticks
from tests.support.wired import ADA, BEN, WiredDoors, enrol


@pytest.fixture
def wiring(tmp_path, monkeypatch):
    monkeypatch.setattr("device.door.ticks_ms", Ticks.read)
    monkeypatch.setattr(backup, "SCRYPT_COST", 2**10)
    return WiredDoors(tmp_path, monkeypatch)


@pytest.fixture
def today(monkeypatch):
    """Sets this computer's clock, and returns it in Unix seconds."""

    def set_to(*moment):
        seconds = int(datetime(*moment, tzinfo=UTC).timestamp())
        monkeypatch.setattr(time, "time", lambda: seconds)
        return seconds

    set_to(2030, 6, 1)
    return set_to


@pytest.fixture
def door(today, owner, wiring):
    """A small door that admits Ada and Ben."""
    rig = wiring.install(owner, blocks=SMALL)
    enrol(owner, "Ada", ADA)
    enrol(owner, "Ben", BEN)
    owner("flash")
    return rig
