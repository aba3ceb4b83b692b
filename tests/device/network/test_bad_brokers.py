"""Whatever the broker does, the door goes on working, and stays locked to everyone else."""

import random
import threading

import pytest

from device.network import packets
from device.network.claim import mark_of
from tests.support.network.broker import LOOPBACK
from tests.support.network.certificates import issue
from tests.support.network.relay import serving
from tests.support.rig import people_on
from tests.support.waiting import wait_until
from tests.support.whole_door import EXIT, KEY

ACCEPTED = b"\x20\x03\x00\x00\x00"
SUBSCRIBED = b"\x90\x04\x00\x01\x00\x00"
UNLOCK = packets.publish("ridgelatch/front/command", b"UNLOCK", 0)


def assert_it_serves(door):
    """A finger opens it, the strike's timer locks it, and the exit button opens it."""
    assert door.rule_on(1) == "granted"
    door.board.skip(30_000)
    wait_until(lambda: not door.board.unlocked, "the strike's timer")
    door.board.drive(EXIT, 0)
    wait_until(lambda: door.openings() == 2, "the exit button")
    assert door.board.boots == 1


def table(port, **changes):
    login = {"username": "door", "password": "secret"}
    return {"wifi_name": "workshop", "broker": LOOPBACK, "port": port, **login, **changes}


def test_a_flood_of_malformed_and_oversized_messages(broker, listener, start_door):
    door = start_door(broker.table(remote_unlock=True))
    listener.wait_for(door.topic + "/availability", b"online")
    done, noise = threading.Event(), random.Random(1)

    def flood():
        while not done.is_set():
            topic = noise.choice(
                [door.topic + "/link/request", door.topic + "/command", "homeassistant/status"]
            )
            size = noise.choice([0, 1, 34, 50, 2034, 2100, 2300, 30_000])
            listener.publish(topic, noise.randbytes(size), times=20)

    flooding = threading.Thread(target=flood)
    flooding.start()
    try:
        wait_until(lambda: len(listener.payloads(door.topic + "/link/reply")) > 50, "the flood")
        assert_it_serves(door)
    finally:
        done.set()
        flooding.join()
    listener.publish(door.topic + "/link/request", bytes(10_000_000))
    with door.through_broker() as client:
        assert people_on(client) == {1}
    assert door.openings() == 2
    assert listener.payloads(door.topic + "/availability") == [b"online"]


@pytest.mark.parametrize("uses_tls", [False, True])
def test_a_broker_that_never_answers(tmp_path, start_door, cleanup, uses_tls):
    port = cleanup.enter_context(serving(lambda connection, done: done.wait()))
    authority = {"ca_file": str(issue(tmp_path)[0])} if uses_tls else {}
    door = start_door(table(port, **authority))
    assert_it_serves(door)
    door.wait_for_trouble("timed out" if uses_tls else "stopped answering")


def test_a_broker_that_floods_and_does_not_read(start_door, cleanup):
    def flood(connection, done):
        connection.settimeout(2)
        connection.sendall(ACCEPTED + 4 * SUBSCRIBED)
        while not done.is_set():
            connection.sendall(100 * packets.publish("ridgelatch/front/link/request", b"?", 0) + UNLOCK)

    door = start_door(table(cleanup.enter_context(serving(flood))))
    assert_it_serves(door)


def test_malformed_packets_end_the_connection_and_open_nothing(start_door, cleanup):
    claimed = packets.publish("ridgelatch/front/link/claim", mark_of(KEY.hex()), 0)
    logged_in = ACCEPTED + claimed + 5 * SUBSCRIBED
    streams = [
        UNLOCK,  # before the login is accepted
        b"HTTP/1.1 400 Bad Request\r\n\r\n" * 9,
        b"\x20\x00",
        logged_in + b"\x30\xff\xff\xff\xff\xff" + UNLOCK,
        logged_in + b"\x30\x02\xff\xff" + UNLOCK,
        logged_in + b"\x00\x00" + UNLOCK,
        logged_in + b"\x31" + UNLOCK[1:] + b"\xe0\x00",  # retained
        logged_in + b"\x32" + UNLOCK[1:],  # a quality of service that was not asked for
        logged_in + packets.publish("x", UNLOCK * 1000, 0) + b"\xe0\x00",  # inside an oversized message
    ]
    hung_up_on = []

    def converse(connection, done):
        if len(hung_up_on) < len(streams):
            connection.sendall(streams[len(hung_up_on)])
            try:
                while connection.recv(4096):
                    pass
            finally:
                hung_up_on.append(True)

    door = start_door(table(cleanup.enter_context(serving(converse)), remote_unlock=True))
    wait_until(lambda: door.board.skip(2000) or len(hung_up_on) == len(streams), "the door to hang up")
    assert (door.openings(), door.board.boots) == (0, 1)
