"""MicroPython's `cryptolib.aes` in CBC mode, so that the host seals messages with the door's own code."""

from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes


class aes:
    def __init__(self, key: bytes, mode: int, iv: bytes) -> None:
        self._cipher = Cipher(algorithms.AES(key), modes.CBC(iv))

    def encrypt(self, blocks: bytes) -> bytes:
        return self._cipher.encryptor().update(blocks)

    def decrypt(self, blocks: bytes, into: memoryview | None = None) -> bytes | None:
        """Without `into`, as release 0.1.0 calls it on a simulated board."""
        plain = self._cipher.decryptor().update(blocks)
        if into is None:
            return plain
        into[:] = plain
        return None
