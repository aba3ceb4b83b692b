"""Cuts the power at every write to a real littlefs. This runs under MicroPython: see `with_cuts`."""

import io
import os

import vfs
from flash import BLOCK_BYTES, Flash

MOUNT = "/flash"


class JournalledFlash(Flash):
    def __init__(self, image):
        super().__init__(io.BytesIO(image))
        self.journal = []

    def write(self, address, page, times):
        self.journal.append((address, bytes(page), times))
        super().write(address, page, times)


def blank(blocks=212):
    return b"\xff" * (blocks * BLOCK_BYTES)


def on_flash(image, work):
    """Call `work` with a copy of `image` as the working directory. Returns the flash and the result."""
    flash = JournalledFlash(image)
    flash.mount(MOUNT)
    os.chdir(MOUNT)
    try:
        return flash, work()
    finally:
        vfs.umount(MOUNT)


def after(image, work):
    """The image that `work` leaves."""
    return on_flash(image, work)[0].file.getvalue()


def every_cut(image, work):
    """The images that a power cut could leave during `work`: each write half done, then wholly done."""
    journal = on_flash(image, work)[0].journal
    state = bytearray(image)
    for address, page, times in journal:
        data = page * times
        for count in (len(data) // 2, len(data)):
            state[address : address + count] = data[:count]
            yield bytes(state)
