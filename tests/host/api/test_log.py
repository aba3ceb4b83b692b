"""A long log is read a page at a time."""

import csv
import io
import json
import tracemalloc

import pytest

from host.api import log, people
from host.api.site import open_site
from host.database import connection
from host.database.events import PAGE


def fill(owner, count, name="Ada"):
    """The last event is `name`'s. Times run backwards from the order of collection."""
    with open_site(owner.folder) as site, site.change():
        number = site.people.add(name).number
        site.database.executemany(
            "INSERT INTO events (door, log_id, sequence, kind, person, time, latest_time, sort_time)"
            " VALUES ('front', 'a', :n, 'granted', :person, :time, :time, :time)",
            ({"n": n, "person": None if n else number, "time": 1_700_000_000 - n} for n in range(count)),
        )


def test_a_slow_reader_holds_up_no_removal_and_misses_nothing(owner, monkeypatch):
    monkeypatch.setattr(connection, "WAIT_FOR_OTHER_COMMAND_S", 0)
    fill(owner, 2 * PAGE + 1)
    with open_site(owner.folder) as site:
        events = log.events(site).events
        first = next(events)
        owner("remove", "Ada")
        assert not people.everyone(site)
        assert [event.sequence for event in (first, *events)] == list(range(2 * PAGE, -1, -1))


def test_reading_keeps_little_of_each_event(owner):
    fill(owner, 30_000)
    with open_site(owner.folder) as site:
        tracemalloc.start()
        count = sum(1 for _ in log.events(site).events)
        _, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
    assert count == 30_000 and peak < 50 * count


@pytest.mark.parametrize("count", [0, 1, PAGE + 1])
def test_streamed_json_is_what_json_would_write(owner, count):
    fill(owner, count, 'Zoë "}, {')
    text = owner("log", "--json").stdout
    assert text == json.dumps(rows := json.loads(text), indent=2) + "\n" and len(rows) == count


@pytest.mark.parametrize(("name", "marks"), [("=Zoë", 1), ("=Zoe", 0)])
def test_streamed_csv_is_marked_if_even_its_last_row_needs_it(owner, name, marks):
    fill(owner, PAGE + 1, name)
    text = owner("log", "--csv").stdout_bytes.decode()
    assert text.count("\ufeff") == text.startswith("\ufeff") == marks
    assert list(csv.reader(io.StringIO(text)))[-1][4] == f"'{name}"
