"""A simulated door, on MicroPython, that talks to a broker."""

from contextlib import contextmanager

from host.link.broker import MqttTransport
from host.link.client import DoorClient
from host.link.roster import Roster
from tests.support.door_tables import check_network
from tests.support.rig import flash, holder
from tests.support.waiting import wait_until
from tests.support.whole_door import KEY, WholeDoor, enrolled, whole_door


def member(seed, person=None, name=None, **details):
    return holder(person or seed, enrolled(seed).fingers[0].template, name or f"person {seed}", **details)


class NetworkedDoor(WholeDoor):
    """`client` reaches it by USB."""

    @property
    def network(self):
        return self.board.settings["network"]

    @property
    def topic(self):
        return self.network["topic"]

    @contextmanager
    def through_broker(self, patience_s=60, **changes):
        with MqttTransport(self.network | changes, "front") as transport:
            yield DoorClient(transport, KEY, "front", patience_s)

    def hold(self, *fingers):
        flash(self.client, Roster(fingers, revision=1))

    def logged(self):
        return [event.kind for event in self.client.events(None, 0).events]

    def rule_on(self, seed):
        return self.touch(self.scan(seed))

    def wait_for_trouble(self, words):
        wait_until(lambda: words in self.client.status().network_trouble, f"the door to report {words!r}")


@contextmanager
def networked_door(folder, table, name="front", **settings):
    """It starts out admitting finger 1."""
    network = check_network(table, folder, name)
    with whole_door(folder / "board", model="module-f", name=name, network=network, **settings) as door:
        yield NetworkedDoor(door.board, door.sensor, door.client)


def heard(listener, door):
    return listener.objects(door.topic + "/event")


def wait_for_event(listener, door, kind, count=1):
    def found():
        events = [event for event in heard(listener, door) if event["event_type"] == kind]
        return len(events) >= count and events

    return wait_until(found, f"{count} of {kind}")
