"""What a door tells the broker, and what it lets the broker tell it."""

import pytest

from tests.support.network.doors import heard, member, wait_for_event
from tests.support.network.relay import Relay, serving
from tests.support.waiting import wait_until
from tests.support.whole_door import CONTACT, TAMPER

NAMES = ['Zoë "Z" O\'Neil', "a/b\\c #1 + $SYS", "{{ 7 * 7 }}\t%s", "李明 مريم 🔑"]


def wait_for_state(listener, door, **wanted):
    def reached():
        return any(state | wanted == state for state in listener.objects(door.topic + "/state")[-1:])

    wait_until(reached, wanted)


def test_names_arrive_as_they_were_written(online_door, listener):
    door = online_door(name='Tür/門 #1 "+" 🚪')
    door.hold(*(member(person, name=name) for person, name in enumerate(NAMES, 1)))
    assert [door.rule_on(finger) for finger in (1, 2, 3, 4, 5)] == 4 * ["granted"] + ["no_match"]
    assert [event["person"] for event in wait_for_event(listener, door, "granted", 4)] == NAMES
    assert wait_for_event(listener, door, "no_match")[0]["person"] is None
    (config,) = listener.objects(f"homeassistant/event/{door.network['id']}/event/config")
    assert config["device"]["name"] == door.board.settings["name"]


def test_state_follows_the_door(online_door, listener):
    door = online_door()
    wait_for_state(listener, door, unlocked=False, open=False, tampered=False, time_unknown=False)
    door.board.drive(CONTACT, 1)
    door.board.drive(TAMPER, 1)
    wait_for_state(listener, door, open=True, forced_open=True, tampered=True, sensor_fault=False)
    door.board.power_cycle()
    wait_for_state(listener, door, time_unknown=True)
    door.sensor.power(False)
    wait_for_state(listener, door, sensor_fault=True)
    door.board.__exit__()
    listener.wait_for(door.topic + "/availability", b"offline")


def test_events_queued_through_an_outage_and_a_power_cut_arrive_in_order(broker, listen, start_door):
    door = start_door(broker.table())
    door.hold(member(1, name="Ada"), member(2, name="Ben", duress=True))
    before = listen(broker)
    door.rule_on(1)
    last = wait_for_event(before, door, "granted")[0]["sequence"]
    broker.kill()
    for finger in (3, 2, 1):
        door.rule_on(finger)
    door.board.power_cycle()
    door.wait_for_trouble("cannot reach")
    after = listen(broker.start())
    after.wait_for(door.topic + "/availability", b"online")
    after.publish("homeassistant/status", "online")
    wait_for_event(after, door, "granted", 2)
    wait_for_event(after, door, "boot")
    events = heard(after, door)
    ahead = [event for event in events if event["event_type"] == "duress"]
    assert events[0] == ahead[0] and ahead[0]["person"] == "Ben"
    events = [event for event in events if event not in ahead]
    first, logged = events[0]["sequence"], list(enumerate(door.logged()))
    assert first >= last
    in_order = [(number, kind) for number, kind in logged[first:] if kind != "duress"]
    assert [(event["sequence"], event["event_type"]) for event in events] == in_order[: len(events)]
    touches = [(event["event_type"], event["person"]) for event in events if event["sequence"] > last]
    assert [touch for touch in touches if touch[0] in ("no_match", "granted")] == [
        ("no_match", None),
        ("granted", "Ben"),
        ("granted", "Ada"),
    ]
    assert after.payloads(f"homeassistant/event/{door.network['id']}/event/config")


def kinds_heard(listener, door):
    """Once the door has had the turns in which it would have published more."""
    with door.through_broker() as client:
        for _ in range(5):
            client.status()
    return [event["event_type"] for event in heard(listener, door)]


@pytest.mark.parametrize("retain", [False, True])
def test_events_wait_while_home_assistant_restarts_but_alarms_do_not(online_door, listener, retain):
    door = online_door()
    wait_for_event(listener, door, "roster_changed")
    listener.publish("homeassistant/status", "offline", retain)
    kinds_heard(listener, door)
    door.rule_on(1)
    door.board.drive(TAMPER, 1)
    wait_for_event(listener, door, "tamper")
    assert "granted" not in kinds_heard(listener, door)
    listener.publish("homeassistant/status", "online", retain)
    wait_for_event(listener, door, "granted")
    kinds = [kind for kind in kinds_heard(listener, door) if kind in ("tamper", "granted")]
    assert kinds == ["tamper", "tamper", "granted"]  # Home Assistant missed the first
    assert len(listener.payloads(f"homeassistant/event/{door.network['id']}/event/config")) == 2


def test_a_door_that_connects_while_home_assistant_is_away_holds_its_events(online_door, listener):
    listener.publish("homeassistant/status", "offline", retain=True)
    door = online_door()
    door.rule_on(1)
    wait_for_state(listener, door, unlocked=True)
    assert kinds_heard(listener, door) == []
    listener.publish("homeassistant/status", "online", retain=True)
    wait_for_event(listener, door, "granted")


def test_an_alarm_goes_ahead_of_a_backlog_and_only_once(broker, listen, start_door, cleanup):
    relay, listener = Relay(broker), listen(broker)
    relay.allowance = 0
    door = start_door(broker.table(home_assistant=False, port=cleanup.enter_context(serving(relay.converse))))
    door.hold(member(1, duress=True))
    for _ in range(40):
        door.client.set_clock(door.client.status().time + 1)
    door.rule_on(1)
    logged = door.logged()
    door.board.power_cycle()
    relay.allowance = 10**9
    wait_for_event(listener, door, "boot", 2)
    kinds = [event["event_type"] for event in heard(listener, door)]
    assert len(logged) > 40
    assert kinds[: len(logged)] == ["duress", *(kind for kind in logged if kind != "duress")]


def test_remote_unlock_is_off_unless_asked_for(online_door, listener):
    door = online_door()
    listener.publish(door.topic + "/command", "UNLOCK")
    with door.through_broker() as client:
        assert not client.status().unlocked
    assert door.openings() == 0


def test_only_a_live_exact_command_unlocks(online_door, listener):
    listener.publish("ridgelatch/front/command", "UNLOCK", retain=True)
    door = online_door(remote_unlock=True)
    listener.publish(door.topic + "/command", "UNLOCK", retain=True)
    for other in ("unlock", "UNLOCK\n", "UNLOC", "", b"\xff\xfe", "UNLOCK" * 2000):
        listener.publish(door.topic + "/command", other)
    with door.through_broker() as client:
        assert not client.status().unlocked
    assert door.openings() == 0

    listener.publish(door.topic + "/command", "UNLOCK")
    wait_for_event(listener, door, "remote_unlock")
    listener.publish(door.topic + "/command", "LOCK")
    with door.through_broker() as client:
        assert not client.status().unlocked
    wait_for_state(listener, door, unlocked=False)
    assert door.openings() == 1
    assert any(state["unlocked"] for state in listener.objects(door.topic + "/state"))
