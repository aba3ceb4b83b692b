"""The first release's files, unpacked."""

import json
from pathlib import Path
from zipfile import ZipFile

HERE = Path(__file__).resolve().parent
SECRET = {"RIDGELATCH_PASSPHRASE": "the first release"}
SHOWN = json.loads((HERE / "shown.json").read_text())


def files_in(name):
    with ZipFile(HERE / name) as archive:
        return {path: archive.read(path) for path in archive.namelist()}


def unpack(name, folder):
    with ZipFile(HERE / name) as archive:
        archive.extractall(folder)


def as_then(now, then):
    """`now`, without the keys that have been added since `then`."""
    if isinstance(then, dict):
        return {key: as_then(now[key], value) for key, value in then.items()}
    if isinstance(then, list):
        return [as_then(*pair) for pair in zip(now, then, strict=True)]
    return now
