"""On the emulated Pico, the door serves its button, strike and watchdog every 100 ms, whatever else it does.

The firmware feeds the watchdog in the call that samples the inputs and drives the strike, so the feeds show
when the door was served. Times are emulated, and include the flash chip's.
"""

from itertools import pairwise

import pytest

from device.formats.settings import WATCHDOG_MS
from host.lab.simulation.fingers import impression
from host.lab.simulation.sensors.faults import Fault
from host.link.roster import Roster
from tests.support.pico.door import PicoDoor, stored
from tests.support.pico.parts import needs_pico
from tests.support.rig import finger, flash
from tests.support.whole_door import EXIT, OWNER, STRIKE, enrolled

pytestmark = needs_pico

LONGEST_WAIT_MS = 100
STRIKE_MS = 500
# Leaves about the room of a Pico W, which makes the erasure shorter.
FILLER = bytes(4088 * 180)


def longest_wait(pico, since):
    return max(b - a for a, b in pairwise([since, *(at for at in pico.feeds if at > since), pico.now]))


def wait_for_strike(pico, level, timeout_ms):
    assert pico.wait_until(lambda: pico.level(STRIKE) == level, timeout_ms), pico.usb_output
    return pico.now


@pytest.fixture
def fingers():
    return [*map(finger, range(2, 201)), enrolled(OWNER)]


@pytest.fixture
def door(fingers):
    with PicoDoor(stored(Roster(fingers, 1)) | {"filler": FILLER}, "module-f", strike_ms=STRIKE_MS) as pico:
        pico.wait(6000)
        yield pico, pico.sensor, pico.client()


def test_the_door_is_served_throughout(door, fingers):
    pico, sensor, client = door
    start = pico.now

    sensor.queue([impression(OWNER, 10, degrees=0, shift=(0, 0))])
    opened_at = wait_for_strike(pico, 1, 10_000)
    upload_ended_at = pico.last_byte_at
    assert not [at for at in pico.flash_writes if sensor.captured_at[0] * 1000 < at < upload_ended_at]
    assert pico.lost_bytes == 0
    assert wait_for_strike(pico, 0, 1000) - opened_at == pytest.approx(STRIKE_MS, abs=LONGEST_WAIT_MS)

    flash(client, Roster([*fingers[1:], finger(300)], 2))
    pico.drive(EXIT, 0)
    wait_for_strike(pico, 1, LONGEST_WAIT_MS)
    pico.drive(EXIT, None)
    while client.status().erasing:
        pico.wait(1000)

    sensor.inject(Fault.HANG)
    pico.wait(4000)
    pico.drive(EXIT, 0)
    wait_for_strike(pico, 1, LONGEST_WAIT_MS)
    assert longest_wait(pico, start) <= LONGEST_WAIT_MS
    assert not pico.resets

    # Ctrl-C ends the strike at once, and the watchdog brings the lock back.
    pico.write_usb(b"\x03")
    wait_for_strike(pico, 0, LONGEST_WAIT_MS)
    pico.wait(WATCHDOG_MS + 5000)
    pico.usb_output.clear()
    assert len(pico.resets) == 1 and client.status().fingers == len(fingers)
    assert [edge.level for edge in pico.edges if edge.pin == STRIKE and edge.at > pico.resets[0]] == [0]
