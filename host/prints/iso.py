"""ISO/IEC 19794-2:2005 finger minutiae records. Their y runs down and their angles run anticlockwise."""

import struct
from collections.abc import Sequence

from host.errors import RidgelatchError
from host.prints.record import Minutia
from host.prints.resolution import WORKING_DPI, Dpi, choose_dpi, is_believable, to_working_scale

MAGIC = b"FMR\0"
VERSION = b" 20\0"

# Magic, version, length, equipment, width, height, dots per cm across and down, views, reserved.
HEADER = struct.Struct(">4s4sIHHHHHBx")
VIEW = struct.Struct(">BBBB")  # finger position, view and impression type, quality, minutiae
MINUTIA = struct.Struct(">HHBB")  # type and x, y, angle, quality
EXTENSION = struct.Struct(">H")  # length of the extended data that follows

ENDING, FORK = 1, 2
TYPE_SHIFT = 14
PLACE_MASK = (1 << TYPE_SHIFT) - 1
ANGLE_STEPS = 256
MAX_QUALITY = 100  # 0 means not reported
CM_PER_INCH = 2.54

# nbis-py writes a shorter header of its own, with no resolution, and a lower scale of quality.
NBIS_PY_HEADER_BYTES = 26
NBIS_PY_MAX_QUALITY = 63


def read_iso(data: bytes, dpi: float | None = None) -> list[Minutia]:
    if len(data) < NBIS_PY_HEADER_BYTES:
        raise _damaged("it ends within its header")
    _, version, length, _, _, _, across, down, views = HEADER.unpack_from(data)
    if version != VERSION:
        raise RidgelatchError("not the 2005 edition of ISO/IEC 19794-2. Export it again as that edition.")
    if length > len(data):
        if length >> 16 == len(data):
            raise RidgelatchError("this is an ANSI 378 record. Export it again as ISO/IEC 19794-2:2005.")
        raise _damaged(f"it has {len(data)} of its {length} bytes")

    if views == 0 and length == NBIS_PY_HEADER_BYTES + MINUTIA.size * data[NBIS_PY_HEADER_BYTES - 1]:
        return _minutiae(data[NBIS_PY_HEADER_BYTES:length], NBIS_PY_MAX_QUALITY, choose_dpi(dpi))
    if views != 1:
        raise RidgelatchError(f"the record holds {views} views of fingers. Export one view to a file.")
    start = HEADER.size + VIEW.size
    if length < start or length < (end := start + MINUTIA.size * data[start - 1]):
        raise _damaged("it is too short for its minutiae")
    tagged = (across * CM_PER_INCH, down * CM_PER_INCH)
    if dpi is None and (across or down) and (across == WORKING_DPI or not is_believable(tagged)):
        raise RidgelatchError(
            f"the record claims an unlikely {across}x{down} dots per cm. Give its resolution with --dpi."
        )
    return _minutiae(data[start:end], MAX_QUALITY, choose_dpi(dpi, tagged))


def write_iso(minutiae: Sequence[Minutia], width: int, height: int) -> bytes:
    """One view of an unknown finger, from a plain live scan at 500 dpi."""
    qualities = [max(minutia.quality, 1) for minutia in minutiae]
    body = VIEW.pack(0, 0, sum(qualities) // max(len(qualities), 1), len(minutiae))
    for minutia, quality in zip(minutiae, qualities, strict=True):
        kind = FORK if minutia.is_fork else ENDING
        angle = round(-minutia.degrees * ANGLE_STEPS / 360) % ANGLE_STEPS
        body += MINUTIA.pack(kind << TYPE_SHIFT | minutia.x, minutia.y, angle, quality)
    body += EXTENSION.pack(0)
    per_cm = round(WORKING_DPI / CM_PER_INCH)
    return HEADER.pack(MAGIC, VERSION, HEADER.size + len(body), 0, width, height, per_cm, per_cm, 1) + body


def _minutiae(rows: bytes, max_quality: int, dpi: Dpi) -> list[Minutia]:
    fields = list(MINUTIA.iter_unpack(rows))
    has_quality = any(quality for *_, quality in fields)
    return [
        Minutia(
            *to_working_scale(type_and_x & PLACE_MASK, y & PLACE_MASK, dpi),
            degrees=-angle * 360 / ANGLE_STEPS % 360,
            is_fork=type_and_x >> TYPE_SHIFT == FORK,
            quality=min(quality * MAX_QUALITY // max_quality, MAX_QUALITY) if has_quality else MAX_QUALITY,
        )
        for type_and_x, y, angle, quality in fields
    ]


def _damaged(how: str) -> RidgelatchError:
    return RidgelatchError(f"the ISO record is damaged: {how}. Export or copy it again.")
