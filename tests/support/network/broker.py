"""A real Mosquitto on loopback, and a client that listens to everything on it."""

import getpass
import json
import os
import shutil
import signal
import socket
import subprocess
import threading

import pytest
from paho.mqtt.client import Client, MQTTv5
from paho.mqtt.enums import CallbackAPIVersion

from tests.support.waiting import PATIENCE_S, wait_until

LOOPBACK = "127.0.0.1"
USERNAME, PASSWORD = "door", "s3cret #/'ü🔑"
ONLOOKER = "homeassistant"
MOSQUITTO = shutil.which("mosquitto", path=os.pathsep.join([*os.get_exec_path(), "/usr/sbin"]))


class Broker:
    def __init__(self, folder, certificate=None, key=None, options=()):
        """With a certificate it also listens for TLS, on `tls_port`. Without Mosquitto the test skips."""
        if not MOSQUITTO:
            pytest.skip("needs Mosquitto")
        self.folder = folder
        self._log = folder / "mosquitto.log"
        passwords = folder / "passwords"
        subprocess.run(["mosquitto_passwd", "-c", "-b", passwords, USERNAME, PASSWORD], check=True)
        subprocess.run(["mosquitto_passwd", "-b", passwords, ONLOOKER, PASSWORD], check=True)
        with socket.create_server((LOOPBACK, 0)) as plain, socket.create_server((LOOPBACK, 0)) as secure:
            self.port, self.tls_port = plain.getsockname()[1], secure.getsockname()[1]
        lines = [
            f"user {getpass.getuser()}",
            f"password_file {passwords}",
            f"listener {self.port} {LOOPBACK}",
            *options,  # before a listener, some would open the default port too
        ]
        if certificate:
            lines += [f"listener {self.tls_port} {LOOPBACK}", f"certfile {certificate}", f"keyfile {key}"]
        (folder / "mosquitto.conf").write_text("\n".join(lines) + "\n")

    def table(self, **changes):
        """A door's [network] table for this broker."""
        login = {"broker": LOOPBACK, "port": self.port, "username": USERNAME, "password": PASSWORD}
        return {"wifi_name": "workshop", **login, **changes}

    def log(self):
        return self._log.read_text()

    def start(self):
        with self._log.open("w") as log:
            self._process = subprocess.Popen([MOSQUITTO, "-c", self.folder / "mosquitto.conf"], stderr=log)
        wait_until(lambda: " running" in self.log() or self._process.poll() is not None, "Mosquitto")
        assert self._process.poll() is None, self.log()
        return self

    def reload(self):
        reloads = self.log().count("Reloading")
        self._process.send_signal(signal.SIGHUP)
        wait_until(lambda: self.log().count("Reloading") > reloads, "Mosquitto to reload")

    def retained(self):
        with Listener(self) as listener:
            listener.publish("end", b"end")
            listener.wait_for("end", b"end")
            return dict(listener.messages[:-1])

    def kill(self, *_):
        """It forgets everything, retained messages included."""
        self._process.kill()
        self._process.wait()

    __enter__, __exit__ = start, kill


class Listener:
    def __init__(self, broker):
        self.messages = []
        subscribed = threading.Event()
        self._client = client = Client(CallbackAPIVersion.VERSION2, protocol=MQTTv5)
        client.username_pw_set(ONLOOKER, PASSWORD)
        client.on_message = lambda _client, _data, got: self.messages.append((got.topic, got.payload))
        client.on_subscribe = lambda *_: subscribed.set()
        client.connect(LOOPBACK, broker.port)
        client.subscribe("#")
        client.loop_start()
        assert subscribed.wait(PATIENCE_S)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._client.disconnect()
        self._client.loop_stop()

    def publish(self, topic, payload, retain=False, times=1):
        for _ in range(times - 1):
            self._client.publish(topic, payload, retain=retain)
        self._client.publish(topic, payload, qos=1, retain=retain).wait_for_publish(PATIENCE_S)

    def payloads(self, topic):
        return [payload for heard, payload in list(self.messages) if heard == topic]

    def objects(self, topic):
        return [json.loads(payload) for payload in self.payloads(topic)]

    def wait_for(self, topic, payload):
        wait_until(lambda: self.payloads(topic)[-1:] == [payload], f"{payload} on {topic}")
