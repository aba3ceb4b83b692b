"""When a comparison counts as a match, and when there can be no comparison."""

from pathlib import Path

from device.recognition.matching.calibration import POINT_SCALE, threshold
from device.recognition.parameters import CLASSIC_LIMIT
from host.errors import BadInput
from host.prints.record import Print

CLASSIC_THRESHOLD = CLASSIC_LIMIT + 1


def default_threshold(fingers: int = 1) -> float:
    return threshold(fingers) / POINT_SCALE


def require_usable(found: Print, path: Path) -> None:
    if found.advice:
        raise BadInput(f"{path}: try again: {found.advice}.")
