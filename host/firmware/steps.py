"""The code that an installation runs on the board, as steps. Power may fail anywhere in any of them.

Nothing that the running lock uses is touched. The last step names the new folder, in one atomic rename.
"""

import hashlib
from base64 import b64encode
from collections.abc import Iterator, Mapping

from device.formats.roster import BLOCK_BYTES, ROSTER_FOLDER
from device.formats.settings import SETTINGS_FILE
from device.formats.small_files import BOOKMARK_FILE
from device.network.claim import YIELDED_FILE
from device.storage.log import LOG_FOLDER
from host.firmware.contents import FOLDERS, LAUNCHER, launcher
from host.firmware.launcher import DRAFT, SLOT, TRIAL

CHUNK_BYTES = 3072
BLOCKS_A_STEP = 16  # well inside the watchdog's time
DOOR_DATA = (ROSTER_FOLDER, LOG_FOLDER, BOOKMARK_FILE, YIELDED_FILE)

HELPERS = f"""
import binascii, hashlib, os, sys
def read(path):
    try:
        with open(path) as file:
            return file.read(16384)
    except (OSError, UnicodeError):
        return ''
def remove(path):
    feed()
    try:
        is_folder = os.stat(path)[0] & 0x4000
    except OSError:
        return
    if is_folder:
        for name in os.listdir(path):
            remove(path + '/' + name)
    (os.rmdir if is_folder else os.remove)(path)
def verify(path, expected):
    digest = hashlib.sha256()
    with open(path, 'rb') as file:
        while chunk := file.read(1024):
            digest.update(chunk)
    if digest.digest() != expected:
        raise OSError(path + ' was damaged on the way')
def fill(file, blocks):
    try:
        for _ in range(blocks):
            feed()
            file.write(bytes({BLOCK_BYTES}))
    except OSError:
        pass
"""

SURVEY = f"""
slot = read({SLOT!r})
disk = os.statvfs('/')
print(repr((
    sys.implementation._machine, getattr(sys.implementation, '_mpy', 0), disk[0] * disk[2], slot,
    read(slot + '/{SETTINGS_FILE}').encode() if slot else b'', read({LAUNCHER!r}).encode(),
)))
"""


def upgrade(slot: str, application: Mapping[str, bytes]) -> Iterator[str]:
    """Fill the folder that is not in use, and give it one boot to prove itself."""
    spare = FOLDERS[slot == FOLDERS[0]]
    yield f"remove({TRIAL!r}); remove({spare!r})"
    yield from _fill(spare, application)
    yield from _replace(TRIAL, spare.encode())


def first_install(application: Mapping[str, bytes], overwrite_bytes: int = 0) -> Iterator[str]:
    """Clear away any earlier door, overwriting that much of the freed flash, and install on trial."""
    for path in (TRIAL, SLOT, *FOLDERS, *DOOR_DATA):
        yield f"remove({path!r})"
    if overwrite_bytes:
        yield f"file = open({DRAFT!r}, 'wb')"
        for _ in range(0, overwrite_bytes, BLOCKS_A_STEP * BLOCK_BYTES):
            yield f"fill(file, {BLOCKS_A_STEP})"
        yield f"try: file.close()\nexcept OSError: pass\nremove({DRAFT!r})"
    yield from _fill(FOLDERS[0], application)
    yield from _replace(LAUNCHER, launcher())
    yield from _replace(TRIAL, FOLDERS[0].encode())


def _fill(folder: str, application: Mapping[str, bytes]) -> Iterator[str]:
    yield f"os.mkdir({folder!r})"
    for name, content in application.items():
        yield from _write(f"{folder}/{name}", content)


def _replace(path: str, content: bytes) -> Iterator[str]:
    yield from _write(DRAFT, content)
    yield f"os.rename({DRAFT!r}, {path!r})"


def _write(path: str, content: bytes) -> Iterator[str]:
    yield f"file = open({path!r}, 'wb')"
    for start in range(0, len(content), CHUNK_BYTES):
        yield f"file.write(binascii.a2b_base64({b64encode(content[start : start + CHUNK_BYTES])!r}))"
    yield f"file.close(); verify({path!r}, {hashlib.sha256(content).digest()!r})"
