"""The modes from the door file to the strike's pin, with the built firmware on MicroPython."""

from datetime import datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

from host.api.simulation import simulated_door
from host.config.door_file import example, parse_config
from host.database.site import open_site
from tests.support.waiting import wait_until
from tests.support.wired import ADA, enrol

FILE = example("front", "pico").replace("= false  # true", "= true  #")


def test_an_open_evening_an_unlock_and_a_lockdown(owner, micropython_program):
    enrol(owner, "Ada", ADA)
    now = datetime.now(ZoneInfo("Europe/Berlin"))
    hours = f"{now:%H}:00-{now + timedelta(hours=3):%H}:00"
    with (
        open_site(owner.folder) as site,
        simulated_door(site, parse_config(FILE, Path()), "micropython") as door,
    ):
        board = door.board

        def mode():
            return owner.json("status")[0]["mode"]

        owner("open", "add", "front", "--hours", hours, "--on", now.date(), "--confirm")
        owner("flash")
        wait_until(lambda: board.unlocked, "the strike")
        owner("lockdown")
        board.power_cycle()
        assert mode() == "lockdown" and not board.unlocked
        assert "locked down" in owner("explain", "Ada", "--door", "front", status=1).stdout
        door.switch("exit", True)
        wait_until(lambda: board.unlocked, "the strike")
        door.switch("exit", False)
        owner("lockdown", "--end")
        assert mode() == "open"
        owner("lock")
        board.power_cycle()
        assert mode() == "cut_short" and not board.unlocked
        owner("unlock", "front", "--minutes", 10, "--confirm")
        board.skip(300_000)
        assert board.unlocked
        board.skip(300_000)
        wait_until(lambda: not board.unlocked, "the strike to fall")
