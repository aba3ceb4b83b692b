"""The sealed link's transport through an MQTT broker."""

import queue
from collections.abc import Mapping
from typing import Any, Self

from paho.mqtt.client import MQTTMessage

from device.formats.messages import MAX_MESSAGE_BYTES
from device.network.claim import LOST, mark_of
from device.network.topics import AVAILABILITY, CLAIM, ONLINE, REPLY, REQUEST
from host.errors import RidgelatchError
from host.link.broker import Broker, Refusal, offer, take

AVAILABILITY_TIMEOUT_S = 2.0
MOST_WAITING_REPLIES = 256


class TopicTaken(RidgelatchError):
    def __init__(self, door: str, topic: str) -> None:
        super().__init__(
            f"another door has claimed {topic}, so door {door} stays off the broker; if that is another"
            f" site's, set topic_prefix in the door's file and install it again; if it is gone for good, run"
            f' `ridgelatch door claim "{door}"`'
        )


def is_anothers(claim: bytes, key: bytes) -> bool:
    return bool(claim) and not claim.startswith(LOST) and claim != mark_of(key.hex())


class MqttTransport:
    """Carries one door's messages. It reconnects by itself; the link's client repeats what was lost."""

    def __init__(self, network: Mapping[str, Any], door_name: str, key: bytes | None = None) -> None:
        """With the door's `key`, it sends nothing to another door that has claimed the topic."""
        self._door_name, self._key = door_name, key
        self._topic: str = network["topic"]
        self._claim = self._last_message = b""
        self._repeat = 0  # the packet ID of a repeated message
        self._replies: queue.Queue[bytes] = queue.Queue(MOST_WAITING_REPLIES)
        self._availability: queue.Queue[bytes] = queue.Queue(1)
        topics = [self._topic + name for name in (CLAIM, AVAILABILITY, REPLY)]
        self._broker = Broker(network, topics, self._hear)

    def __enter__(self) -> Self:
        self._broker.__enter__()
        try:
            if self._key and is_anothers(self._claim, self._key):
                raise TopicTaken(self._door_name, self._topic)
            if take(self._availability, AVAILABILITY_TIMEOUT_S) != ONLINE:
                raise RidgelatchError(
                    f"door {self._door_name} is offline; check its power and Wi-Fi, or connect it by USB"
                )
        except BaseException:
            self.close()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._broker.close()

    def send(self, message: bytes) -> None:
        """Only a repeat asks whether the broker takes it, since the answer can delay the door's reply."""
        topic, is_repeat = self._topic + REQUEST, message == self._last_message
        if self._repeat and (answer := self._broker.answer_to(self._repeat, 0)) and answer.is_failure:
            raise Refusal(self._broker.name, topic, answer)
        sent = self._broker.publish(topic, message, asks=is_repeat)
        self._last_message, self._repeat = message, sent if is_repeat else 0

    def receive(self, timeout_s: float) -> bytes | None:
        return take(self._replies, timeout_s)

    def _hear(self, message: MQTTMessage) -> None:
        payload = bytes(message.payload)
        if message.topic == self._topic + CLAIM:
            self._claim = payload
        elif message.topic == self._topic + AVAILABILITY:
            offer(self._availability, payload)
        elif not message.retain and len(payload) <= MAX_MESSAGE_BYTES:
            offer(self._replies, payload)
