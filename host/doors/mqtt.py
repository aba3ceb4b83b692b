"""The sealed link's transport through an MQTT broker."""

import base64
import contextlib
import queue
import secrets
import socket
import ssl
from collections.abc import Mapping
from typing import Any, Self, TypeVar

from paho.mqtt.client import Client, MQTTMessage, MQTTv5
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.reasoncodes import ReasonCode

from device.link.messages import MAX_MESSAGE_BYTES
from device.network.topics import AVAILABILITY, ONLINE, REPLY, REQUEST
from host.errors import RidgelatchError

BROKER_TIMEOUT_S = 5.0
AVAILABILITY_TIMEOUT_S = 2.0
MOST_WAITING_REPLIES = 256

_Item = TypeVar("_Item")


class MqttTransport:
    """Carries one door's messages. It reconnects by itself; the link's client repeats what was lost."""

    def __init__(self, network: Mapping[str, Any], door_name: str) -> None:
        self._network = network
        self._door_name = door_name
        self._topic: str = network["topic"]
        self._replies: queue.Queue[bytes] = queue.Queue(MOST_WAITING_REPLIES)
        self._logins: queue.Queue[ReasonCode] = queue.Queue(1)
        self._availability: queue.Queue[bytes] = queue.Queue(1)
        self._client = client = Client(
            CallbackAPIVersion.VERSION2, f"ridgelatch-host-{secrets.token_hex(8)}", protocol=MQTTv5
        )
        client.connect_timeout = BROKER_TIMEOUT_S
        client.reconnect_delay_set(1, 2)
        client.on_connect = self._on_connect
        client.on_message = self._on_message
        client.on_socket_open = _send_at_once
        if network["username"]:
            client.username_pw_set(network["username"], network["password"])
        if network["authority"]:
            client.tls_set_context(_trusting(network["authority"]))

    def __enter__(self) -> Self:
        try:
            self._log_in()
            if _next(self._availability, AVAILABILITY_TIMEOUT_S) != ONLINE.encode():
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
        self._client.disconnect()
        self._client.loop_stop()

    def send(self, message: bytes) -> None:
        self._client.publish(self._topic + REQUEST, message)

    def receive(self, timeout_s: float) -> bytes | None:
        return _next(self._replies, timeout_s)

    def _log_in(self) -> None:
        broker = f"the broker at {self._network['broker']}:{self._network['port']}"
        try:
            self._client.connect(self._network["broker"], self._network["port"])
        except ssl.SSLCertVerificationError as error:
            raise RidgelatchError(
                f"{broker} is not trusted ({error.verify_message}); check ca_file and the broker's name"
            ) from error
        except OSError as error:
            raise RidgelatchError(
                f"cannot reach {broker} ({error.strerror or error}); check that it runs, and broker and port"
            ) from error
        self._client.loop_start()
        answer = _next(self._logins, BROKER_TIMEOUT_S)
        if answer is None:
            raise RidgelatchError(f"{broker} does not answer; check the port, and whether it needs ca_file")
        if answer.is_failure:
            raise RidgelatchError(f"{broker} refused the login ({answer}); check username and password")

    def _on_connect(self, client: Client, _data: Any, _flags: Any, answer: ReasonCode, _extras: Any) -> None:
        client.subscribe([(self._topic + REPLY, 0), (self._topic + AVAILABILITY, 0)])
        with contextlib.suppress(queue.Full):
            self._logins.put_nowait(answer)

    def _on_message(self, _client: Client, _data: Any, message: MQTTMessage) -> None:
        with contextlib.suppress(queue.Full):
            if message.topic == self._topic + AVAILABILITY:
                self._availability.put_nowait(bytes(message.payload))
            elif not message.retain and len(message.payload) <= MAX_MESSAGE_BYTES:
                self._replies.put_nowait(bytes(message.payload))


def _next(waiting: queue.Queue[_Item], timeout_s: float) -> _Item | None:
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
