import os
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

from device.matching.template import FROM_IMAGE, FROM_MODULE, origin
from host.simulation import spoilers
from host.simulation.fingers import impression
from host.simulation.sensors.sensor import SimulatedSensor
from host.simulation.sensors.terminal import serve
from host.site.people import IMAGE, MODULE
from host.site.site import open_site


def fingers(owner, name):
    return {finger["label"]: finger for finger in owner.json("list", name)[0]["fingers"]}


def test_a_script_enrols_from_files_and_no_image_is_kept(owner, scans):
    size = owner.roster.stat().st_size
    owner("enroll", "Ada", *scans(1))
    owner("enroll", "ada", *scans(2), "--finger", "left thumb", "--duress", "--consent", "signed form")
    found = fingers(owner, "Ada")
    assert {label: (each["consent"], each["duress"]) for label, each in found.items()} == {
        "finger 1": ("not stated", False),
        "left thumb": ("signed form", True),
    }
    assert list(owner.folder.iterdir()) == [owner.roster]
    assert owner.roster.stat().st_size - size < 256 * 288 // 4


@pytest.mark.parametrize(("typed", "status", "names"), [(b"y\n", 0, ["Ada"]), (b"\n", 2, [])])
def test_a_terminal_is_asked_for_consent(owner, scans, typed, status, names):
    ours, theirs = os.openpty()
    os.write(ours, typed)
    command = [
        sys.executable,
        "-c",
        "from host.cli.main import main; main()",
        "--site",
        "site",
        "enroll",
        "Ada",
    ]
    done = subprocess.run([*command, *scans(1)], stdin=theirs, stderr=theirs, stdout=theirs, timeout=300)
    shown = os.read(ours, 4096)
    os.close(ours)
    os.close(theirs)
    assert b"Has Ada agreed" in shown
    assert (done.returncode, owner.names()) == (status, names)
    assert all(fingers(owner, name)["finger 1"]["consent"] == "confirmed at the terminal" for name in names)


def test_a_finger_is_enrolled_once_but_can_be_enrolled_anew(owner, scans):
    owner("enroll", "Ada", *scans(1), "--duress", "--expires", "2030-12-31")
    with open_site(owner.folder) as site:
        (first,) = site.people.templates(IMAGE).values()
    again = scans(1, (3, 4, 5))
    assert 'Ada\'s "finger 1"' in owner.refused("enroll", "Ben", *again)
    assert "--replace" in owner.refused("enroll", "Ada", *again)
    assert "--replace" in owner.refused("enroll", "Ada", *scans(2), "--finger", "finger 1")
    owner("enroll", "Ada", *again, "--replace")
    (ada,) = owner.json("list")
    assert (ada["expires"], [finger["duress"] for finger in ada["fingers"]]) == ("2030-12-31", [True])
    assert first[-64:] not in owner.roster.read_bytes()


def test_bad_input_gets_one_line_and_changes_nothing(owner, scans):
    Path("text.png").write_text("not an image")
    Image.new("L", (256, 288), 255).save("blank.png")
    Image.new("1", (20_000, 20_000)).save("huge.png")
    for name in ("missing.png", "text.png", "blank.png", "huge.png", "."):
        assert name in owner.refused("enroll", "Ada", name)
    assert "finger" in owner.refused("enroll", "Ada", *(scans(finger)[0] for finger in (1, 2, 3)))
    assert "either image files" in owner.refused("enroll", "Ada")
    assert "no letter" in owner.refused("enroll", " ", *scans(1))
    assert "shorten" in owner.refused("enroll", "A" * 1000, *scans(1))
    assert "hours" in owner.refused("enroll", "Ada", *scans(1), "--hours", "9-5")
    assert "no door" in owner.refused("enroll", "Ada", "--door", "front")
    assert "no-such-port" in owner.refused("enroll", "Ada", "--port", "no-such-port")


def test_a_silent_sensor_gets_one_line(owner):
    sensor = SimulatedSensor(pace=0)
    sensor.power(False)
    with serve(sensor) as port:
        assert "no module answers" in owner.refused("enroll", "Ada", "--port", port)


@pytest.mark.parametrize(
    ("model", "origins"), [("r307", [FROM_IMAGE, FROM_MODULE]), ("module-f", [FROM_IMAGE])]
)
def test_a_desk_sensor_gives_both_kinds_of_template_where_it_can(owner, model, origins):
    sensor = SimulatedSensor(model, pace=0)
    tip = impression(1, 9)
    tip[60:] = 255
    sensor.queue([spoilers.blank(1, 256, 288), impression(1, 0), tip, impression(1, 1), impression(1, 2)])
    with serve(sensor) as port:
        assert owner("enroll", "Ada", "--port", port).stderr.count("Not usable: ") == 1
    with open_site(owner.folder) as site:
        stored = [record for kind in (IMAGE, MODULE) for record in site.people.templates(kind).values()]
    assert [origin(record) for record in stored] == origins
