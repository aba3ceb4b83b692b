"""Encrypted backups.

Format 1: the magic line, a version byte, a 16-byte salt, a 12-byte nonce, then the roster's database under
AES-256-GCM with everything before it as associated data. The key is scrypt of the passphrase.
"""

import os
import unicodedata
from pathlib import Path

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.kdf.scrypt import Scrypt

from host.errors import BadInput

MAGIC = b"Ridgelatch backup\n"
VERSION = 1
SALT_BYTES, NONCE_BYTES, KEY_BYTES = 16, 12, 32
HEADER_BYTES = len(MAGIC) + 1 + SALT_BYTES + NONCE_BYTES
SCRYPT_COST = 2**17  # 128 MiB for each guess
MAX_BACKUP_BYTES = 2**30


def read(file: Path) -> bytes:
    with file.open("rb") as source:
        return source.read(min(file.stat().st_size, MAX_BACKUP_BYTES))


def seal(database: bytes, passphrase: str) -> bytes:
    header = MAGIC + bytes([VERSION]) + os.urandom(SALT_BYTES + NONCE_BYTES)
    return header + _cipher(header, passphrase).encrypt(header[-NONCE_BYTES:], database, header)


def check_header(backup: bytes) -> None:
    if not backup.startswith(MAGIC) or len(backup) < HEADER_BYTES:
        raise BadInput("That file is not a Ridgelatch backup: give one made by `ridgelatch backup`.")
    if backup[len(MAGIC)] != VERSION:
        raise BadInput(f"That backup is in format {backup[len(MAGIC)]}: upgrade Ridgelatch to read it.")


def unseal(backup: bytes, passphrase: str) -> bytes:
    check_header(backup)
    header = backup[:HEADER_BYTES]
    try:
        return _cipher(header, passphrase).decrypt(header[-NONCE_BYTES:], backup[HEADER_BYTES:], header)
    except InvalidTag:
        raise BadInput("The passphrase is wrong or the backup is damaged. Nothing changed.") from None


def _cipher(header: bytes, passphrase: str) -> AESGCM:
    salt = header[-NONCE_BYTES - SALT_BYTES : -NONCE_BYTES]
    # Keyboards differ in how they compose accents.
    secret = unicodedata.normalize("NFKC", passphrase).encode(errors="surrogateescape")
    return AESGCM(Scrypt(salt, KEY_BYTES, SCRYPT_COST, r=8, p=1).derive(secret))
