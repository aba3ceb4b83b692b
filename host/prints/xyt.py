"""NBIS .xyt files: a line of x, y, angle and perhaps quality for each minutia, with no types.

mindtct writes two conventions and does not say which. Its own has y up, angles from 0 to 359 and directions
opposite to ISO's. With -m1 it has y down and ISO's directions, in steps of 2 degrees from 0 to 179.
"""

import re

from host.errors import BadInput
from host.prints.iso import MAX_QUALITY
from host.prints.record import Minutia
from host.prints.resolution import choose_dpi, to_working_scale

MAX_LINES = 2000
MINDTCT_STEP_DEGREES = 11.25
LINE = re.compile(r"(\d{1,5})\s+(\d{1,5})\s+(\d{1,3})(?:\s+(\d{1,3}))?", re.ASCII)


def read_xyt(data: bytes, dpi: float | None = None) -> list[Minutia]:
    rows = _rows(data.decode("utf-8-sig", errors="replace"))
    if _is_m1([angle for _, _, angle, _ in rows]):
        rows = [(x, y, -2 * angle, quality) for x, y, angle, quality in rows]
    else:
        # The image's height is not in the file, so the minutiae are flipped where they lie.
        flip = min(row[1] for row in rows) + max(row[1] for row in rows)
        rows = [(x, flip - y, 180 - angle, quality) for x, y, angle, quality in rows]
    scale = choose_dpi(dpi)
    has_quality = any(row[3] for row in rows)
    return [
        Minutia(*to_working_scale(x, y, scale), angle % 360, False, quality if has_quality else MAX_QUALITY)
        for x, y, angle, quality in rows
    ]


def _rows(text: str) -> list[tuple[int, int, int, int]]:
    if text.count("\n") > MAX_LINES:
        raise BadInput(f"over {MAX_LINES} lines is too many for one finger. Keep one print to a file.")
    rows = []
    for number, line in enumerate(map(str.strip, text.splitlines()), 1):
        if not line or line.startswith("#"):
            continue
        if fields := LINE.fullmatch(line):
            x, y, angle, quality = map(int, fields.groups("0"))
        if not fields or angle > 360 or quality > MAX_QUALITY:
            raise BadInput(
                f"line {number} is {line[:30]!r}. Write whole numbers with spaces between, in UTF-8: "
                "x, y, an angle up to 359 and perhaps a quality up to 100."
            )
        rows.append((x, y, angle, quality))
    if not rows:
        raise BadInput("the file lists no minutiae. Scan the finger again.")
    return rows


def _is_m1(angles: list[int]) -> bool:
    """Angles in mindtct's own convention lie within a degree of its steps, so a few may fit both."""
    if max(angles) >= 180:
        return False
    if all((angle + 1) % MINDTCT_STEP_DEGREES < 2 for angle in angles):
        raise BadInput(
            "its angles fit mindtct's output both with and without -m1. Use the image or an ISO record."
        )
    return True
