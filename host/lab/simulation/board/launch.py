"""Prepares a folder for a simulated board, and the command that powers it up."""

import sys
from pathlib import Path

from device.formats.roster import BLOCK_BYTES
from host.errors import BadInput
from host.firmware import source
from host.firmware.compile import compile_module, compiled
from host.lab.simulation.board.runtime.wires import PICO_W_BLOCKS
from host.lab.simulation.micropython import interpreter

RUNTIME_FOLDER = Path(__file__).parent / "runtime"
THIS_COMPUTER = "host"  # mpy-cross's name for the processor that it runs on

# A Pico's, though here a pointer takes 8 bytes and not 4, and the stand-ins need room too.
HEAP_BYTES = 240_900


def require_runtime(runtime: str) -> None:
    if runtime == "micropython":
        interpreter()
    elif runtime != "cpython":
        raise BadInput(f"There is no runtime called {runtime!r}: choose cpython or micropython.")


def on_cpython(folder: Path) -> tuple[list[str], Path]:
    """The command, and the flash."""
    flash = folder / "flash"
    flash.mkdir(exist_ok=True)
    return [sys.executable, str(RUNTIME_FOLDER / "boot.py")], flash


def on_micropython(folder: Path) -> tuple[list[str], Path]:
    files = compiled(THIS_COMPUTER)
    for path in RUNTIME_FOLDER.glob("*.py"):
        text = source.fold(path.read_text(encoding="utf-8"))
        files[path.stem + ".mpy"] = compile_module(path.name, text, THIS_COMPUTER)
    # MicroPython looks for its built-in `machine` only after the files beside the script.
    for name, contents in (files | {"start.py": b"import boot\n"}).items():
        path = folder / "firmware" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(contents)
    flash = folder / "flash.img"
    if not flash.exists():
        flash.write_bytes(b"\xff" * (PICO_W_BLOCKS * BLOCK_BYTES))
    return [str(interpreter()), "-X", f"heapsize={HEAP_BYTES}", str(folder / "firmware" / "start.py")], flash
