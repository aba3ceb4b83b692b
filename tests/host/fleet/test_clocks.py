"""A wrong clock is not passed on to a door, and a missing one is named."""

import pytest

from tests.support.flashing import refusal
from tests.support.wired import ADA, BEN, CY, enrol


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


@pytest.mark.parametrize("has_time_server", [False, True])
def test_a_chip_that_was_never_set_is_no_fault(owner, wiring, today, has_time_server):
    rig = wiring.install(owner, chip=DeadChip())
    if has_time_server:
        rig.door.clock.set(today(2030, 6, 1), is_hearsay=True)
    enrol(owner, "Ada", ADA)
    owner("access", "Ada", "--hours", "Mon")
    assert "wires and battery" not in owner("status").stdout
    assert "wires and battery" in owner("flash").stdout
