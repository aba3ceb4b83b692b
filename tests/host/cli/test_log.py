"""What `log` shows of what doors report."""

import time
from datetime import datetime, timedelta
from pathlib import Path

import pytest

from device.formats.events import DURESS, EXIT, GRANTED
from host.config.door_file import example, parse_config
from host.database.site import open_site
from host.model.zones import today
from tests.support.rig import Rig
from tests.support.stand_ins import Ticks


@pytest.fixture
def rig(owner, tmp_path, monkeypatch):
    monkeypatch.setattr("device.door.ticks_ms", Ticks.read)
    rig = Rig(tmp_path / "door")

    def live(*kinds):
        for kind in kinds:
            rig.door.log.note(kind)
            rig.wait(1000)

    def collect():
        batch = rig.client.events(*rig.cursor)
        rig.cursor = batch.log_id, batch.next
        with open_site(owner.folder) as site, site.record():
            site.events.add("front", batch)

    rig.live, rig.collect = live, collect
    return rig


def test_an_alarm_or_a_gap_is_shown_once_however_much_follows(owner, rig):
    rig.collect()
    rig.live(*[EXIT] * 2500, DURESS, *[GRANTED] * 60)
    rig.collect()
    first, second = (owner("log").stdout for _ in range(2))
    assert "duress" in first and "events overwritten" in first and first.count("granted") == 50
    assert "duress" not in second and "overwritten" not in second


@pytest.mark.parametrize("options", [("--last", 1), ("--last", 1, "--json"), ("--since", "2099-01-01")])
def test_a_filter_says_that_it_hides_an_alarm(owner, rig, options):
    rig.live(DURESS, GRANTED)
    rig.collect()
    assert "1 new alarm" in owner("log", *options).stderr
    assert "duress" in owner("log").stdout
    assert not owner("log", *options).stderr


def test_setting_the_clock_dates_the_events_of_that_boot_alone(owner, rig):
    rig.live(EXIT)
    rig.boot()
    rig.live(GRANTED)
    rig.collect()
    rig.live(*[EXIT] * 3)
    rig.client.set_clock(now := int(time.time()))
    rig.collect()
    times = [
        row["time"] and datetime.fromisoformat(row["time"]).timestamp() - now for row in owner.json("log")
    ]
    assert times == [None, None, -4, -4, -3, -2, -1, 0]


def test_events_dated_2099_do_not_stay_the_latest(owner, rig):
    rig.client.set_clock(4_070_908_800)
    rig.live(*[EXIT] * 60)
    rig.client.set_clock(int(time.time()))
    rig.live(GRANTED)
    rig.collect()
    assert owner.json("log", "--last", 1)[0]["event"] == "granted"


def test_events_dated_2099_sort_before_the_next_even_if_collected_much_later(owner, rig):
    rig.client.set_clock(4_070_908_800)
    rig.live(EXIT, EXIT)
    rig.collect()
    rig.boot()
    rig.live(EXIT)
    rig.client.set_clock(int(time.time()) - 3600)
    rig.live(GRANTED)
    rig.collect()
    assert [row["event"] for row in owner.json("log", "--last", 2)] == ["clock_set", "granted"]
    sequences = [row["sequence"] for row in owner.json("log")]
    assert sequences == sorted(sequences)


def test_erasing_keeps_an_alarm_until_it_is_shown_and_takes_no_future_date(owner, rig):
    rig.live(DURESS, GRANTED)
    rig.collect()
    tomorrow = today("Europe/Berlin") + timedelta(days=1)
    assert "future" in owner.refused("log", "--erase-before", tomorrow + timedelta(days=2))
    assert "Kept 1 new alarm" in owner("log", "--erase-before", tomorrow).stderr
    assert [row["event"] for row in owner.json("log")] == ["duress"]
    owner("log")
    assert not owner("log", "--erase-before", tomorrow).stderr and not owner.json("log")


def test_a_door_that_is_gone_still_has_its_log(owner, rig):
    rig.live(GRANTED)
    rig.collect()
    with open_site(owner.folder) as site, site.change():
        site.doors.register(parse_config(example("side"), Path()).settings, "no-such-port")
    assert "granted" in owner("log", "Front").stdout
    assert "no door" in owner.refused("log", "back")
