"""The messages from which Home Assistant builds a door's entities."""

import json
from collections.abc import Iterator
from typing import Any

from device.formats.events import NAMES
from device.network.topics import AVAILABILITY, COMMAND, EVENT, HOME_ASSISTANT, STATE


def announcements(settings: dict[str, Any]) -> Iterator[tuple[str, bytes]]:
    """Topics and payloads, one at a time. An empty payload removes an entity that this door lacks."""
    remote = settings["network"]["remote_unlock"]
    contact = settings["contact_pin"] is not None
    lock = {
        "name": None,
        "command_topic": "~" + COMMAND,
        "value_template": "{{ 'UNLOCKED' if value_json.unlocked else 'LOCKED' }}",
    }
    yield _entity(settings, "lock", "lock", remote, lock)
    events = {"name": "Event", "state_topic": "~" + EVENT, "event_types": NAMES}
    yield _entity(settings, "event", "event", True, events)
    for key, name, device_class, present in (
        ("unlocked", "Lock", "lock", not remote),  # a lock entity would show buttons that do nothing
        ("open", "Door", "door", contact),
        ("held_open", "Held open", "problem", contact),
        ("forced_open", "Forced open", "problem", contact),
        ("tampered", "Tamper", "tamper", settings["tamper_pin"] is not None),
        ("locked_out", "Lockout", "problem", True),
        ("sensor_fault", "Fingerprint sensor", "problem", True),
        ("time_unknown", "Clock", "problem", True),
    ):
        template = "{{ 'ON' if value_json." + key + " else 'OFF' }}"
        sensor = {"name": name, "device_class": device_class, "value_template": template}
        yield _entity(settings, "binary_sensor", key, present, sensor)


def _entity(settings: dict[str, Any], platform: str, key: str, present: bool, own: Any) -> tuple[str, bytes]:
    network = settings["network"]
    config = {
        "~": network["topic"],
        "unique_id": network["id"] + "_" + key,
        "state_topic": "~" + STATE,
        "availability_topic": "~" + AVAILABILITY,
        "device": {"identifiers": [network["id"]], "name": settings["name"], "model": "Ridgelatch"},
        "origin": {"name": "Ridgelatch"},
    }
    config.update(own)
    topic = "/".join((HOME_ASSISTANT, platform, network["id"], key, "config"))
    return topic, json.dumps(config).encode() if present else b""
