"""Resolutions: the one that the matcher works at, and those that a file may claim."""

from device.formats.template import DPI
from host.errors import BadInput

WORKING_DPI = DPI
MIN_DPI, MAX_DPI = 250, 2400  # ridges cannot be told apart below this, so a lower tag is an editor's default
SAME_WITHIN = 0.01  # tags in dots per cm or per metre never come out at exactly 500 dpi
MAX_SIDE_PX = 1024  # at the working resolution: 52 mm

Dpi = tuple[float, float]  # across, down
USUAL_DPI: Dpi = (WORKING_DPI, WORKING_DPI)


def is_believable(dpi: Dpi) -> bool:
    return all(MIN_DPI * (1 - SAME_WITHIN) <= part <= MAX_DPI * (1 + SAME_WITHIN) for part in dpi)


def choose_dpi(given: float | None, tagged: Dpi | None = None) -> Dpi:
    """What the user said, else a believable tag, else the working resolution."""
    if given is not None and not is_believable((given, given)):
        raise BadInput(f"--dpi must be from {MIN_DPI} to {MAX_DPI}, not {given:g}.")
    dpi = tagged if given is None else (given, given)
    if dpi and is_believable(dpi) and any(abs(part / WORKING_DPI - 1) >= SAME_WITHIN for part in dpi):
        return dpi
    return USUAL_DPI


def to_working_scale(x: float, y: float, dpi: Dpi) -> tuple[int, int]:
    return round(x * WORKING_DPI / dpi[0]), round(y * WORKING_DPI / dpi[1])
