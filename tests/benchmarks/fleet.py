"""Remove one person from many doors through a real broker, with the owner's own commands.

Each door is the firmware in a MicroPython process of its own, on littlefs, with a simulated sensor.
"""

import json
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from device.settings import DEFAULTS
from host.doors.network_settings import check_network
from host.simulation.board import SimulatedBoard
from host.simulation.sensors.sensor import SimulatedSensor
from host.simulation.sensors.terminal import serve
from host.site.fleet import ask_doors
from host.site.people import IMAGE
from host.site.site import create_site, open_site
from tests.door.rig import template
from tests.network.broker import Broker, wait_until

FLEET_SIZES = (2, 5, 10, 20)
FINGERS = 200
ROUNDS = 3
COMMAND = Path(sys.executable).with_name("ridgelatch")


def measure(sizes=FLEET_SIZES, fingers=FINGERS, rounds=ROUNDS):
    """Median seconds for `ridgelatch remove` and `ridgelatch flash` together, by the number of doors."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory()))
        broker = stack.enter_context(Broker(folder))
        create_site(folder / "site", "UTC", 10_000)
        site = stack.enter_context(open_site(folder / "site"))
        for number in range(1, fingers):
            _enrol(site, f"Member {number}", number)
        figures = {}
        for size in sizes:
            while (count := len(site.doors.names())) < size:
                _add_door(stack, site, broker, f"door-{count}")
            figures[f"fleet_remove_s_{size}"] = median(_time_removal(site, fingers) for _ in range(rounds))
        return figures


def _enrol(site, name, seed):
    with site.change():
        site.people.add_finger(site.people.add(name), "index", {IMAGE: template(seed)}, "synthetic")


def _add_door(stack, site, broker, name):
    settings = DEFAULTS | {"name": name, "network": check_network(broker.table(), site.folder, name)}
    with site.change():
        key = site.doors.register(settings, None).key
    sensor = stack.enter_context(serve(SimulatedSensor("r307")))
    stack.enter_context(
        SimulatedBoard(broker.folder / name, settings | {"key": key.hex()}, sensor, "micropython")
    )


def _time_removal(site, fingers):
    _enrol(site, "Leaver", fingers)
    _wait_until_all_hold(site, None)
    _command(site, "flash")
    _wait_until_all_hold(site, fingers)
    started = time.perf_counter()
    _command(site, "remove", "Leaver")
    _command(site, "flash")
    elapsed = time.perf_counter() - started
    reports = ask_doors(site, site.doors.all())
    assert all(each.status.fingers == fingers - 1 and not each.still_admits for each in reports)
    return elapsed


def _wait_until_all_hold(site, fingers):
    """Until every door is online and at rest, with that many fingers if a number is given."""

    def is_ready(status):
        return status and not status.erasing and fingers in (None, status.fingers)

    for door in site.doors.all():
        wait_until(lambda door=door: is_ready(ask_doors(site, [door])[0].status), door.name)


def _command(site, *arguments):
    done = subprocess.run([COMMAND, *arguments, "--site", site.folder], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


if __name__ == "__main__":
    print(json.dumps(measure()))
