"""Finds the prints of a set: a folder of files named <finger>_<impression>."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from host.errors import BadInput
from host.prints.reading import SUFFIXES, why_unreadable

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
    unreadable: list[str]  # why files that are named like impressions were not taken for prints


def find_sets(folders: Sequence[Path]) -> list[PrintSet]:
    sets = [find_set(folder) for folder in folders]
    name, count = Counter(found.name for found in sets).most_common(1)[0]
    if count > 1:
        raise BadInput(f"{count} folders are named {name}. Give each set a name of its own.")
    return sets


def find_set(folder: Path) -> PrintSet:
    if not folder.is_dir():
        raise BadInput(f"{folder} is not a folder. Name folders of prints.")
    files = sorted(path for path in folder.iterdir() if not path.name.startswith(".") and not path.is_dir())
    ignored = [path for path in files if _has_print_suffix(path) and not NAME.fullmatch(path.stem)]
    named: dict[tuple[str, int], list[Path]] = defaultdict(list)
    for path in files:
        if name := NAME.fullmatch(path.stem):
            named[name[1], int(name[2])].append(path)
    if len(named) > MAX_PRINTS:
        raise BadInput(f"{folder} holds over {MAX_PRINTS:,} prints. Split it into smaller folders.")

    samples, unreadable = [], []
    for key, paths in sorted(named.items()):
        # Data sets keep notes beside their prints, so a file with any other suffix is judged by its content.
        prints = list(filter(_has_print_suffix, paths))
        if not prints:
            reasons = {path: why_unreadable(path) for path in paths}
            prints = [path for path in paths if not reasons[path]]
            unreadable += [] if prints else list(filter(None, reasons.values()))
        if len(prints) > 1:
            raise BadInput(f"{prints[0]} and {prints[1].name} are the same impression. Keep one.")
        samples += [Sample(*key, path) for path in prints]

    fingers = {sample.finger for sample in samples}
    if not 2 <= len(fingers) < len(samples):
        raise BadInput(
            f"{folder} holds {len(samples)} prints of {len(fingers)} fingers. A set needs several "
            "fingers with several impressions each, in files named like 101_1.png."
            + (f" Left out {unreadable[0]}" if unreadable else "")
        )
    return PrintSet(folder.resolve().name, samples, ignored, unreadable)


def _has_print_suffix(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES
