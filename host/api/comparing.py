"""Are the prints in two files of one finger?"""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from device.formats.template import FROM_MODULE
from host.errors import RidgelatchError
from host.prints import engine
from host.prints.decision import CLASSIC_THRESHOLD, default_threshold, require_usable
from host.prints.outputs import check_picture, save_picture
from host.prints.reading import read_source


class Ruling(NamedTuple):
    comparison: engine.Comparison
    classic: bool  # whether the classic score decides
    minutiae: tuple[int, int]  # how many the reference and the probe have

    @property
    def threshold(self) -> float:
        return CLASSIC_THRESHOLD if self.classic else default_threshold()

    @property
    def match(self) -> bool:
        return (self.comparison.classic_score if self.classic else self.comparison.score) >= self.threshold

    @property
    def summary(self) -> str:
        scores = f"score {self.comparison.score:g}", f"classic score {self.comparison.classic_score}"
        deciding, other = reversed(scores) if self.classic else scores
        outcome = "Match" if self.match else "No match"
        return f"{outcome}: {deciding}, where {self.threshold:g} is needed ({other})."


def compare_files(
    a: Path,
    b: Path,
    note: Callable[[str], None],
    *,
    dpi: tuple[float | None, float | None] = (None, None),
    classic: bool = False,
    picture: Path | None = None,
) -> Ruling:
    """`a` is the reference. A print that is too poor is an error, but the picture is drawn first."""
    if picture:
        check_picture(picture, (a, b))
    reference, probe = sources = read_source(a, dpi[0]), read_source(b, dpi[1])
    if (reference.print.origin == FROM_MODULE) != (probe.print.origin == FROM_MODULE):
        raise RidgelatchError(
            "A template for a door's fast path compares only with another. Give two prints of one kind."
        )
    for source in sources:
        if source.note:
            note(source.note)
    comparison = engine.compare(reference.print, probe.print)
    ruling = Ruling(comparison, classic, (len(reference.print.minutiae), len(probe.print.minutiae)))
    if picture:
        from host.prints.pictures import draw_comparison

        poor = reference.print.advice or probe.print.advice
        heading = f"Try again: {poor}." if poor else ruling.summary
        save_picture(draw_comparison(sources, (a.name, b.name), comparison, heading), picture)
    require_usable(reference.print, a)
    require_usable(probe.print, b)
    return ruling
