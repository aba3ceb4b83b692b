"""Encrypted backups.

Format 1: the magic line, a version byte, a 16-byte salt, a 12-byte nonce, then the roster's database under
AES-256-GCM with everything before it as associated data. The key is scrypt of the passphrase.

Format 2 is written without the passphrase. There scrypt gives an X25519 private key, whose public half is all
that the writer needs. A one-time public key follows the nonce, and the AES key is HKDF-SHA256 of their shared
secret, with the header as its info.
"""

import os
import unicodedata
from pathlib import Path

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey, X25519PublicKey
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF
from cryptography.hazmat.primitives.kdf.scrypt import Scrypt

from host.errors import BadInput, Conflict

MAGIC = b"Ridgelatch backup\n"
BY_PASSPHRASE, BY_PUBLIC_KEY = VERSIONS = 1, 2
SALT_BYTES, NONCE_BYTES, KEY_BYTES, TAG_BYTES = 16, 12, 32, 16
HEADER_BYTES = len(MAGIC) + 1 + SALT_BYTES + NONCE_BYTES
SCRYPT_COST = 2**17  # 128 MiB for each guess
MAX_BACKUP_BYTES = 2**30  # a restore opens it in memory, where SQLite allows no more


def read(file: Path) -> bytes:
    with file.open("rb") as source:
        return source.read(min(file.stat().st_size, MAX_BACKUP_BYTES))


def seal(database: bytes, passphrase: str) -> bytes:
    salt, nonce = os.urandom(SALT_BYTES), os.urandom(NONCE_BYTES)
    header = MAGIC + bytes([BY_PASSPHRASE]) + salt + nonce
    return _encrypted(database, _stretched(passphrase, salt), nonce, header)


def public_key_of(passphrase: str) -> tuple[bytes, bytes]:
    """A new salt, and the key that `seal_to` takes with it."""
    salt = os.urandom(SALT_BYTES)
    private = X25519PrivateKey.from_private_bytes(_stretched(passphrase, salt))
    return salt, private.public_key().public_bytes_raw()


def seal_to(database: bytes, salt: bytes, public_key: bytes) -> bytes:
    once, nonce = X25519PrivateKey.generate(), os.urandom(NONCE_BYTES)
    header = MAGIC + bytes([BY_PUBLIC_KEY]) + salt + nonce + once.public_key().public_bytes_raw()
    return _encrypted(database, _agreed(once, public_key, header), nonce, header)


def check_header(backup: bytes) -> None:
    if not backup.startswith(MAGIC) or len(backup) < HEADER_BYTES:
        raise BadInput("That file is not a Ridgelatch backup: give one made by `ridgelatch backup`.")
    if backup[len(MAGIC)] not in VERSIONS:
        raise BadInput(f"That backup is in format {backup[len(MAGIC)]}: upgrade Ridgelatch to read it.")


def unseal(backup: bytes, passphrase: str) -> bytes:
    check_header(backup)
    header = backup[:HEADER_BYTES]
    nonce, key = header[-NONCE_BYTES:], _stretched(passphrase, header[len(MAGIC) + 1 : -NONCE_BYTES])
    try:
        if backup[len(MAGIC)] == BY_PUBLIC_KEY:
            header = backup[: HEADER_BYTES + KEY_BYTES]
            key = _agreed(X25519PrivateKey.from_private_bytes(key), header[HEADER_BYTES:], header)
        return AESGCM(key).decrypt(nonce, backup[len(header) :], header)
    except (InvalidTag, ValueError):
        raise BadInput("The passphrase is wrong or the backup is damaged. Nothing changed.") from None


def _encrypted(database: bytes, key: bytes, nonce: bytes, header: bytes) -> bytes:
    if len(header) + len(database) + TAG_BYTES > MAX_BACKUP_BYTES:
        raise Conflict(
            "The site is over 1 GB, which is too large to restore from a backup:"
            " export its old events, and erase them with `ridgelatch log --erase-before`."
        )
    return header + AESGCM(key).encrypt(nonce, database, header)


def _agreed(ours: X25519PrivateKey, theirs: bytes, header: bytes) -> bytes:
    shared = ours.exchange(X25519PublicKey.from_public_bytes(theirs))
    return HKDF(SHA256(), KEY_BYTES, None, header).derive(shared)


def _stretched(passphrase: str, salt: bytes) -> bytes:
    # Keyboards differ in how they compose accents.
    secret = unicodedata.normalize("NFKC", passphrase).encode(errors="surrogateescape")
    return Scrypt(salt, KEY_BYTES, SCRYPT_COST, r=8, p=1).derive(secret)
