"""Makes the files in this folder. It runs only with the first release's code: see README.md."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

from host.simulation.board import SimulatedBoard
from host.simulation.doorway import SimulatedDoor
from host.simulation.fingers import impression
from host.simulation.sensors.simulated_sensor import SimulatedSensor
from host.simulation.sensors.terminal import serve
from host.site.door_config import example, read_config
from host.site.site import open_site
from PIL import Image

from host.firmware import layout, source
from host.sensors.desk import open_desk
from tests.network.certificates import issue

HERE = Path(__file__).resolve().parent
FINGERS = {"ada": 1, "ada-duress": 2, "ben": 3, "cy": 4, "eve": 5, "zoe": 6}
NETWORK = """
[network]
wifi_name = "Café \\"yard\\""
wifi_password = "an invented key"
country = "DE"
broker = "broker.invalid"
username = "doors"
password = "an invented password"
ca_file = "ca.crt"
topic_prefix = "club/doors"

[wiegand]
d0 = 6
d1 = 7
facility = 9
"""


def run(*arguments):
    command = [sys.executable, "-c", "from host.cli.main import main; main()", "--site", "site", *arguments]
    secret = {"RIDGELATCH_PASSPHRASE": "the first release"}
    return subprocess.run(command, env=os.environ | secret, check=True, stdout=subprocess.PIPE).stdout


def scans(finger):
    for number in range(3):
        Image.fromarray(impression(FINGERS[finger], number)).save(f"{number}.png")
    return "0.png", "1.png", "2.png"


def archive(name, files):
    with zipfile.ZipFile(HERE / name, "w") as file:
        for path, content in sorted(files.items()):
            file.writestr(zipfile.ZipInfo(path), content, zipfile.ZIP_DEFLATED, 9)


def under(folder, pattern, root):
    return {p.relative_to(root).as_posix(): p.read_bytes() for p in folder.rglob(pattern) if p.is_file()}


def add_door(name, text):
    Path(f"{name}.toml").write_text(text, encoding="utf-8")
    settings = read_config(Path(f"{name}.toml")).settings
    with open_site(Path("site")) as site, site.change():
        door = site.doors.register(settings, None)
        site.doors.installed(door, settings, "no-such-port")
    return settings | {"key": door.key.hex(), "salt": os.urandom(8).hex()}


def use(door):
    port = ("--port", door.board.port)
    run("flash", "front", *port)
    for finger in ("ada", "ada-duress", "eve", "zoe"):
        print(finger, door.touch(impression(FINGERS[finger], 5)))
    run("remove", "Eve")
    run("flash", "front", *port)
    run("log", "front", *port)
    door.switch("exit", True)  # left uncollected
    door.board.skip(600_000)
    door.board.skip(600_000)


def make():
    run("init", "--time-zone", "Europe/Berlin", "--false-accept-one-in", "20000")
    sensor = SimulatedSensor(pace=0)
    with serve(sensor) as port:
        with open_desk(port) as desk:
            fast_path = f'[sensor]\nfast_path = "{desk.sensor.model} 0301"\n'
        sensor.queue([impression(FINGERS["ada"], number) for number in range(3)])
        run("enroll", "Ada", "--port", port)
    text = example("front").replace("seconds = 3\n", "seconds = 0.5\n")
    settings = add_door("front", text.replace("[sensor]\n", fast_path))
    shutil.copy(issue(Path("certificates"))[0], "ca.crt")
    add_door("yard", example("yard", "pico2_w") + NETWORK)
    run("enroll", "Ada", *scans("ada-duress"), "--finger", "left")
    run("access", "Ada", "--duress", "left")
    for name, finger in (("Ben", "ben"), ("Cy", "cy"), ("Eve", "eve"), ("Zoë", "zoe")):
        run("enroll", name, *scans(finger))
    run("access", "Ben", "--hours", "Mon-Fri 09:00-17:00", "--expires", "2060-12-31")
    run("access", "Cy", "--hours", "Sat 09:00-17:00")
    run("access", "Zoë", "--doors", "yard", "--card", "1234")
    sensor = SimulatedSensor(pace=0)
    with serve(sensor) as port:
        board = SimulatedBoard(Path("board"), settings, port)
        board.drive(settings["contact_pin"], 0)
        with board:
            use(SimulatedDoor(board, sensor))
    run("backup", str(HERE / "site.backup"))
    shown = {"list": json.loads(run("list", "--json")), "log": json.loads(run("log", "--offline", "--json"))}
    (HERE / "shown.json").write_text(json.dumps(shown, indent=1) + "\n")
    archive("site.zip", under(Path("site"), "*.sqlite3", "site"))
    archive("flash.zip", layout.files(settings) | under(board.flash, "*", board.flash))
    firmware = [under(source.ROOT / package, "*.py", source.ROOT) for package in source.PACKAGES]
    archive("firmware.zip", firmware[0] | firmware[1])
    for name in ("front.toml", "yard.toml", "ca.crt"):
        shutil.copy(name, HERE)
    for finger, number in FINGERS.items():
        Image.fromarray(impression(number, 6) // 16 * 17).save(HERE / f"{finger}.png", optimize=True)


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        os.chdir(scratch)
        make()
