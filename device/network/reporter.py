"""Tells the broker what the door is doing. The event log on flash is the queue of unsent events."""

import json
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from device.door.events import NAMES
from device.network.discovery import announcements
from device.network.packets import AT_LEAST_ONCE, RETAIN
from device.network.topics import EVENT, STATE
from sensor_drivers.ticks import ticks_add, ticks_diff, ticks_ms
from sensor_drivers.viper import const

if TYPE_CHECKING:
    from device.network.bookmark import Bookmark
    from device.network.mqtt import Connection

STATE_KEYS = (
    "unlocked",
    "open",
    "held_open",
    "forced_open",
    "tampered",
    "locked_out",
    "sensor_fault",
    "time_unknown",
)
# Home Assistant misses the events published while it is not connected.
HOLD_AFTER_OUTAGE_MS = const(15_000)
HOLD_WHILE_AWAY_MS = const(300_000)


class Reporter:
    """Lasts for one connection."""

    def __init__(self, settings: dict[str, Any], door: Any, bookmark: "Bookmark", after_outage: bool) -> None:
        self._settings = settings
        self._door = door
        self._bookmark = bookmark
        self._announcements: Iterator[tuple[str, bytes]] | tuple[()] = ()
        self._state: tuple[bool, ...] = ()
        self._event_sent = False
        self._held_until: int | None = None
        if settings["network"]["home_assistant"]:
            self.home_assistant_is(True)
            if after_outage and bookmark.event < door.log.next:
                self._held_until = ticks_add(ticks_ms(), HOLD_AFTER_OUTAGE_MS)

    def home_assistant_is(self, online: bool) -> None:
        self._held_until = None if online else ticks_add(ticks_ms(), HOLD_WHILE_AWAY_MS)
        if online and not self._announcements:
            self._announcements = announcements(self._settings)

    def report(self, connection: "Connection") -> bool:
        """Publishes the next message that is due, if any. Call it once the last has been acknowledged."""
        door, bookmark, topic = self._door, self._bookmark, self._settings["network"]["topic"]
        if self._event_sent:
            self._event_sent = False
            bookmark.event += 1
            if bookmark.event == door.log.next:
                bookmark.save()
        latch = door.latch
        state = (
            latch.unlocked,
            latch.is_open,
            latch.held_open,
            latch.forced_open,
            latch.tampered,
            door.guard.locked_out,
            not door.sensor_ok,
            door.clock.now is None,
        )
        if state != self._state:
            self._state = state
            payload = json.dumps({key: bool(state[index]) for index, key in enumerate(STATE_KEYS)})
            connection.publish(topic + STATE, payload.encode(), AT_LEAST_ONCE | RETAIN)
            return True
        for config_topic, config in self._announcements:
            connection.publish(config_topic, config, AT_LEAST_ONCE | RETAIN)
            return True
        self._announcements = ()
        if self._held_until is not None and ticks_diff(self._held_until, ticks_ms()) > 0:
            return False
        self._held_until = None
        bookmark.event = max(bookmark.event, door.log.first)
        if bookmark.event >= door.log.next:
            return False
        self._event_sent = True  # one that cannot be read must not hold up the rest
        try:
            kind, time, person = door.log.read(bookmark.event)
            name = door.store.name_of(person) if person else ""
            event = {
                "event_type": NAMES[kind],
                "person": name or None,
                "time": time or None,
                "sequence": bookmark.event,
            }
        except (IndexError, OSError, ValueError):
            return True
        connection.publish(topic + EVENT, json.dumps(event).encode(), AT_LEAST_ONCE)
        return True
