"""Which door a topic belongs to, when two sites on one broker have doors of one name."""

import os
from binascii import hexlify
from hashlib import sha256

from device.storage.files import open_if_present
from sensor_drivers.viper import const

YIELDED_FILE = const("yielded")
LOST = const(b"lost ")  # before a mark: the topic is free for any door but that one


def mark_of(key: str) -> bytes:
    """What a door retains on its claim topic. `key` is in hex."""
    return hexlify(sha256(b"claim" + key.encode()).digest()[:8])


class Claim:
    """A door that has met another's mark stays away until the host gives it the topic.

    Or it might come first once the broker has lost its retained messages, and obey the other's commands.
    """

    def __init__(self, key: str, topic: str) -> None:
        self.mark = mark_of(key)
        self._topic = topic.encode()
        self.yielded = False
        if file := open_if_present(YIELDED_FILE):
            with file:
                self.yielded = file.read() == self._topic
        self.is_held = False  # the broker has shown this door's mark, on this connection

    def see(self, found: bytes) -> None:
        self.is_held = found == self.mark
        if self.is_held:
            if self.yielded:
                self.yielded = False
                os.remove(YIELDED_FILE)
        elif found and not self.yielded and (found == LOST + self.mark or not found.startswith(LOST)):
            self.yielded = True
            with open(YIELDED_FILE, "wb") as file:
                file.write(self._topic)
