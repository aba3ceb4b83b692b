"""The firmware's `os` and `open`, in memory. As on littlefs, an open file may be replaced or removed."""

import errno
import os
from io import BytesIO
from posixpath import basename, dirname, normpath

from device.formats.roster import BLOCK_BYTES
from host.lab.simulation.board.runtime.wires import PICO_W_BLOCKS


class Flash:
    urandom = staticmethod(os.urandom)

    def __init__(self) -> None:
        self._entries: dict[str, bytearray | None] = {"/": None}  # a folder has no contents

    def open(self, path: str, mode: str) -> BytesIO:
        if mode == "wb" or mode == "ab" and _absolute(path) not in self._entries:
            self._entries[_absolute(path)] = bytearray()
        contents = self._entries[self._existing(path)]
        if contents is None:
            raise OSError(errno.EISDIR, path)
        file = BytesIO(contents) if mode == "rb" else _WrittenFile(contents)
        file.seek(0, os.SEEK_END if mode == "ab" else os.SEEK_SET)
        return file

    def mkdir(self, path: str) -> None:
        if _absolute(path) in self._entries:
            raise OSError(errno.EEXIST, path)
        self._entries[_absolute(path)] = None

    def listdir(self, path: str) -> list[str]:
        folder = self._existing(path)
        return sorted(basename(entry) for entry in self._entries if dirname(entry) == folder != entry)

    def remove(self, path: str) -> None:
        del self._entries[self._existing(path)]

    def rename(self, old: str, new: str) -> None:
        self._entries[_absolute(new)] = self._entries.pop(self._existing(old))

    def statvfs(self, path: str) -> tuple[int, ...]:
        used = sum(-(-len(contents or b"") // BLOCK_BYTES) for contents in self._entries.values())
        return BLOCK_BYTES, BLOCK_BYTES, PICO_W_BLOCKS, PICO_W_BLOCKS - used

    def _existing(self, path: str) -> str:
        if _absolute(path) not in self._entries:
            raise OSError(errno.ENOENT, path)
        return _absolute(path)


class _WrittenFile(BytesIO):
    """What is written is stored when it is closed."""

    def __init__(self, contents: bytearray) -> None:
        super().__init__(contents)
        self._contents = contents

    def close(self) -> None:
        if not self.closed:
            self._contents[:] = self.getvalue()
        super().close()


def _absolute(path: str) -> str:
    return normpath("/" + path.lstrip("/"))
