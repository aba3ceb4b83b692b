"""NOR flash in a file, for MicroPython's own littlefs, set up as on a Pico."""

from typing import BinaryIO

import vfs

BLOCK_BYTES = 4096
PAGE_BYTES = 256
ERASED_PAGE = b"\xff" * PAGE_BYTES
COUNT_BLOCKS, MEASURE_BLOCK, ERASE_BLOCK = 4, 5, 6  # the requests of MicroPython's block protocol


class Flash:
    def __init__(self, file: BinaryIO) -> None:
        self.file = file
        self.blocks = file.seek(0, 2) // BLOCK_BYTES

    def mount(self, folder: str) -> None:
        """A blank flash is formatted. A Pico would also format one that is damaged: here that is an error."""
        if self._starts_blank(0) and self._starts_blank(1):
            vfs.VfsLfs2.mkfs(self, progsize=PAGE_BYTES)
        vfs.mount(vfs.VfsLfs2(self, progsize=PAGE_BYTES), folder)

    def readblocks(self, block: int, buffer: bytearray, offset: int = 0) -> None:
        self.file.seek(block * BLOCK_BYTES + offset)
        self.file.readinto(buffer)  # type: ignore[attr-defined]

    def writeblocks(self, block: int, data: bytearray, offset: int = 0) -> None:
        for start in range(0, len(data), PAGE_BYTES):
            self.write(block * BLOCK_BYTES + offset + start, data[start : start + PAGE_BYTES], 1)

    def ioctl(self, request: int, block: int) -> int:
        if request == ERASE_BLOCK:
            self.write(block * BLOCK_BYTES, ERASED_PAGE, BLOCK_BYTES // PAGE_BYTES)
        return self.blocks if request == COUNT_BLOCKS else BLOCK_BYTES if request == MEASURE_BLOCK else 0

    def write(self, address: int, page: bytes | bytearray, times: int) -> None:
        """One operation of the chip: programming a page, or erasing a block."""
        self.file.seek(address)
        for _ in range(times):
            self.file.write(page)

    def _starts_blank(self, block: int) -> bool:
        self.file.seek(block * BLOCK_BYTES)
        return self.file.read(PAGE_BYTES) == ERASED_PAGE
