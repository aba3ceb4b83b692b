"""Puts the power-cut tools where a MicroPython script can import them."""

from pathlib import Path

from host.firmware import source
from host.lab.simulation.board.launch import RUNTIME_FOLDER
from tests.support.rig import Rig, recorded_requests

SUPPORT = Path(__file__).parents[1]
TOOLS = (RUNTIME_FOLDER / "flash.py", SUPPORT / "power" / "cuts.py", SUPPORT / "stand_ins.py")


def with_cuts(folder):
    """Call with the `tmp_path` in which the `micropython` fixture runs its script."""
    for path in TOOLS:
        (folder / path.name).write_text(source.fold(path.read_text(encoding="utf-8")), encoding="utf-8")


def write_flashes(folder, **rosters):
    """Flash each roster in turn to a door here, and save its requests for `replay_requests`."""
    rig = Rig(folder / "rehearsal")
    for name, roster in rosters.items():
        lines = (f"{operation} {body.hex()}\n" for operation, body in recorded_requests(rig, roster))
        (folder / name).write_text("".join(lines))
        rig.settle()
