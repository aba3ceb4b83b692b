import time

import pytest

from tests.support.network.broker import LOOPBACK
from tests.support.network.doors import member
from tests.support.network.udp import answering, time_answer
from tests.support.waiting import wait_until

HOUR_S = 3600


class TimeServer:
    def __init__(self):
        self.time = int(time.time())
        self.answers = 0

    def answer(self, question):
        self.answers += 1
        return time_answer(question, self.time)

    def wait_for_questions(self, door, skip_s):
        """Two, so that the door has dealt with the answer to the first."""
        for _ in range(2):
            before = self.answers
            door.board.skip(1000 * skip_s)
            wait_until(lambda n=before: self.answers > n or door.board.skip(1000 * skip_s), "a question")
            door.board.sync()


@pytest.fixture
def server():
    return TimeServer()


@pytest.fixture
def door(server, online_door, cleanup):
    door = online_door(time_server=LOOPBACK, time_port=cleanup.enter_context(answering(server.answer)))
    door.board.power_cycle()
    server.time = int(time.time()) + 60
    assert wait_until(
        lambda: door.board.skip(1000) or door.client.status().time, "the time"
    ) == pytest.approx(server.time, abs=60)
    return door


def test_forged_time_does_not_revive_expired_access(server, door):
    door.hold(member(1, name="Guest", expires=server.time + HOUR_S))
    assert door.rule_on(1) == "granted"
    server.wait_for_questions(door, HOUR_S)  # the server's clock stands still, and nothing is logged
    door.board.skip(600_000)
    later = door.client.status().time
    assert later > server.time + 2 * HOUR_S

    server.time += HOUR_S // 2
    door.board.power_cycle()
    server.wait_for_questions(door, 30)
    assert door.rule_on(1) == "time_unknown"

    server.time = later + 60
    wait_until(lambda: door.board.skip(1000) or door.client.status().time, "the time")
    assert door.rule_on(1) == "expired"


def test_a_clock_set_back_from_2099_takes_network_time_after_a_power_cut(server, door):
    door.client.set_clock(4_070_908_800)
    door.board.skip(600_000)  # it notes the time
    door.client.status()
    door.client.set_clock(server.time)
    door.logged()
    door.board.power_cycle()
    server.time += 60
    server.wait_for_questions(door, HOUR_S)
    assert door.client.status().time
