"""Where a simulated door keeps its flash, and how other commands find its port while it runs."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from host.errors import Conflict


def board_folder(site: Path, door: str) -> Path:
    return site / "simulated" / door


def discard(site: Path, door: str) -> None:
    with suppress(FileNotFoundError):
        shutil.rmtree(board_folder(site, door))


@contextmanager
def claim(site: Path, door: str) -> Iterator[Callable[[str], object]]:
    """Yields `announce(port)`. The lock dies with the process: the port's name may then be anyone's."""
    _port_file(site, door).parent.mkdir(mode=0o700, exist_ok=True)
    with _port_file(site, door).open("ab", buffering=0) as file:
        if not _lock(file, shared=False):
            raise Conflict(f"Door {door} is already being simulated: use that one, or stop it first.")
        file.truncate(0)
        yield lambda port: file.write(port.encode())


def running_port(site: Path, door: str) -> str | None:
    # Windows has no fcntl, but may have a site that was copied with this file in it.
    with suppress(FileNotFoundError, ModuleNotFoundError), _port_file(site, door).open("rb") as file:
        if not _lock(file, shared=True):
            return file.read().decode() or None
    return None


def _port_file(site: Path, door: str) -> Path:
    return board_folder(site, f".{door}.port")


def _lock(file: IO[bytes], shared: bool) -> bool:
    import fcntl  # Windows lacks it, and runs no simulation

    try:
        fcntl.flock(file, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
