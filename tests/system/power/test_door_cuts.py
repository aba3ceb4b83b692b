"""Power cuts at every write, on MicroPython's own littlefs. A failure names the cut by its number."""

from hashlib import sha256
from itertools import groupby

import pytest

from device.formats.card_number import card_tail
from device.formats.roster import CARD_KEY, FIRMWARE_BLOCKS, pack_holder, pack_key
from device.formats.template import TEMPLATE_BYTES
from host.link.roster import Roster, room
from tests.support.power.harness import with_cuts, write_flashes
from tests.support.rig import card_holders, finger, holder, roster, template
from tests.system.released.stored import files_in

PRELUDE = f"""
import os
from hashlib import sha256
from cryptolib import aes
from cuts import after, blank, every_cut, on_flash
import device.door
from device.formats.template import TEMPLATE_BYTES
from device.storage.store import Store
from stand_ins import StandInDoor, Ticks, replay_requests

device.door.ticks_ms = Ticks.read
HERE = os.getcwd() + "/"

def occupy(blocks):
    with open("firmware", "wb") as file:
        for _ in range(blocks):
            file.write(bytes(4088))

def flash(name, erase=True):
    rig = StandInDoor(aes)
    def ask(operation, body):
        answer = rig.door.operations.answer(operation, body)
        assert answer[0] == 0, (operation, answer)
    replay_requests(HERE + name, ask)
    if erase:
        rig.settle()
        assert not rig.door.upkeep.is_erasing and not rig.door.rest_until_s

def fill_log():
    rig = StandInDoor(aes)
    for _ in range(2100):
        rig.door.log.note(1)
        rig.door.turn()

def contents():
    store = Store("", 212, int, memoryview(bytearray(TEMPLATE_BYTES)))
    assert not store.damaged
    marks, template = [], bytearray(TEMPLATE_BYTES)
    for index in range(store.count):
        store.read(index, template)
        marks.append(sha256(template).digest())
    store.close()
    return sha256(store.digest + b"".join(sorted(marks))).digest().hex()

def traces(image, numbers):
    found = []
    for number in numbers:
        with open(HERE + "template%d" % number, "rb") as file:
            if any(piece in image for piece in (file.read(48), file.read(48), file.read(48))):
                found.append(number)
    return found

def read(name):
    with open(HERE + name, "rb") as file:
        return file.read()

FIRMWARE_BLOCKS = {FIRMWARE_BLOCKS}
"""


def fingerprint(wanted):
    marks = sorted(sha256(finger.template).digest() for finger in wanted.fingers)
    return sha256(wanted.digest + b"".join(marks)).hexdigest()


@pytest.fixture
def run(micropython, tmp_path):
    with_cuts(tmp_path)
    for number in range(1, 5):
        (tmp_path / f"template{number}").write_bytes(template(number)[16:])
    return lambda script: micropython(PRELUDE + script, heap="128M", timeout=900).splitlines()


def test_flashing_leaves_the_old_roster_or_the_new(run, tmp_path):
    old, new = roster(range(1, 21)), roster([*range(3, 19), 20, *range(30, 48)], 2)
    write_flashes(tmp_path, old=old, new=new)
    states = run("""
image = after(blank(), lambda: (occupy(150), flash("old")))
for cut in every_cut(image, lambda: flash("new")):
    print(on_flash(cut, contents)[1])
""")
    assert len(states) > 1000
    assert [state for state, _ in groupby(states)] == [fingerprint(old), fingerprint(new)]


def test_a_removal_is_whole_and_its_erasure_resumes(run, tmp_path):
    old, new = roster([1, 2, 3, 4]), roster([2, 4], 2)
    write_flashes(tmp_path, old=old, new=new)
    states = run("""
image = after(blank(), lambda: (occupy(182), flash("old")))
def recover():
    StandInDoor(aes).settle()
    return contents()
for number, cut in enumerate(every_cut(image, lambda: flash("new"))):
    chip, state = on_flash(cut, recover)
    print(state, traces(chip.file.getvalue(), [1, 3]))
""")
    expected = [f"{fingerprint(old)} [1, 3]", f"{fingerprint(new)} []"]
    assert [state for state, _ in groupby(states)] == expected


def test_a_pico_w_holds_200_fingers_replaces_them_and_erases_them(run, tmp_path):
    first, second = roster(range(1, 201)), roster([2, *range(201, 416)], 2)
    write_flashes(tmp_path, first=first, second=second)
    printed = run("""
image = after(blank(), lambda: (occupy(FIRMWARE_BLOCKS), fill_log(), flash("first")))
print(on_flash(image, contents)[1], traces(image, [1, 2, 3, 4]))
image = after(image, lambda: flash("second"))
print(on_flash(image, contents)[1], traces(image, [1, 2, 3, 4]))
""")
    assert printed == [f"{fingerprint(first)} [1, 2, 3, 4]", f"{fingerprint(second)} [2]"]


def test_a_pico_w_takes_the_largest_index_beside_every_finger_and_erases_all_of_who_leaves(run, tmp_path):
    members = card_holders(620, fingers=217, pins=True)
    first, second = Roster(members[:216] + members[217:], 1), Roster(members[1:], 2)
    assert first.size > room(216) - 100
    write_flashes(tmp_path, first=first, second=second)
    name, card, pin = members[0].name.encode(), card_tail(members[0].cards[0]), members[0].pin
    secrets = [name, pack_key(CARD_KEY, card) + pack_holder(1), pin]
    printed = run(f"""
image = after(blank(), lambda: (occupy(FIRMWARE_BLOCKS), fill_log(), flash("first")))
print(on_flash(image, contents)[1], [secret in image for secret in {secrets}])
image = after(image, lambda: flash("second"))
print(on_flash(image, contents)[1], [secret in image for secret in {secrets}])
""")
    assert printed == [f"{fingerprint(first)} {[True] * 3}", f"{fingerprint(second)} {[False] * 3}"]


def test_the_first_flash_after_an_upgrade_leaves_the_released_roster_or_the_new(run, tmp_path):
    files = {name: data for name, data in files_in("flash.zip").items() if name.startswith("roster/")}
    (tmp_path / "rehearsal/roster").mkdir(parents=True)
    for name, data in files.items():
        (tmp_path / "rehearsal" / name).write_bytes(data)
        (tmp_path / name.replace("/", "-")).write_bytes(data)
    new = Roster([holder(1, files["roster/0"][:TEMPLATE_BYTES]), *card_holders(40)[1:], finger(50)], 2**29)
    write_flashes(tmp_path, new=new)
    states = run(f"""
def copy():
    occupy(150)
    os.mkdir("roster")
    for name in {list(files)}:
        with open(name, "wb") as file:
            file.write(read(name.replace("/", "-")))
def check():
    with open("roster/index", "rb") as file:
        is_untouched = file.read() == read("roster-index")
    return is_untouched, contents()
image = after(blank(), copy)
print(*on_flash(image, check)[1])
for cut in every_cut(image, lambda: flash("new", erase=False)):
    print(*on_flash(cut, check)[1])
""")
    assert states[0].startswith("True") and len(states) > 100
    assert [state for state, _ in groupby(states)] == [states[0], f"False {fingerprint(new)}"]


def test_logging_loses_only_the_event_being_written(run):
    states = run("""
def note(first, last):
    rig = StandInDoor(aes)
    log = rig.door.log
    for person in range(first, last):
        log.note(1, person)
        if person > 2020 or person % 30 == 0:
            log.flush(int)
    log.flush(int)
def check():
    from device.access.clock import Clock
    from device.storage.log import Log
    import struct
    log = Log("", b"salt", Clock())
    records = b"".join(log.records(start, 256) for start in range(log.first, log.next, 256))
    assert len(records) == 16 * (log.next - log.first) >= 16 * 7 * 256
    people = [struct.unpack_from("<I", records, at)[0] for at in range(8, len(records), 16)]
    people = [person for person in people if person]
    assert people == list(range(people[0], people[-1] + 1))
    return log.name.hex(), people[-1]
image = after(blank(), lambda: note(1, 2043))
for cut in every_cut(image, lambda: note(2043, 2050)):
    print(*on_flash(cut, check)[1])
""")
    name = states[0].split()[0]
    assert [state for state, _ in groupby(states)] == [f"{name} {person}" for person in range(2042, 2050)]


def test_no_cut_buys_a_free_guess_or_ends_a_lockout(run, tmp_path):
    write_flashes(tmp_path, roster=roster([1]))
    (tmp_path / "stranger").write_bytes(template(2))
    states = run("""
from stand_ins import ExactRecognizer
class Watched(ExactRecognizer):
    guesses = 0
    def search(self, *arguments):
        Watched.guesses += 1
        with open("log/guard", "rb") as file:
            assert file.read()[1] == Watched.guesses
        return -1
def guess():
    rig = StandInDoor(aes, recognizer=Watched())
    for _ in range(7):
        rig.touch(read("stranger"))
    rig.boot()
    rig.wait(29_000)
    rig.boot()
    rig.wait(29_000)
    assert Watched.guesses == 5
def check():
    guard = StandInDoor(aes).door.guard
    return guard.failures, guard.locked_out
for cut in every_cut(after(blank(), lambda: flash("roster")), guess):
    print(*on_flash(cut, check)[1])
""")
    assert [state for state, _ in groupby(states)] == [f"{count} {count == 5}" for count in range(6)]


def test_a_cut_during_the_first_boot_leaves_a_working_door(run):
    states = run("""
def check():
    door = StandInDoor(aes).door
    return door.guard.locked_out, door.store.count, door.log.read(door.log.next - 1)[0]
for cut in every_cut(after(blank(), int), lambda: StandInDoor(aes)):
    print(*on_flash(cut, check)[1])
""")
    assert len(states) > 10 and set(states) == {"False 0 0"}


def test_an_entry_costs_about_one_erase_spread_over_the_free_blocks(run, tmp_path):
    write_flashes(tmp_path, roster=roster(range(1, 201)))
    (tmp_path / "member").write_bytes(template(1))
    (printed,) = run("""
def enter():
    rig = StandInDoor(aes)
    for _ in range(3000):
        rig.touch(read("member"))
        rig.wait(120_000)
image = after(blank(), lambda: (occupy(FIRMWARE_BLOCKS), fill_log(), flash("roster")))
erases = {}
for address, _, pages in on_flash(image, enter)[0].journal:
    if pages > 1:
        erases[address] = erases.get(address, 0) + 1
print(sum(erases.values()) / 3000, max(erases.values()) / 3000)
""")
    each, on_the_worst_block = map(float, printed.split())
    assert each < 1.2 and on_the_worst_block < 0.08
