"""No second copy of the site, wrong clock, race or full door undoes a removal, or hides that it is due."""

import sqlite3
import time
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from device.formats.messages import COMMIT_UPDATE, LIST_SLOTS, PUT_TEMPLATE, RETIRE
from device.formats.roster import RESERVED_BLOCKS
from host.api import doors
from host.api.doors import Trouble
from host.cli.doors import WARNINGS
from host.database import backup, connection
from host.database.site import open_site
from host.fleet.wanted import Wanted
from host.link.client import DoorClient
from host.link.flashing import flash
from tests.support.owner import Owner
from tests.support.stand_ins import Ticks
from tests.support.wired import ADA, BEN, CY, Wiring, copy_of, enrol, unplug

SECRET = {"RIDGELATCH_PASSPHRASE": "a long passphrase"}
SMALL = RESERVED_BLOCKS + 19


@pytest.fixture
def wiring(tmp_path, monkeypatch):
    monkeypatch.setattr("device.door.ticks_ms", Ticks.read)
    monkeypatch.setattr(backup, "SCRYPT_COST", 2**10)
    return Wiring(tmp_path, monkeypatch)


@pytest.fixture
def today(monkeypatch):
    """Sets this computer's clock, and returns it in Unix seconds."""

    def set_to(*moment):
        seconds = int(datetime(*moment, tzinfo=UTC).timestamp())
        monkeypatch.setattr(time, "time", lambda: seconds)
        return seconds

    set_to(2030, 6, 1)
    return set_to


@pytest.fixture
def door(today, owner, wiring):
    """A small door that admits Ada and Ben."""
    rig = wiring.install(owner, blocks=SMALL)
    enrol(owner, "Ada", ADA)
    enrol(owner, "Ben", BEN)
    owner("flash")
    return rig


def restored(owner):
    owner("backup", "saved", env=SECRET)
    second = Owner(owner.folder.with_name("second"))
    second("restore", "saved", env=SECRET)
    return second


def refusal(owner, *options):
    return owner("flash", *options, status=2).stderr


def crowd(owner, count, start=100):
    for seed in range(start, start + count):
        enrol(owner, f"p{seed}", seed)


@pytest.mark.parametrize("duplicate", [restored, copy_of])
def test_a_second_copy_cannot_readmit_however_often_it_looks_or_edits(owner, door, duplicate):
    second = duplicate(owner)
    second("flash")
    owner("remove", "Ada")
    owner("flash")
    for card in range(1, 5):
        second("access", "Ben", "--card", card)
        assert second.json("status")[0]["foreign"]
        second("log")
        assert "Ada would get in" in refusal(second)
    assert not door.admits(ADA)
    second("flash", "--force")
    assert door.admits(ADA)
    for card in range(1, 9):
        owner("access", "Ben", "--card", card)
    assert "--force" in refusal(owner)
    second("remove", "Ada")
    second("flash")
    assert not door.admits(ADA)


def test_the_refusal_says_who_gains_and_who_loses(owner, door):
    enrol(owner, "Ada", 11)
    owner("flash")
    second = copy_of(owner)
    owner("remove", "Ada", "--finger", "finger 11")
    owner("access", "Ben", "--hours", "Mon")
    enrol(owner, "Cy", CY)
    owner("flash")
    said = refusal(second)
    assert "another finger of Ada would get in; the limits of Ben may widen; person " in said
    assert said.endswith("would lose entry.\n")


@pytest.mark.parametrize("flashed_between", [True, False])
def test_a_return_to_earlier_contents_does_not_pass_for_them(owner, door, flashed_between):
    enrol(owner, "Cy", CY)
    second = copy_of(owner)
    if flashed_between:
        owner("flash")
    owner("remove", "Cy")
    owner("flash")
    assert "Cy would get in" in refusal(second) and not door.admits(CY)


def test_a_flash_with_nothing_to_do_writes_nothing(owner, door):
    door.news()
    enrol(owner, "Cy")
    assert "already up to date" in owner("flash").stdout and "roster_changed" not in door.news()


def test_a_copy_that_flashes_first_is_not_overwritten_by_one_under_way(owner, door, wiring):
    second = copy_of(owner)
    owner("remove", "Ada")
    enrol(second, "Cy", CY)
    wiring.once(LIST_SLOTS, lambda: owner("flash"))
    assert "Ada, Cy would get in" in refusal(second) and not door.admits(ADA)


@pytest.mark.parametrize(
    ("at", "after"), [(PUT_TEMPLATE, True), (COMMIT_UPDATE, False), (COMMIT_UPDATE, True)]
)
def test_an_interrupted_flash_in_two_steps_resumes_without_force(owner, door, wiring, at, after):
    capacity = door.client.status().capacity
    crowd(owner, capacity - 2)
    owner("flash")
    for name in owner.names():
        owner("remove", name)
    crowd(owner, capacity - 1, start=200)
    wiring.once(at, unplug, after)
    assert "unplugged" in refusal(owner)
    enrol(owner, "Cy", CY)
    owner("flash")
    assert door.admits(CY) and door.admits(200) and not door.admits(ADA)


@pytest.mark.parametrize("name", ["0", "index"])
def test_a_damaged_door_is_mended_without_force(owner, door, name):
    second = copy_of(owner)
    owner("remove", "Ada")
    owner("flash")
    (door.folder / "roster" / name).write_bytes(b"")
    door.boot()
    if name != "index":
        assert "Ada would get in" in refusal(second)
    owner("flash")
    assert door.admits(BEN)


def as_first_released(owner, rig):
    """Leave the door and the site's file as the first release's `flash` did."""
    with open_site(owner.folder) as site:
        (door,) = site.doors.all()
        roster = replace(Wanted(site).of(door, None), revision=site.settings.revision)
        flash(rig.client, roster)
        with site.record():
            site.doors.seen(door, roster.digest, {each.person for each in roster.fingers}, 100)
    newer = owner.roster.rename(owner.roster.with_name("newer"))
    with closing(sqlite3.connect(owner.roster, isolation_level=None)) as old:
        old.executescript(connection.MIGRATIONS[0] + "; DELETE FROM settings; PRAGMA user_version = 1")
        old.execute(f"PRAGMA application_id = {connection.APPLICATION_ID}")
        old.execute("ATTACH ? AS newer", [str(newer)])
        for table in ("settings", "people", "fingers", "templates", "doors"):
            columns = ", ".join(row[1] for row in old.execute(f"PRAGMA main.table_info({table})"))
            old.execute(f"INSERT INTO main.{table} SELECT {columns} FROM newer.{table}")


def test_an_upgraded_site_goes_on_flashing_and_its_old_copy_does_not(today, owner, wiring):
    door = wiring.install(owner)
    enrol(owner, "Ada", ADA, 11)
    as_first_released(owner, door)
    second = copy_of(owner)
    owner("status", "--offline")
    owner("remove", "Ada", "--finger", "finger 11")
    assert "MAY STILL ADMIT" in owner("status", "--offline", status=2).stdout
    owner("flash")
    second("status")
    assert "another finger of Ada" in refusal(second) and not door.admits(11)


def test_a_restored_site_gives_no_all_clear_for_a_door_it_has_not_asked(owner, door):
    enrol(owner, "Cy", CY)
    second = restored(owner)
    owner("flash")
    second("remove", "Cy")
    assert "MAY STILL ADMIT" in second("status", "--offline", status=2).stdout
    assert "STILL ADMITS Cy" in second("status", status=2).stdout


@pytest.mark.parametrize("wrong", [(2029, 6, 1), (2030, 5, 31, 23), (2030, 6, 1, 1), (2099, 1, 1)])
def test_a_wrong_clock_is_not_passed_on_but_a_removal_is(owner, door, today, wrong):
    owner("access", "Ada", "--expires", "2030-06-02")
    owner("remove", "Ben")
    before = door.client.status().time
    today(*wrong)
    assert "--set-clock" in refusal(owner, "--force")
    assert door.client.status().time == before and not door.admits(BEN) and door.admits(ADA)
    assert "clock was not set" in owner.json("flash", status=2)[0]["problem"]


def test_drift_is_corrected_without_asking(owner, door, today):
    now = today(2030, 6, 1, 0, 10)
    owner("flash")
    assert door.client.status().time == now


@pytest.mark.parametrize("wrong", [(2030, 1, 1), (2099, 1, 1)])
def test_a_door_that_lost_the_time_takes_none_that_the_site_doubts(owner, door, today, wrong):
    door.boot()
    today(*wrong)
    owner("status")
    assert "knows of is 2030-06-01" in refusal(owner) and door.client.status().time is None
    now = today(2030, 9, 1)
    owner("flash")
    assert door.client.status().time == now


def test_a_door_and_a_site_once_in_2099_recover(owner, door, today):
    today(2099, 1, 1)
    enrol(owner, "Cy", CY)
    owner("flash", "--set-clock")
    owner("log")
    now = today(2030, 6, 2)
    assert "the door says 2099" in refusal(owner)
    owner("flash", "--set-clock")
    assert door.client.status().time == now
    door.boot()
    today(2030, 1, 1)
    assert "--set-clock" in refusal(owner)
    now = today(2030, 6, 3)
    owner("flash")
    assert door.client.status().time == now


@pytest.mark.parametrize("year", [1970, 2025, 2107, 3000])
def test_a_year_that_no_door_keeps_is_an_error_even_if_confirmed(owner, door, today, year):
    before = door.client.status().time
    today(year, 6, 1)
    owner("remove", "Ada")
    assert "2026 to 2105" in refusal(owner, "--set-clock")
    assert door.client.status().time == before and not door.admits(ADA)


@pytest.mark.parametrize(("typed", "status"), [("y\n", 0), ("\n", 2)])
def test_a_terminal_is_asked_about_the_clock(owner, door, today, monkeypatch, typed, status):
    monkeypatch.setattr("host.cli.doors.is_interactive", lambda: True)
    owner("remove", "Ada")
    now = today(2031, 1, 1)
    result = owner("flash", input=typed, status=status)
    assert "Is this computer right?" in result.stderr and "1 removed" in result.stdout
    assert (door.client.status().time == now) == (status == 0)


def test_a_slow_door_clock_that_admits_the_expired_is_a_problem(owner, door, today):
    owner("access", "Ada", "--expires", "2030-06-02")
    owner("flash")
    today(2030, 7, 1)
    assert door.admits(ADA) and "STILL ADMITS Ada beyond" in owner("status", status=2).stdout


def remove_now(owner, name):
    """Returns the doors of which `remove` would warn. Two commands cannot share one test's output."""
    with open_site(owner.folder) as site, site.change(erasing=True):
        person = site.people.get(name)
        site.people.remove(person)
        return [door.name for door in site.doors.all() if person.number in door.people]


@pytest.mark.parametrize("at", [LIST_SLOTS, PUT_TEMPLATE, COMMIT_UPDATE])
@pytest.mark.parametrize(("name", "seed"), [("Ada", ADA), ("Cy", CY)])
def test_a_removal_during_a_flash_is_carried_out_by_it(owner, door, wiring, at, name, seed):
    enrol(owner, "Cy", CY)
    warned, ever_admitted = [], []
    wiring.once(COMMIT_UPDATE, lambda: ever_admitted.append(door.admits(seed)), after=True)
    wiring.once(at, lambda: warned.extend(remove_now(owner, name)))
    owner("flash")
    assert not door.admits(seed) and door.admits(BEN)
    assert warned == ["front"] or not any(ever_admitted)
    owner("status")


def test_a_roster_that_never_stops_changing_is_not_called_flashed(owner, door, monkeypatch):
    real, seeds = DoorClient.held, iter(range(100, 200))

    def held(client):
        with open_site(owner.folder) as site, site.change():
            site.configure(site.settings._replace(one_in=1000 * next(seeds)))
        return real(client)

    monkeypatch.setattr(DoorClient, "held", held)
    owner("remove", "Ada")
    assert "flash again" in refusal(owner) and not door.admits(ADA)


@pytest.mark.parametrize("obstacle", ["at most", "damaged"])
def test_what_a_door_cannot_take_blocks_no_removal_limit_or_clock(owner, door, obstacle):
    if obstacle == "damaged":
        owner.populate(1)
    else:
        crowd(owner, door.client.status().capacity)
    owner("remove", "Ada")
    owner("access", "Ben", "--hours", "Mon")
    door.boot()
    said = refusal(owner)
    assert obstacle in said and "does not yet admit p" in said
    assert door.client.status().time == time.time() and door.client.status().fingers == 1
    assert not door.admits(ADA) and not door.admits(BEN)
    assert owner.json("status")[0]["behind"]
    owner("remove", "p0" if obstacle == "damaged" else "p100")
    owner("flash")


@pytest.mark.parametrize("options", [(), ("--offline",), ("--port", "unplugged")])
@pytest.mark.parametrize(
    ("change", "said"),
    [
        ("remove Ada", "Ada\n"),
        ("access Ada --doors none", "Ada\n"),
        ("remove Ada --finger thumb", "a removed finger of Ada"),
        ("access Ada --hours Mon", "Ada beyond"),
        ("access Ada --hours Tue-Wed", "Ada beyond"),
        ("access Ada --expires 2030-12-30", "Ada beyond"),
        ("settings --time-zone Asia/Tokyo", "Ada beyond"),
        ("access Ada --hours Mon-Wed", None),
        ("access Ada --expires never", None),
        ("access Ada --card 7", None),
    ],
)
def test_status_fails_just_while_a_door_allows_more_than_the_roster(owner, door, options, change, said):
    enrol(owner, "Ada", 11)
    with open_site(owner.folder) as site, site.change():
        site.database.execute("UPDATE fingers SET label = 'thumb' WHERE label = 'finger 11'")
    owner("access", "Ada", "--hours", "Mon-Tue", "--expires", "2030-12-31")
    owner("flash")
    owner(*change.split())
    shown = owner("status", *options, status=2 if said else 0).stdout
    assert "BEHIND" in shown and (f"STILL ADMITS {said}" in shown if said else "STILL" not in shown)
    owner("flash")
    owner("status", *options)


class DeadChip:
    def read(self):
        return None

    def write(self, now):
        return False


@pytest.mark.parametrize(
    ("settings", "chip", "remedy"),
    [
        ({"clock_sda_pin": None}, None, "add [clock]"),
        ({"clock_sda_pin": None, "network": {"time_server": ""}}, None, "add [clock]"),
        ({"clock_sda_pin": None, "network": {"time_server": "ntp"}}, None, None),
        ({}, DeadChip(), "wires and battery"),
        ({}, None, None),
    ],
)
def test_those_who_depend_on_a_missing_clock_are_named(owner, wiring, settings, chip, remedy):
    wiring.install(owner, settings=settings, chip=chip)
    for name, seed in (("Ada", ADA), ("Ben", BEN), ("Cy", CY)):
        enrol(owner, name, seed)
    assert "power cut" not in owner("flash", "--port", "front").stdout
    owner("access", "Ada", "--hours", "Mon")
    owner("access", "Cy", "--expires", "2090-01-01")
    for command in ("flash", "status"):
        shown = owner(command, "--port", "front").stdout
        assert ("refuses Ada, Cy" in shown and remedy in shown) if remedy else "power cut" not in shown


def test_concerns_are_typed_and_each_kind_has_words(owner, door):
    owner("access", "Ada", "--hours", "Mon")
    door.boot()
    with open_site(owner.folder) as site:
        (standing,) = doors.status(site)
    assert Trouble.TIME_UNKNOWN in [concern.kind for concern in standing.concerns]
    assert standing.surplus.limits == ["Ada"] and WARNINGS.keys() == set(Trouble)


@pytest.mark.parametrize(("at", "after"), [(COMMIT_UPDATE, False), (COMMIT_UPDATE, True), (RETIRE, False)])
def test_an_interrupted_retirement_is_undone_by_a_plain_flash(owner, door, wiring, at, after):
    second = copy_of(owner)
    wiring.once(at, unplug, after)
    assert "Not retired" in owner("door", "retire", "front", status=2).stderr
    if not door.admits(ADA):
        assert "--force" in refusal(second)
    owner("flash")
    assert door.admits(ADA)


def test_an_interrupted_retirement_does_not_let_an_old_copy_readmit(owner, door, wiring):
    second = copy_of(owner)
    owner("remove", "Ada")
    owner("flash")
    wiring.once(RETIRE, unplug)
    second("door", "retire", "front", status=2)
    assert "--force" in refusal(second) and not door.admits(ADA) and not door.admits(BEN)


@pytest.mark.parametrize("witness", ["in this run", "as last read"])
def test_a_door_that_lost_the_time_takes_none_that_another_door_contradicts(
    owner, door, wiring, today, witness
):
    owner("access", "Ada", "--expires", "2030-06-02")
    gate = wiring.install(owner, "gate")
    door.client.set_clock(today(2030, 6, 5))
    today(2030, 6, 1)
    if witness == "as last read":
        owner("status", status=2)
    said = refusal(owner, *["gate"] * (witness == "as last read"))
    assert "gate's clock was not set" in said and "door front says 2030-06-05" in said
    assert not gate.admits(ADA) and gate.admits(BEN)
    now = today(2030, 6, 5)
    owner("flash")
    assert gate.client.status().time == now


def test_a_door_that_lost_the_time_takes_none_from_before_its_own_log(owner, door, today):
    owner("access", "Ada", "--expires", "2030-06-02")
    owner("flash")
    door.client.set_clock(today(2030, 6, 5))
    door.news()
    door.boot()
    today(2030, 6, 1)
    assert "knows of is 2030-06-05" in refusal(owner) and not door.admits(ADA)
    owner("flash", "--set-clock")


def test_a_door_called_lost_is_erased_if_it_answers(owner, door, wiring):
    wiring.once(RETIRE, door.settle, after=True)
    assert "admits nobody" in owner("door", "retire", "front", "--lost").stdout and not door.admits(ADA)


def test_a_lost_door_names_those_whom_it_still_admits(owner, door, wiring):
    owner("remove", "Ada")
    del wiring.rigs["front"]
    said = owner("door", "retire", "front", "--lost").stdout
    assert "STILL ADMITS Ada, Ben" in said and "cut its power" in said and "admits nobody" not in said


def test_retiring_tells_of_alarms_and_of_people_left_without_a_door(owner, door, wiring):
    wiring.once(RETIRE, door.settle, after=True)
    owner("access", "Ada", "--doors", "front")
    with open_site(owner.folder) as site, site.change():
        site.database.execute("UPDATE fingers SET duress = 1")
    owner("flash")
    assert door.admits(BEN)
    said = owner("door", "retire", "front").stdout
    assert "1 new alarm" in said and "No door is left for Ada:" in said and "STILL" not in said
    assert "duress" in owner("log").stdout


def test_a_chip_that_was_never_set_is_no_fault(owner, wiring):
    wiring.install(owner, chip=DeadChip())
    enrol(owner, "Ada", ADA)
    owner("access", "Ada", "--hours", "Mon")
    assert "wires and battery" not in owner("status").stdout
    assert "wires and battery" in owner("flash").stdout


def test_another_copy_s_change_of_card_is_not_called_wider_and_narrower(owner, door):
    owner("access", "Ada", "--hours", "Mon")
    owner("flash")
    second = copy_of(owner)
    owner("access", "Ada", "--card", 7)
    owner("flash")
    assert refusal(second).endswith("after which the card, name, hours or last day of Ada would change.\n")


def test_an_unchanged_door_erases_nothing_for_changes_that_pass_it_by(owner, door):
    door.settle()
    before = door.client.status()
    for name in ("Cy", "Di"):
        enrol(owner, name)
    assert "already up to date" in owner("flash").stdout
    after = door.client.status()
    assert after.revision > before.revision and not after.erasing


def test_another_door_s_port_is_named_and_no_install_is_advised(owner, door, wiring):
    wiring.install(owner, "shed")
    said = refusal(owner, "shed", "--port", "front")
    assert "the board on front is door front, not shed" in said and "install" not in said
    enrolling = owner.refused("enroll", "Zed", "--door", "shed", "--port", "front", "--consent", "a test")
    assert "the board on front is door front, not shed" in enrolling
