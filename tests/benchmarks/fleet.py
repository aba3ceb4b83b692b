"""Remove one person from many doors through a real broker, with the owner's own commands.

Each door is the firmware in a MicroPython process of its own, on littlefs, with a simulated sensor.
"""

import time
from contextlib import ExitStack
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from host.api import doors
from tests.support.network.broker import Broker
from tests.support.network.sites import command, enrol, new_site, running_door
from tests.support.waiting import wait_until

FLEET_SIZES = (2, 5, 10, 20)
FINGERS = 200
ROUNDS = 3


def measure(sizes=FLEET_SIZES, fingers=FINGERS, rounds=ROUNDS):
    """Median seconds for `ridgelatch remove` and `ridgelatch flash` together, by the number of doors."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory()))
        broker = stack.enter_context(Broker(folder))
        site = stack.enter_context(new_site(folder))
        for number in range(1, fingers):
            enrol(site, f"Member {number}", number)
        figures = {}
        for size in sizes:
            while (count := len(site.doors.names())) < size:
                stack.enter_context(running_door(site, broker, f"door-{count}"))
            figures[f"fleet_remove_s_{size}"] = median(_time_removal(site, fingers) for _ in range(rounds))
        return figures


def _time_removal(site, fingers):
    enrol(site, "Leaver", fingers)
    command(site, "flash")
    _wait_until_all_hold(site, fingers)
    started = time.perf_counter()
    command(site, "remove", "Leaver")
    command(site, "flash")
    elapsed = time.perf_counter() - started
    reports = doors.status(site)
    assert all(each.status.fingers == fingers - 1 and not each.admits_too_much for each in reports)
    return elapsed


def _wait_until_all_hold(site, fingers):
    """Until every door has finished erasing, and holds that many fingers."""

    def is_ready(status):
        return status and not status.erasing and status.fingers == fingers

    for door in site.doors.all():
        wait_until(lambda door=door: is_ready(doors.status(site, [door.name])[0].status), door.name)
