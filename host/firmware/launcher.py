"""The board's main.py. It stays the same from one upgrade to the next.

The file `slot` names the application folder that is known to work. The file `trial` names a new one, which
gets a single boot and becomes the slot only when the door has run for a while.
Anything else ends in the old one.
"""

import gc
import os
import sys
import time
from typing import BinaryIO

from sensor_drivers.viper import const

SLOT = const("slot")
TRIAL = const("trial")
DRAFT = const("draft")
BUNDLE = const("firmware.bin")
MOUNT = const("/firmware")
NUMBER_DIGITS = const(6)
RETRY_S = const(5)
FILE_MODE = const(0x8000)
FOLDER_MODE = const(0x4000)
NO_SUCH_FILE = const(2)


class Bundle:
    """A read-only file system in one file: an index's length, the index, then every module.

    The index has a line "path offset" for each module. A .mpy file marks its own end.
    """

    def __init__(self, path: str) -> None:
        self.path = path

    def mount(self, readonly: bool, make: bool) -> None:
        pass

    def umount(self) -> None:
        pass

    def stat(self, name: str) -> tuple[int, ...]:
        with open(self.path, "rb") as file:
            index = file.read(int(file.read(NUMBER_DIGITS)))
        start = b"\n" + name.encode()
        at = index.find(start + b" ")
        if at >= 0:
            at += len(start) + 1
            offset = int(index[at : at + NUMBER_DIGITS])
            return (FILE_MODE, offset) + (0,) * 8  # its inode is its offset
        if start + b"/" in index:
            return (FOLDER_MODE,) + (0,) * 9
        raise OSError(NO_SUCH_FILE)

    def open(self, name: str, mode: str) -> BinaryIO:
        offset = self.stat(name)[1]
        gc.collect()  # or each module lands beyond the last one's litter, and no big buffer fits
        file: BinaryIO = open(self.path, "rb")
        file.seek(offset)
        return file


def read(name: str) -> str:
    try:
        with open(name) as file:
            return str(file.read())
    except OSError:
        return ""


def confirm(folder: str) -> None:
    with open(DRAFT, "w") as file:
        file.write(folder)
    os.rename(DRAFT, SLOT)


def launch() -> None:
    import machine
    import vfs

    globals().pop("rp2", None)  # left by MicroPython's own start-up, and would pin the module in the heap
    trial = read(TRIAL)
    if trial:
        os.remove(TRIAL)
    folder = trial or read(SLOT)
    if not folder:
        return
    try:
        vfs.mount(Bundle(folder + "/" + BUNDLE), MOUNT)
        sys.path.insert(0, MOUNT)
        from device.main import main

        main(folder, (lambda: confirm(folder)) if trial else None)
    except Exception as error:
        sys.print_exception(error)
        time.sleep(0 if trial else RETRY_S)
        machine.reset()


if __name__ == "__main__":
    launch()
