"""The installer's steps and the launcher on real littlefs, with the power cut at every write.

The firmware is the real one, but for a `main` that reports what was booted, with a digest of it.
"""

import hashlib
import json
from pathlib import Path

import pytest

from device.formats.roster import BLOCK_BYTES, FIRMWARE_BLOCKS, MAX_SLOTS, slot_count
from device.formats.small_files import BOOKMARK_FILE
from device.network.claim import YIELDED_FILE
from host.config.boards import BOARDS
from host.config.door_file import example, parse_config
from host.firmware import contents, source, steps
from host.firmware.compile import RP2040, compile_module, compiled
from sensor_drivers.discovery import sweep
from sensor_drivers.reader import POWER_OFF_MS, START_UP_MS
from tests.support import installed
from tests.support.pico import filesystem
from tests.support.power.harness import with_cuts

PICO_2_W_BLOCKS = 640  # MicroPython keeps 1.5 MB of its 4 MB
MAIN = """
import hashlib, machine
def main(folder, on_ready):
    digest = hashlib.sha256()
    for name in ("firmware.bin", "door.json"):
        with open(folder + "/" + name, "rb") as file:
            digest.update(file.read())
    if VERSION == "broken":
        raise ValueError("no such pin")
    if on_ready:
        on_ready()
    machine.running = VERSION + " " + digest.digest().hex()
"""

BOARD = """
import json, os, sys, vfs
from cuts import after, blank, every_cut, on_flash

class machine:
    running = None
    def reset():
        machine.running = "reset"
sys.modules["machine"] = machine
plans = json.load(open("plans.json"))

def install(*names):
    def work():
        scope = {"feed": lambda: None}
        for name in names:
            for step in plans[name]:
                exec(step, scope)
    return work

def boot():
    machine.running = None
    path = sys.path[:]
    if "main.py" in os.listdir():
        with open("main.py") as file:
            exec(file.read(), {"__name__": "__main__"})
    if sys.path != path:
        sys.path.pop(0)
        vfs.umount("/firmware")
        del sys.modules["device"], sys.modules["device.main"]
    return machine.running

def boot_twice():
    return boot(), boot()

def upgrade():
    with open("slot") as file:
        slot = file.read()
    install("helpers", "new over " + slot)()
    return boot()

def keep_roster():
    os.mkdir("roster")
    with open("roster/0", "wb") as file:
        file.write(b"a template " * 2000)

def move_to_second_folder():
    os.rename("app_a", "app_b")
    os.mkdir("app_a")
    for name, text in (("slot", "app_b"), ("app_a/firmware.bin", "stale" * 2000)):
        with open(name, "w") as file:
            file.write(text)

old = after(after(after(blank(), install("helpers", "old")), boot), keep_roster)
"""


@pytest.fixture
def board(micropython, tmp_path):
    """Runs a script on a board with the old version installed. Returns what it printed, line by line."""
    with_cuts(tmp_path)
    versions, known = {}, {None: None, "reset": "reset"}
    for name in ("old", "new", "broken"):
        main = compile_module("main.py", MAIN.replace("VERSION", repr(name)), "armv6m")
        versions[name] = {
            "firmware.bin": contents.bundle(compiled() | {"device/main.mpy": main}),
            "door.json": name.encode() * 300,
        }
        known[f"{name} {hashlib.sha256(b''.join(versions[name].values())).hexdigest()}"] = name
    plans = {
        "helpers": [steps.HELPERS],
        "old": steps.first_install(versions["old"]),
        "replace": steps.first_install(versions["new"], 212 * BLOCK_BYTES),
        "broken": steps.upgrade("app_a", versions["broken"]),
        **{f"new over {slot}": steps.upgrade(slot, versions["new"]) for slot in contents.FOLDERS},
    }
    (tmp_path / "plans.json").write_text(json.dumps({name: list(plan) for name, plan in plans.items()}))

    def run(script):
        lines = micropython(BOARD + script, heap="32M", timeout=600).splitlines()
        return [tuple(known[each] for each in json.loads(line)) for line in lines if line.startswith("[")]

    return run


@pytest.mark.parametrize("start", ["old", "after(old, move_to_second_folder)"])
def test_an_upgrade_cut_at_any_write_leaves_a_whole_firmware(board, start):
    boots = board(f"for cut in every_cut({start}, upgrade): print(json.dumps(on_flash(cut, boot_twice)[1]))")
    assert len(boots) > 500
    assert [number for number, pair in enumerate(boots) if pair not in (("old",) * 2, ("new",) * 2)] == []
    assert (boots[0], boots[-1]) == (("old", "old"), ("new", "new"))


def test_an_interrupted_upgrade_can_be_repeated(board):
    boots = board("""
for number, cut in enumerate(every_cut(old, upgrade)):
    if number % 61 == 0:
        print(json.dumps(on_flash(cut, lambda: (boot(), upgrade(), boot()))[1][1:]))
""")
    assert set(boots) == {("new", "new")}


def test_firmware_that_does_not_start_is_tried_once(board):
    boots = board('print(json.dumps(on_flash(after(old, install("helpers", "broken")), boot_twice)[1]))')
    assert boots == [("reset", "old")]


def test_a_replaced_door_leaves_no_template_on_the_flash(board):
    boots = board("""
assert b"a template" in old
image = after(old, install("helpers", "replace"))
assert b"a template" not in image
print(json.dumps(on_flash(image, boot_twice)[1]))
""")
    assert boots == [("new", "new")]


def test_a_replaced_door_leaves_none_of_its_files_to_the_next(board):
    board(f"""
def go_online():
    for name in {(BOOKMARK_FILE, YIELDED_FILE)}:
        open(name, "w").close()
image = after(after(old, go_online), install("helpers", "replace"))
assert sorted(on_flash(image, os.listdir)[1]) == ["app_a", "main.py", "trial"]
""")


@pytest.mark.parametrize("architecture", sorted({board.architecture for board in BOARDS.values()}))
def test_two_copies_fit_the_flash_that_the_door_leaves_free(architecture):
    settings = parse_config(example("front"), Path()).settings
    settings |= {"network": {"authority": "x" * 2800}, "reader": {"d0": 19, "d1": 21}}
    files = installed.files(settings, architecture)
    files |= {name.replace("app_a", "app_b"): content for name, content in files.items()}
    image = filesystem.pack(files)
    used = sum(
        image[at : at + BLOCK_BYTES].count(0xFF) < BLOCK_BYTES for at in range(0, len(image), BLOCK_BYTES)
    )
    if architecture == RP2040:
        assert used <= FIRMWARE_BLOCKS
    else:  # its code is not tightened, but its flash is larger than the largest roster needs
        assert slot_count(PICO_2_W_BLOCKS + FIRMWARE_BLOCKS - used) == MAX_SLOTS


def test_the_trial_outlasts_a_search_for_the_module_with_a_restart():
    search_ms = START_UP_MS + sum(patience_ms for _, _, patience_ms in sweep(None))
    assert 2 * search_ms + POWER_OFF_MS < source._constants_of("device.main")["TRIAL_MS"]
