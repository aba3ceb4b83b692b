"""The host's connection to a door's MQTT broker."""

import base64
import contextlib
import queue
import secrets
import socket
import ssl
import threading
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Self, TypeVar

from paho.mqtt.client import Client, MQTTMessage, MQTTv5
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.reasoncodes import ReasonCode

from host.errors import RidgelatchError

BROKER_TIMEOUT_S = 5.0
PUBLISH_OVERHEAD_BYTES = 10  # a packet's header, lengths and ID
MOST_WAITING_ANSWERS = 256
LOGIN_REFUSALS = ("Bad user name or password", "Not authorized")

_Item = TypeVar("_Item")


class Refusal(RidgelatchError):
    def __init__(self, broker: str, subject: str, answer: ReasonCode) -> None:
        super().__init__(f"{broker} refused {subject} ({answer}); check its access list and limits")


class Broker:
    """Logs in as the door does, and listens to `topics`. It reconnects by itself."""

    def __init__(
        self, network: Mapping[str, Any], topics: Sequence[str], hear: Callable[[MQTTMessage], None]
    ) -> None:
        self.name = f"the broker at {network['broker']}:{network['port']}"
        self._network = network
        self._topics = topics
        self._limits: Any = None  # the properties of its answer to the login
        self._logins: queue.Queue[ReasonCode] = queue.Queue(1)
        self._subscriptions: queue.Queue[ReasonCode] = queue.Queue(len(topics))
        self._answers: dict[int, ReasonCode] = {}
        self._answered = threading.Condition()
        self._client = client = Client(
            CallbackAPIVersion.VERSION2, f"ridgelatch-host-{secrets.token_hex(8)}", protocol=MQTTv5
        )
        client.connect_timeout = BROKER_TIMEOUT_S
        client.reconnect_delay_set(1, 2)
        client.on_connect = self._on_connect
        client.on_subscribe = lambda _client, _data, _id, answers, _extras: offer(
            self._subscriptions, answers[0]
        )
        client.on_publish = self._on_publish
        client.on_message = lambda _client, _data, message: hear(message)
        client.on_socket_open = _send_at_once
        if network["username"]:
            client.username_pw_set(network["username"], network["password"])
        if network["authority"]:
            client.tls_set_context(_trusting(network["authority"]))

    def __enter__(self) -> Self:
        """By then, what is retained on every topic but the last has been heard."""
        try:
            self._log_in()
            for topic in self._topics:
                answer = take(self._subscriptions, BROKER_TIMEOUT_S)
                if answer is None:
                    raise RidgelatchError(f"{self.name} stopped answering; try again")
                if answer.is_failure:
                    raise Refusal(self.name, f"a subscription to {topic}", answer)
        except BaseException:
            self.close()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._client.disconnect()
        self._client.loop_stop()

    def publish(self, topic: str, payload: bytes, retain: bool = False, asks: bool = False) -> int:
        """If it `asks` for an answer, `answer_to` the result gives that."""
        size = len(topic) + len(payload) + PUBLISH_OVERHEAD_BYTES
        if size > (limit := getattr(self._limits, "MaximumPacketSize", size)):
            raise RidgelatchError(
                f"{self.name} takes no packet over {limit} bytes; raise its max_packet_size to 4096 or more"
            )
        return self._client.publish(topic, payload, int(asks), retain).mid

    def answer_to(self, sent: int, timeout_s: float) -> ReasonCode | None:
        with self._answered:
            self._answered.wait_for(lambda: sent in self._answers, timeout_s)
            return self._answers.pop(sent, None)

    def retain(self, topic: str, payload: bytes) -> None:
        """An empty payload clears the topic."""
        answer = self.answer_to(self.publish(topic, payload, retain=True, asks=True), BROKER_TIMEOUT_S)
        if answer is None:
            raise RidgelatchError(f"{self.name} stopped answering; try again")
        if answer.is_failure:
            raise Refusal(self.name, topic, answer)

    def _log_in(self) -> None:
        try:
            self._client.connect(self._network["broker"], self._network["port"])
        except ssl.SSLCertVerificationError as error:
            raise RidgelatchError(
                f"{self.name} is not trusted ({error.verify_message}); check ca_file and the broker's name"
            ) from error
        except OSError as error:
            raise RidgelatchError(
                f"cannot reach {self.name} ({error.strerror or error});"
                " check that it runs, and broker and port"
            ) from error
        self._client.loop_start()
        answer = take(self._logins, BROKER_TIMEOUT_S)
        if answer is None:
            raise RidgelatchError(
                f"{self.name} does not answer; check the port, and whether it needs ca_file"
            )
        if answer.is_failure:
            remedy = "username and password" if str(answer) in LOGIN_REFUSALS else "its settings and its log"
            raise RidgelatchError(f"{self.name} refused the login ({answer}); check {remedy}")
        for limit, need in (("MaximumQoS", "QoS 1"), ("RetainAvailable", "retained messages")):
            if not getattr(self._limits, limit, True):
                raise RidgelatchError(f"{self.name} does not allow {need}, which doors need; allow that")

    def _on_connect(self, client: Client, _data: Any, _flags: Any, answer: ReasonCode, limits: Any) -> None:
        self._limits = limits
        for topic in self._topics:
            client.subscribe(topic)
        offer(self._logins, answer)

    def _on_publish(self, _client: Client, _data: Any, sent: int, answer: ReasonCode, _extras: Any) -> None:
        with self._answered:
            self._answers[sent] = answer
            if len(self._answers) > MOST_WAITING_ANSWERS:
                del self._answers[next(iter(self._answers))]
            self._answered.notify_all()


def offer(waiting: queue.Queue[_Item], item: _Item) -> None:
    with contextlib.suppress(queue.Full):
        waiting.put_nowait(item)


def take(waiting: queue.Queue[_Item], timeout_s: float) -> _Item | None:
    try:
        return waiting.get(timeout=max(timeout_s, 0))
    except queue.Empty:
        return None


def _send_at_once(_client: Client, _data: Any, connection: Any) -> None:
    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)


def _trusting(authority: str) -> ssl.SSLContext:
    """Trusts what the door trusts: this one certificate, be it a root or not."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
    context.load_verify_locations(cadata=base64.b64decode(authority))
    return context
