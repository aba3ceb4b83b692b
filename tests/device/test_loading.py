"""Code that a door loads only while it needs it."""

import builtins
from unittest import mock

import pytest

from host.errors import RidgelatchError
from host.firmware.joining import PASSING
from host.lab.simulation.fingers import impression
from host.link.roster import Roster
from tests.support.pico import parts
from tests.support.pico.door import PicoDoor, stored
from tests.support.rig import finger, flash, roster
from tests.support.whole_door import OWNER, enrolled

# Three seconds after the start, this leaves no free piece of heap as large as 2,600 bytes.
SHATTER = b"""
import machine
pins = []
def shatter(timer):
    pieces = [None] * 200
    try:
        for place in range(200):
            pieces[place] = [0] * 640
    except MemoryError:
        pass
    for piece in pieces:
        if piece:
            piece.clear()  # shrinks it where it lies
    pins.append(pieces)
    machine.Pin(22, machine.Pin.OUT, value=1)
timer = machine.Timer(period=3000, mode=machine.Timer.ONE_SHOT, callback=shatter)
"""


def failing_to_load(error):
    def load(name, *rest, **named):
        if name in PASSING:
            raise error
        return real(name, *rest, **named)

    real = builtins.__import__
    return mock.patch("builtins.__import__", load)


@pytest.mark.parametrize("error", [ImportError, MemoryError, OSError, ValueError])
def test_a_request_whose_code_does_not_load_changes_nothing(rig, error):
    """It is refused, or else the error escapes and the board restarts, with its heap whole again."""
    rig.flash(roster([1]))
    with failing_to_load(error):
        for request in (lambda: rig.flash(roster([2], 2)), rig.client.start_capture):
            with pytest.raises((RidgelatchError, ImportError, MemoryError)):
                request()
        assert rig.panel.openings == 0 and rig.admits(1) and not rig.admits(2)
    rig.flash(roster([2], 3))
    assert rig.admits(2) and not rig.admits(1)


@pytest.mark.parametrize("error", [ImportError, MemoryError, ValueError])
def test_an_erasure_that_does_not_load_is_logged_and_tried_later(rig, error):
    rig.flash(roster([1, 2]))
    flash(rig.client, roster([1], 2))
    with failing_to_load(error):
        rig.boot()
        assert rig.admits(1) and not rig.admits(2)
        assert "storage_fault" in rig.news() and rig.client.status().erasing
    rig.wait(60_000)
    rig.settle()
    assert not rig.client.status().erasing


@parts.needs_pico
@parts.needs_pico_w
def test_it_all_loads_on_a_heap_that_is_in_small_pieces():
    build = parts.pico_w()
    files = stored(roster([2, 3]), build.blocks) | {"boot.py": SHATTER}
    with PicoDoor(files, "r307", build) as door:
        assert door.wait_until(lambda: door.level(22), 5000)
        client = door.client()
        flash(client, Roster([enrolled(OWNER), finger(2)], 2))
        client.start_capture()
        assert client.fetch_capture() is None
        client.start_capture(0)
        assert door.touch(impression(OWNER, 10, degrees=0, shift=(0, 0))).admitted
        assert "storage_fault" not in [each.kind for each in client.events(None, 0).events]
        assert not door.resets
