"""The heap while the owner works on a door that has every option but the network, and is nearly full."""

from dataclasses import replace
from functools import partial

from tests.benchmarks import prints
from tests.benchmarks.decisions import MOST_FINGERS, health
from tests.support.pico.door import EVERY_OPTION, PicoDoor, stored
from tests.support.rig import flash

CAPTURE_MS = 7000


def owner_at_work(fingers=MOST_FINGERS):
    """Prepares a run on the host, and returns it."""
    templates = [member.template for member in prints.members(fingers)]
    before, *later = [
        prints.roster(templates[:count], count) for count in (fingers - 3, fingers - 2, fingers)
    ]
    later = [replace(roster, members=roster.members[1:]) for roster in later]
    return partial(_work, stored(before), later, prints.strangers(2))


def _work(files, rosters, images):
    with PicoDoor(files, **EVERY_OPTION) as door:
        touch = door.touch(images[0])
        client = door.client()
        assert flash(client, rosters[0]).sent == 1
        client.start_capture()
        door.sensor.press(images[1])
        door.wait(CAPTURE_MS)
        assert client.fetch_capture()
        assert flash(client, rosters[1]).sent == 2
        assert client.events(None, 0).events
        return health(door, [touch])
