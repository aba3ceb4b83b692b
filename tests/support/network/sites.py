"""A site whose simulated doors can be reached only through the broker."""

import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from device.formats.settings import DEFAULTS
from host.api import doors
from host.database.site import create_site, open_site
from host.lab.simulation.board.process import SimulatedBoard
from host.lab.simulation.sensors.simulated_sensor import SimulatedSensor
from host.lab.simulation.sensors.terminal import serve
from tests.support.door_tables import check_network
from tests.support.rig import template
from tests.support.unix_port import micropython_or_skip
from tests.support.waiting import wait_until

COMMAND = Path(sys.executable).with_name("ridgelatch")


def new_site(folder):
    create_site(folder / "site", "UTC", 10_000)
    return open_site(folder / "site")


def enrol(site, name, seed):
    with site.change():
        site.people.add_finger(site.people.add(name), "index", template(seed), "synthetic")


@contextmanager
def powered_board(door, folder, sensor=None):
    micropython_or_skip()
    with (
        serve(sensor or SimulatedSensor("r307")) as port,
        SimulatedBoard(folder, door.settings | {"key": door.key.hex()}, port, "micropython") as board,
    ):
        yield board


def register(site, broker, name, **changes):
    """A new board for the door of that name."""
    settings = DEFAULTS | {"name": name, "network": check_network(broker.table(**changes), site.folder, name)}
    with site.change():
        return site.doors.register(settings, None)


@contextmanager
def running_door(site, broker, name, **changes):
    """Powers up the door of that name, new or not, and waits until it is online."""
    door = site.doors.find(name) or register(site, broker, name, **changes)
    with powered_board(door, site.folder.parent / name) as board:
        wait_until(lambda: doors.status(site, [name])[0].status, name)
        yield board


def command(site, *arguments, status=0):
    done = subprocess.run([COMMAND, *arguments, "--site", site.folder], capture_output=True, text=True)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr
