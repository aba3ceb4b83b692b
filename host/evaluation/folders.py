"""Finds the prints of a set: a folder of files named <finger>_<impression>."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from host.errors import RidgelatchError
from host.prints.reading import SUFFIXES

MAX_PRINTS = 5000  # to a folder, whose pairs grow as the square
NAME = re.compile(r"(\w[\w .-]*)_(\d+)")


class Sample(NamedTuple):
    finger: str
    impression: int
    path: Path


class PrintSet(NamedTuple):
    name: str
    samples: list[Sample]  # by finger, then impression
    ignored: list[Path]  # prints that are named in some other way


def find_sets(folders: Sequence[Path]) -> list[PrintSet]:
    sets = [find_set(folder) for folder in folders]
    name, count = Counter(found.name for found in sets).most_common(1)[0]
    if count > 1:
        raise RidgelatchError(f"{count} folders are named {name}. Give each set a name of its own.")
    return sets


def find_set(folder: Path) -> PrintSet:
    if not folder.is_dir():
        raise RidgelatchError(f"{folder} is not a folder. Name folders of prints.")
    samples: dict[tuple[str, int], Sample] = {}
    ignored = []
    for path in sorted(folder.iterdir()):
        if path.name.startswith(".") or path.suffix.lower() not in SUFFIXES:
            continue
        if not (name := NAME.fullmatch(path.stem)):
            ignored.append(path)
            continue
        key = name[1], int(name[2])
        if key in samples:
            raise RidgelatchError(f"{samples[key].path} and {path.name} are the same impression. Keep one.")
        samples[key] = Sample(*key, path)

    fingers = {finger for finger, _ in samples}
    if not 2 <= len(fingers) < len(samples):
        raise RidgelatchError(
            f"{folder} holds {len(samples)} prints of {len(fingers)} fingers. A set needs several "
            "fingers with several impressions each, in files named like 101_1.png."
        )
    if len(samples) > MAX_PRINTS:
        raise RidgelatchError(f"{folder} holds over {MAX_PRINTS:,} prints. Split it into smaller folders.")
    return PrintSet(folder.resolve().name, sorted(samples.values()), ignored)
