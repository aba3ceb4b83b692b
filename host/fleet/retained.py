"""What a door leaves on its broker: its claim to a topic, its state, and its entities in Home Assistant."""

from device.formats.settings import DEFAULTS, NetworkSettings
from device.network.announcements import announcements
from device.network.claim import LOST, mark_of
from device.network.topics import AVAILABILITY, CLAIM, ONLINE, STATE
from host.database.doors import DoorRecord
from host.errors import BadInput, Conflict, RidgelatchError
from host.link.broker import Broker, Refusal, TopicTaken


def claim(door: DoorRecord) -> str:
    """Gives the door its topic, unless another door is online there. Returns the topic."""
    if not (network := door.settings["network"]):
        raise BadInput(f"Door {door.name} has no [network] table, and so no topic.")
    topic = network["topic"]
    with Broker(network) as broker:
        if broker.is_anothers(door.key) and broker.heard.get(AVAILABILITY) == ONLINE:
            raise Conflict(
                f"Another door is online on {topic}. If it is another site's, set topic_prefix in this door's"
                " file and install it again. If it is this door's old board, unplug it and wait 2 minutes."
            )
        broker.retain(topic + CLAIM, mark_of(door.key.hex()))
    return topic


def clear(door: DoorRecord, may_return: bool = False) -> list[str]:
    """Removes the door from its broker. Returns what was left undone.

    A board that `may_return` finds a mark there which keeps it away.
    """
    if not (network := door.settings.get("network")):
        return []
    topic = network["topic"]
    # The claim goes first: the door then leaves without a last will, and publishes no more.
    mark = LOST + mark_of(door.key.hex()) if may_return else b""
    changes = {topic + CLAIM: mark, topic + STATE: b"", topic + AVAILABILITY: b""}
    if network["home_assistant"]:
        changes |= {name: b"" for name, _ in announcements(dict(DEFAULTS | door.settings))}
    problems: list[RidgelatchError] = []
    try:
        with Broker(network) as broker:
            if broker.is_anothers(door.key):
                return [f"Another door has claimed {topic}, so its topics and entities were left alone."]
            for name, payload in changes.items():
                try:
                    broker.retain(name, payload)
                except Refusal as error:
                    problems.append(error)
    except RidgelatchError as error:
        problems.append(error)
    if not problems:
        return []
    return [
        f"Not everything was cleared from the broker: {problems[0]}. Delete door {door.name} in Home"
        f" Assistant, and the retained messages under {topic}."
    ]


def follow_install(before: DoorRecord, after: DoorRecord) -> list[str]:
    """Clears a topic that the door has left, or hands it to a new board. Returns what was left undone."""
    old, new = before.settings.get("network"), after.settings["network"]
    is_new_board, left_undone = before.key != after.key, []
    if not old:
        return []
    try:
        if not new or old["topic"] != new["topic"] or not _is_one_broker(old, new):
            return clear(before, may_return=is_new_board)
    except RidgelatchError as error:
        left_undone.append(
            f"Nothing was cleared from the broker at {old['broker']}:{old['port']}: {error}. If door"
            f" {after.name} has left that broker, delete the retained messages under {old['topic']} there,"
            " and the door in its Home Assistant."
        )
    if new and is_new_board:
        try:
            with Broker(new) as broker:
                if broker.heard.get(CLAIM) == mark_of(before.key.hex()):
                    broker.retain(broker.topic + CLAIM, mark_of(after.key.hex()))
                elif broker.is_anothers(after.key):
                    left_undone.append(f"Note that {TopicTaken(after.name, broker.topic)}.")
        except RidgelatchError as error:
            left_undone.append(
                f'The new board may lack its topic: {error}. Then run `ridgelatch door claim "{after.name}"`.'
            )
    return left_undone


def _is_one_broker(old: NetworkSettings, new: NetworkSettings) -> bool:
    """Another name or port may lead to the same broker, where clearing would drive the door off."""
    if (old["broker"], old["port"]) == (new["broker"], new["port"]):
        return True
    with Broker(old) as speaker, Broker(new) as listener:
        return speaker.is_heard_by(listener)
