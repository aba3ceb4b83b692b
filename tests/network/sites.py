"""A site whose simulated doors can be reached only through the broker."""

import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from device.settings import DEFAULTS
from host.doors.network_settings import check_network
from host.simulation.board import SimulatedBoard
from host.simulation.sensors.sensor import SimulatedSensor
from host.simulation.sensors.terminal import serve
from host.site.fleet import ask_doors
from host.site.people import IMAGE
from host.site.site import create_site, open_site
from tests.door.rig import template
from tests.network.broker import wait_until

COMMAND = Path(sys.executable).with_name("ridgelatch")


def new_site(folder):
    create_site(folder / "site", "UTC", 10_000)
    return open_site(folder / "site")


def enrol(site, name, seed):
    with site.change():
        site.people.add_finger(site.people.add(name), "index", {IMAGE: template(seed)}, "synthetic")


@contextmanager
def running_door(site, broker, name):
    """Powers up the door of that name, new or not, and waits until it is online."""
    settings = DEFAULTS | {"name": name, "network": check_network(broker.table(), site.folder, name)}
    with site.change():
        door = site.doors.find(name) or site.doors.register(settings, None)
    with (
        serve(SimulatedSensor("r307")) as sensor,
        SimulatedBoard(broker.folder / name, settings | {"key": door.key.hex()}, sensor, "micropython"),
    ):
        wait_until(lambda: ask_doors(site, [door])[0].status, name)
        yield


def command(site, *arguments, status=0):
    done = subprocess.run([COMMAND, *arguments, "--site", site.folder], capture_output=True, text=True)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr
