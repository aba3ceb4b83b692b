"""What a door tells the broker, and what it lets the broker tell it."""

from tests.hil.bench import CONTACT, TAMPER
from tests.network.broker import wait_until
from tests.network.doors import member

NAMES = ['Zoë "Z" O\'Neil', "a/b\\c #1 + $SYS", "{{ 7 * 7 }}\t%s", "李明 مريم 🔑"]


def heard(listener, door):
    return listener.objects(door.topic + "/event")


def wait_for_event(listener, door, kind, count=1):
    def found():
        events = [event for event in heard(listener, door) if event["event_type"] == kind]
        return len(events) >= count and events

    return wait_until(found, f"{count} of {kind}")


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
    wait_for_event(after, door, "boot")
    events = heard(after, door)
    first = events[0]["sequence"]
    assert first >= last
    assert [event["sequence"] for event in events] == list(range(first, first + len(events)))
    assert [event["event_type"] for event in events] == door.logged()[first : first + len(events)]
    touches = [(event["event_type"], event["person"]) for event in events if event["sequence"] > last]
    assert [touch for touch in touches if touch[0] in ("no_match", "granted", "duress")] == [
        ("no_match", None),
        ("granted", "Ben"),
        ("duress", "Ben"),
        ("granted", "Ada"),
    ]
    assert after.payloads(f"homeassistant/event/{door.network['id']}/event/config")


def test_events_wait_while_home_assistant_restarts(online_door, listener):
    door = online_door()
    wait_for_event(listener, door, "boot")
    listener.publish("homeassistant/status", "offline")
    with door.through_broker() as client:
        client.status()  # the door has now heard the message before this one
        door.board.drive(TAMPER, 1)
        wait_until(lambda: "tamper" in door.logged(), "the alarm")
        client.status()
    assert "tamper" not in [event["event_type"] for event in heard(listener, door)]
    listener.publish("homeassistant/status", "online")
    wait_for_event(listener, door, "tamper")
    assert len(listener.payloads(f"homeassistant/event/{door.network['id']}/event/config")) == 2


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
