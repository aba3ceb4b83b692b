"""No race or full door undoes a removal, or hides that it is due."""

import time

import pytest

from device.formats.messages import COMMIT_UPDATE, LIST_SLOTS, PUT_TEMPLATE
from host.api import doors
from host.api.doors import Trouble
from host.cli.doors import WARNINGS
from host.database.site import open_site
from host.link.client import DoorClient
from tests.support.flashing import crowd, refusal
from tests.support.wired import ADA, BEN, CY, enrol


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


def test_concerns_are_typed_and_each_kind_has_words(owner, door):
    owner("access", "Ada", "--hours", "Mon")
    door.boot()
    with open_site(owner.folder) as site:
        (standing,) = doors.status(site)
    assert Trouble.TIME_UNKNOWN in [concern.kind for concern in standing.concerns]
    assert standing.surplus.limits == ["Ada"] and WARNINGS.keys() == set(Trouble)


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
