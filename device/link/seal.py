"""Authenticated encryption: AES_128_CBC_HMAC_SHA_256 of RFC 7518, section 5.2.3.

A message is its version and direction, the IV, the ciphertext and the tag. The associated data is the first
two bytes and a context, which ties a reply to its request.
"""

import struct
from hashlib import sha256
from typing import TYPE_CHECKING, Any

from device.formats.messages import LINK_VERSION, MAX_MESSAGE_BYTES
from sensor_drivers.viper import const

if TYPE_CHECKING:
    from collections.abc import Callable

    Aes = Callable[[bytes, int, bytes], Any]  # the shape of cryptolib.aes

KEY_BYTES = const(32)
AES_BLOCK_BYTES = const(16)
TAG_BYTES = const(16)
PREFIX_BYTES = const(2)
CBC_MODE = const(2)
SHA256_BLOCK_BYTES = const(64)


class Seal:
    def __init__(self, key: bytes, aes: "Aes") -> None:
        if len(key) != KEY_BYTES:
            raise ValueError("a door's key has 32 bytes")
        mac_key = key[: KEY_BYTES // 2] + bytes(SHA256_BLOCK_BYTES - KEY_BYTES // 2)
        self.inner_pad = bytes(byte ^ 0x36 for byte in mac_key)
        self.outer_pad = bytes(byte ^ 0x5C for byte in mac_key)
        self.cipher_key = key[KEY_BYTES // 2 :]
        self.aes = aes

    def mac(self, *parts: bytes | memoryview) -> bytes:
        inner = sha256(self.inner_pad)
        for part in parts:
            inner.update(part)
        digest: bytes = sha256(self.outer_pad + inner.digest()).digest()
        return digest[:TAG_BYTES]

    def close(self, direction: int, context: bytes, iv: bytes, plain: bytes) -> bytes:
        padding = AES_BLOCK_BYTES - len(plain) % AES_BLOCK_BYTES
        body: bytes = self.aes(self.cipher_key, CBC_MODE, iv).encrypt(plain + bytes((padding,)) * padding)
        prefix = bytes((LINK_VERSION, direction))
        return b"".join((prefix, iv, body, self._tag(prefix + context, iv, body)))

    def open(self, direction: int, context: bytes, message: bytes | memoryview) -> memoryview | None:
        """The plain text, or None unless it is whole and sealed with this key. A view is opened in place."""
        prefix = bytes((LINK_VERSION, direction))
        size = len(message) - PREFIX_BYTES - AES_BLOCK_BYTES - TAG_BYTES
        if size <= 0 or size % AES_BLOCK_BYTES or len(message) > MAX_MESSAGE_BYTES:
            return None
        view = memoryview(message)
        iv = bytes(view[PREFIX_BYTES : PREFIX_BYTES + AES_BLOCK_BYTES])
        body = view[PREFIX_BYTES + AES_BLOCK_BYTES : -TAG_BYTES]
        # Comparing MACs of the tags takes a time that says nothing about the right tag.
        wanted = self.mac(prefix, self._tag(prefix + context, iv, body))
        if self.mac(view[:PREFIX_BYTES], view[-TAG_BYTES:]) != wanted:
            return None
        padded = body if isinstance(message, memoryview) else memoryview(bytearray(body))
        self.aes(self.cipher_key, CBC_MODE, iv).decrypt(padded, padded)
        return padded[: -padded[-1]]

    def _tag(self, associated: bytes, iv: bytes, body: bytes | memoryview) -> bytes:
        return self.mac(associated, iv, body, struct.pack(">Q", 8 * len(associated)))
