"""Files that only their owner can read, and that appear whole or not at all."""

import os
import tempfile
from pathlib import Path

from host.errors import RidgelatchError


def write_private(path: Path, content: bytes, *, replace: bool = True) -> None:
    try:
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".ridgelatch-") as scratch:
            draft = Path(scratch, path.name)
            with open(draft, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            (os.replace if replace else os.link)(draft, path)
    except OSError as error:
        raise RidgelatchError(f"Cannot write {path}: {error.strerror}.") from error
