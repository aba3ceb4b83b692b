"""The messages from which Home Assistant builds a door's entities."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from device.formats.events import NAMES
from device.formats.status import (
    HAS_SENSOR_FAULT,
    IS_FORCED_OPEN,
    IS_HELD_OPEN,
    IS_LOCKED_OUT,
    IS_OPEN,
    IS_TAMPERED,
    IS_UNLOCKED,
    LACKS_TIME,
)
from device.network.topics import AVAILABILITY, COMMAND, EVENT, HOME_ASSISTANT, STATE

# What a door's state reports: the condition and its key, its entity's name and class, and the pin it needs.
REPORTED = (
    (IS_UNLOCKED, "unlocked", "Lock", "lock", None),
    (IS_OPEN, "open", "Door", "door", "contact_pin"),
    (IS_HELD_OPEN, "held_open", "Held open", "problem", "contact_pin"),
    (IS_FORCED_OPEN, "forced_open", "Forced open", "problem", "contact_pin"),
    (IS_TAMPERED, "tampered", "Tamper", "tamper", "tamper_pin"),
    (IS_LOCKED_OUT, "locked_out", "Lockout", "problem", None),
    (HAS_SENSOR_FAULT, "sensor_fault", "Fingerprint sensor", "problem", None),
    (LACKS_TIME, "time_unknown", "Clock", "problem", None),
)


def announcements(settings: Mapping[str, Any]) -> Iterator[tuple[str, bytes]]:
    """Topics and payloads, one at a time. An empty payload removes an entity that this door lacks."""
    remote = settings["network"]["remote_unlock"]
    lock = {
        "name": None,
        "command_topic": "~" + COMMAND,
        "value_template": "{{ 'UNLOCKED' if value_json.unlocked else 'LOCKED' }}",
    }
    yield _entity(settings, "lock", "lock", remote, lock)
    events = {"name": "Event", "state_topic": "~" + EVENT, "event_types": NAMES}
    yield _entity(settings, "event", "event", True, events)
    for condition, key, name, device_class, pin in REPORTED:
        # The lock is a mere sensor where a lock entity would show buttons that do nothing.
        present = not remote if condition == IS_UNLOCKED else not pin or settings[pin] is not None
        template = "{{ 'ON' if value_json." + key + " else 'OFF' }}"
        sensor = {"name": name, "device_class": device_class, "value_template": template}
        yield _entity(settings, "binary_sensor", key, present, sensor)


def _entity(
    settings: Mapping[str, Any], platform: str, key: str, present: bool, own: Any
) -> tuple[str, bytes]:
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
