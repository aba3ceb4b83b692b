"""Find the MicroPython unix port, which runs the firmware on this computer."""

import asyncio
import os
import shutil
from contextlib import suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from platformdirs import user_cache_path

from host.errors import Unavailable

SETTING = "RIDGELATCH_MICROPYTHON"
VERSION = "1.29.0"


@cache
def interpreter() -> Path:
    """The program named by the setting, else the one on PATH, else conda-forge's, fetched once."""
    named = os.environ.get(SETTING)
    if found := shutil.which(named or "micropython"):
        return Path(found).absolute()
    if named:
        raise Unavailable(f"{SETTING} names {named!r}, which is not a program: correct or unset it")
    prefix = user_cache_path("ridgelatch", ensure_exists=True) / f"micropython-{VERSION}"
    if not prefix.exists():
        _fetch(prefix)
    return prefix / "bin" / "micropython"


def _fetch(prefix: Path) -> None:
    """Install beside `prefix` and rename, so that nobody ever sees half an installation."""
    with TemporaryDirectory(dir=prefix.parent) as scratch:
        staged = Path(scratch) / prefix.name
        try:
            asyncio.run(_install(staged))
        except ImportError as error:
            raise Unavailable(
                f"MicroPython is not installed: set {SETTING}, or have it fetched by installing Ridgelatch "
                'with an extra, as in `pipx install --force ".[micropython]"`'
            ) from error
        except Exception as error:  # rattler's errors share no other base
            cause = str(error).partition("\n")[0]
            raise Unavailable(
                f"cannot fetch MicroPython from conda-forge ({cause}): install it and set {SETTING}"
            ) from error
        with suppress(OSError):  # another process got there first
            staged.rename(prefix)


async def _install(prefix: Path) -> None:
    import rattler

    wanted = [f"micropython=={VERSION}"]
    packages = await rattler.solve(["conda-forge"], wanted, virtual_packages=rattler.VirtualPackage.detect())
    await rattler.install(packages, prefix, show_progress=False)
