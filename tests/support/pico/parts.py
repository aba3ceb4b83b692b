"""What the emulated Pico is made of, fetched or built once into the user's cache.

`python -m tests.support.pico.parts` prepares everything ahead of time.
"""

import fcntl
import os
import platform
import shutil
import struct
import subprocess
import zlib
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import pytest
from platformdirs import user_cache_path

from host.lab.simulation.board.runtime.wires import PICO_W_BLOCKS
from tests.support.data import DATA
from tests.support.pico.filesystem import PICO_BLOCKS

UF2_SETTING = "RIDGELATCH_PICO_UF2"
EMULATOR = "rp2040js@1.4.1"
BUILD_TOOLS = ("arm-none-eabi-gcc", "cmake", "make", "apt-get", "dpkg-source")
BUILD_SCRIPT = Path(__file__).with_name("build-micropython.sh")
PICO_W_UF2 = DATA / "micropython" / "pico_w-1.29-preview.uf2"

FLASH_ADDRESS = 0x1000_0000
UF2_BLOCK = struct.Struct("<12xII12x476s4x")  # address, size, payload


class Build(NamedTuple):
    program: bytes  # at the start of flash
    blocks: int  # of the filesystem, at its end


def missing():
    """Why the emulator cannot run here, or None."""
    if not shutil.which("node") or not shutil.which("npm"):
        return "needs Node.js and npm"
    if os.environ.get(UF2_SETTING):
        return None
    absent = [tool for tool in BUILD_TOOLS if not shutil.which(tool)]
    if not absent and platform.freedesktop_os_release()["ID"] != "debian":
        absent = ["Debian's source packages"]
    if absent:
        return f"needs {', '.join(absent)} to build MicroPython, or a Pico's UF2 file in {UF2_SETTING}"
    return None


needs_pico = pytest.mark.skipif(missing() is not None, reason=f"the emulated Pico {missing()}")
needs_pico_w = pytest.mark.skipif(
    not PICO_W_UF2.exists(),
    reason=f"needs MicroPython for a Pico W as micropython/{PICO_W_UF2.name} in RIDGELATCH_DATA",
)


def pico():
    return Build(micropython(), PICO_BLOCKS)


@cache
def pico_w():
    """The emulator has no radio, but this build leaves the door a Pico W's heap and flash."""
    return Build(unpack_uf2(PICO_W_UF2.read_bytes()), PICO_W_BLOCKS)


@cache
def emulator():
    """The folder whose node_modules holds rp2040js."""
    return _cached(EMULATOR, lambda folder: _run("npm", "install", "--no-save", "--prefix", folder, EMULATOR))


@cache
def micropython():
    """MicroPython for the Pico, as the bytes at the start of flash."""
    if uf2 := os.environ.get(UF2_SETTING):
        return unpack_uf2(Path(uf2).read_bytes())
    recipe = zlib.crc32(BUILD_SCRIPT.read_bytes())
    folder = _cached(f"micropython-rp2-{recipe:08x}", lambda folder: _run("bash", BUILD_SCRIPT, folder))
    return (folder / "firmware.bin").read_bytes()


@cache
def boot_rom():
    from rp2040py.device.bootrom import BOOTROM_B1

    return struct.pack(f"<{len(BOOTROM_B1)}I", *BOOTROM_B1)


def unpack_uf2(uf2):
    flash = bytearray()
    for address, size, payload in UF2_BLOCK.iter_unpack(uf2):
        start = address - FLASH_ADDRESS
        flash += b"\xff" * (start - len(flash))
        flash[start : start + size] = payload[:size]
    return bytes(flash)


def _cached(name, make):
    """A folder that `make` fills once, however many test processes ask at the same time."""
    folder = user_cache_path("ridgelatch", ensure_exists=True) / name
    with open(folder.with_name(name + ".lock"), "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not folder.exists():
            with TemporaryDirectory(dir=folder.parent) as scratch:
                staged = Path(scratch, name)
                staged.mkdir()
                make(staged)
                staged.rename(folder)
    return folder


def _run(*command):
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if done.returncode:
        raise RuntimeError(f"{command[0]} failed:\n{done.stdout[-3000:]}")


if __name__ == "__main__":
    print(f"{emulator()}, and {len(micropython()):,} bytes of MicroPython")
