"""`door test` at a door on a broker, with its firmware on MicroPython."""

import json

import pytest

from device.formats import messages, readings
from host.api.self_test import check_door
from host.fleet.reach import reach
from host.link.channel import Refused
from host.selftest.unattended import _without_names
from tests.support.network.sites import new_site, powered_board, register, running_door


def test_it_passes_by_cable_and_the_broker_leads_to_no_release(broker, tmp_path):
    with new_site(tmp_path) as site, running_door(site, broker, "front", remote_unlock=True) as board:
        report = check_door(site, "front", board.port, only=["kernels", "module", "network"])
        assert report.passed and report.checks["kernels"].figures["board"]["free_heap_bytes"], report
        with reach(site, site.doors.get("front")) as client, pytest.raises(Refused) as refusal:
            client.link.request(messages.EXAMINE, readings.pack_step(readings.RELEASE_STRIKE))
        assert refusal.value.result == messages.INVALID and (15, 1) not in board.history


def test_a_refused_login_is_reported_without_any_name_or_password(broker, tmp_path):
    with new_site(tmp_path) as site:
        door = register(site, broker, "zebra", password="not the right one", wifi_name="Our attic")
        with powered_board(door, tmp_path / "zebra") as board:
            report = check_door(site, "zebra", board.port, only=["network"])
    assert not report.passed and "refused the login" in report.checks["network"].text
    for secret in ("zebra", "not the right one", "Our attic", "127.0.0.1", door.key.hex()):
        assert secret not in json.dumps(report)


@pytest.mark.parametrize(
    "trouble, shown",
    [
        ("found no address for hub.home.exa", "found no address for the name in its file"),
        ("TLS failed: hub.home.example is not on it", "TLS failed: <broker> is not on it"),
        ("the broker refused doors/front/state", "the broker refused <topic>"),
        ("the broker refused homeassistant/lock/ridgelatch_front/c", "the broker refused <topic>"),
    ],
)
def test_a_doors_own_words_lose_their_names(trouble, shown):
    table = dict.fromkeys(("wifi_name", "wifi_password", "password", "time_server"), "")
    assert (
        _without_names(
            trouble, table | {"broker": "hub.home.example", "username": "doors", "topic": "doors/front"}
        )
        == shown
    )
