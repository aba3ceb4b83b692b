"""Opens a print's file, whatever it holds, and names the file in every complaint about it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from host.errors import BadInput, RidgelatchError

MAX_FILE_BYTES = 100_000_000


@contextmanager
def contents_of(path: Path | str) -> Iterator[bytes]:
    try:
        with open(path, "rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
        if not data:
            raise BadInput("the file is empty. Save the print again.")
        if len(data) > MAX_FILE_BYTES:
            raise BadInput(f"the file is over {MAX_FILE_BYTES // 10**6} MB. Crop it to one finger.")
        yield data
    except OSError as error:
        raise BadInput(f"{path}: {error.strerror}. Check the name of the print's file.") from error
    except RidgelatchError as error:
        raise type(error)(f"{path}: {error}") from error
