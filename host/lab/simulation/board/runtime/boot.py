"""Powers up a simulated board: its flash is the folder or image named last on the command line."""

import builtins
import os
import sys

import leads
from wires import EMPTY_PICO_W

from sensor_drivers import ticks

MOUNT = "/flash"


def mount_image(path: str) -> None:
    from flash import Flash

    Flash(open(path, "r+b")).mount(MOUNT)
    os.chdir(MOUNT)


def mount_folder(path: str) -> None:
    """Under CPython the flash is a folder, which claims the size of a Pico W's."""
    from types import SimpleNamespace

    from host.link import cipher

    os.chdir(path)
    os.statvfs = lambda _: EMPTY_PICO_W  # type: ignore
    sys.modules["cryptolib"] = cipher
    sys.stdin = SimpleNamespace(buffer=open(0, "rb", 0))
    sys.stdout = SimpleNamespace(buffer=open(1, "wb", 0), flush=int)


def boot() -> None:
    settings_folder, flash = sys.argv[4:]
    (mount_image if sys.implementation.name == "micropython" else mount_folder)(flash)
    ticks.ticks_ms = leads.ticks_ms
    # What a board prints goes to the console file, where it outlasts a restart.
    builtins.print = lambda *parts: sys.stderr.write(" ".join(map(str, parts)) + "\n")  # type: ignore
    leads.listen()
    from device.main import main

    main(settings_folder)


boot()
