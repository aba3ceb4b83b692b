"""Tables of scores, and the tab-separated files that they are saved as."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from host.errors import BadInput, Conflict
from host.lab.evaluation.rates import Scores, Trials

HEADINGS = {"pairs": "a\tb\tscore\n", "door": "finger\tprobe\tscore\n"}
SUFFIXES = {"pairs": ".tsv", "door": ".door.tsv"}


class Table(NamedTuple):
    """References by row and probes by column."""

    rows: list[str]
    columns: list[str]
    scores: Scores
    is_genuine: NDArray[np.bool]
    is_trial: NDArray[np.bool]

    def trials(self) -> Trials:
        return Trials(
            self.scores[self.is_trial & self.is_genuine], self.scores[self.is_trial & ~self.is_genuine]
        )


def prepare_tables(folder: Path, set_names: list[str]) -> None:
    """Makes the folder, and refuses if a table would replace anything but an earlier one."""
    if folder.exists() and not folder.is_dir():
        raise BadInput(f"{folder} is a file. Name a folder for the scores.")
    for name in set_names:
        for protocol, suffix in SUFFIXES.items():
            path = folder / (name + suffix)
            if suffix == SUFFIXES["door"] and path.stem in set_names:
                raise BadInput(f"The sets {name} and {path.stem} would share a table. Rename one.")
            if path.exists() and not _is_table(path, HEADINGS[protocol].encode()):
                raise Conflict(
                    f"{path} exists, and is no earlier table of scores. Choose another folder, or delete it."
                )
    folder.mkdir(parents=True, exist_ok=True)


def _is_table(path: Path, heading: bytes) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return heading.startswith(file.read(len(heading)))  # an interrupted run may leave less


def write_tables(folder: Path, set_name: str, tables: dict[str, Table]) -> None:
    """One file for each protocol. One that an earlier run left is not allowed to pass for this run's."""
    for protocol, suffix in SUFFIXES.items():
        path = folder / (set_name + suffix)
        path.unlink(missing_ok=True)
        if table := tables.get(protocol):
            with path.open("w", encoding="utf-8", newline="") as file:
                file.write(HEADINGS[protocol])
                for name, scores, is_trial in zip(table.rows, table.scores, table.is_trial, strict=True):
                    cells = zip(table.columns, scores.tolist(), is_trial.tolist(), strict=True)
                    file.writelines(f"{name}\t{probe}\t{score:g}\n" for probe, score, kept in cells if kept)
