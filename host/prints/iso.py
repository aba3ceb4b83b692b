"""Finger minutiae records: ISO/IEC 19794-2 of 2005 and 2011, and ANSI INCITS 378 of 2004 and 2009.

They differ in their headers and in the unit of angles. In all, y runs down and angles run anticlockwise.
"""

import struct
from collections.abc import Sequence
from typing import NamedTuple

from host.errors import BadInput
from host.prints.record import Minutia
from host.prints.resolution import WORKING_DPI, Dpi, choose_dpi, is_believable, to_working_scale

MAGIC = b"FMR\0"
VERSION = b" 20\0"  # of ISO's 2005 edition and of ANSI's 2004
LATER_VERSIONS = (b"030\0", b"035\0")  # of both later editions, and of the amendment to ANSI's

# The header of ISO's 2005 edition, which is the one written:
# magic, version, length, equipment, width, height, dots per cm across and down, views, reserved.
HEADER = struct.Struct(">4s4sIHHHHHBx")
VIEW = struct.Struct(">BBBB")  # finger position, view and impression type, quality, minutiae
MINUTIA = struct.Struct(">HHBB")  # type and x, y, angle, quality
EXTENSION = struct.Struct(">H")  # length of the extended data that follows
ISO_2011_HEADER = struct.Struct(">8xIH?")  # length, views, whether they list certificates

ENDING, FORK = 1, 2
TYPE_SHIFT = 14
PLACE_MASK = (1 << TYPE_SHIFT) - 1
ISO_ANGLE_STEPS, ANSI_ANGLE_STEPS = 256, 180
MAX_QUALITY = 100  # 0 means not reported, and so does 254 in the later editions
CM_PER_INCH = 2.54

# nbis-py writes a shorter header of its own, with no resolution, and a lower scale of quality.
NBIS_PY_HEADER_BYTES = 26
NBIS_PY_MAX_QUALITY = 63


class Outline(NamedTuple):
    """What a header says of its record and of the first view."""

    length: int
    views: int
    across: int  # dots per cm
    down: int
    count_at: int  # the minutiae follow their count
    angle_steps: int = ISO_ANGLE_STEPS
    minutia_bytes: int = MINUTIA.size
    max_quality: int = MAX_QUALITY


def read_iso(data: bytes, dpi: float | None = None) -> list[Minutia]:
    """A record of either standard. Its header tells which, so padding makes no difference."""
    try:
        outline = _outline(data)
    except (struct.error, IndexError) as error:
        raise _damaged("it ends within its header") from error
    length, views, across, down, count_at, *_ = outline
    if length > len(data):
        raise _damaged(f"it has {len(data)} of its {length} bytes")
    if views != 1:
        raise BadInput(f"the record holds {views} views of fingers. Export one view to a file.")
    start = count_at + 1
    if length < start or length < (end := start + outline.minutia_bytes * data[count_at]):
        raise _damaged("it is too short for its minutiae")
    if data.find(data[:8], length) >= 0:
        raise BadInput("it holds several records. Save each in a file of its own.")
    tagged = (across * CM_PER_INCH, down * CM_PER_INCH)
    if dpi is None and (across or down) and (across == WORKING_DPI or not is_believable(tagged)):
        raise BadInput(
            f"the record claims an unlikely {across}x{down} dots per cm. Give its resolution with --dpi."
        )
    return _minutiae(data[start:end], outline, choose_dpi(dpi, tagged))


def write_iso(minutiae: Sequence[Minutia], width: int, height: int) -> bytes:
    """One view of an unknown finger, from a plain live scan at 500 dpi."""
    qualities = [max(minutia.quality, 1) for minutia in minutiae]
    body = VIEW.pack(0, 0, sum(qualities) // max(len(qualities), 1), len(minutiae))
    for minutia, quality in zip(minutiae, qualities, strict=True):
        kind = FORK if minutia.is_fork else ENDING
        angle = round(-minutia.degrees * ISO_ANGLE_STEPS / 360) % ISO_ANGLE_STEPS
        body += MINUTIA.pack(kind << TYPE_SHIFT | minutia.x, minutia.y, angle, quality)
    body += EXTENSION.pack(0)
    per_cm = round(WORKING_DPI / CM_PER_INCH)
    return HEADER.pack(MAGIC, VERSION, HEADER.size + len(body), 0, width, height, per_cm, per_cm, 1) + body


def _outline(data: bytes) -> Outline:
    version, high, low = struct.unpack_from(">4x4sHH", data)
    if version in LATER_VERSIONS:
        return _iso_2011(data) if _has_sized_views(data) else _ansi_2009(data)
    if version != VERSION:
        raise BadInput(
            "not a known edition of ISO/IEC 19794-2 or ANSI 378. Export it again as ISO/IEC 19794-2:2005."
        )
    # ISO's length has 4 bytes. ANSI's has 2, or 2 of zero and then 4. Taken for ISO's, it would be either
    # over a megabyte, which no view fills, or less than a header.
    if high >= HEADER.size:
        return _ansi_2004(data, high, 10)
    if high == 0 and low < HEADER.size:
        return _ansi_2004(data, struct.unpack_from(">I", data, 10)[0], 14)
    return _iso_2005(data)


def _iso_2005(data: bytes) -> Outline:
    _, _, length, _, _, _, across, down, views = HEADER.unpack_from(data)
    count_at = NBIS_PY_HEADER_BYTES - 1
    if views == 0 and length == NBIS_PY_HEADER_BYTES + MINUTIA.size * data[count_at]:
        return Outline(length, 1, 0, 0, count_at, max_quality=NBIS_PY_MAX_QUALITY)
    return Outline(length, views, across, down, HEADER.size + VIEW.size - 1)


def _ansi_2004(data: bytes, length: int, after_length: int) -> Outline:
    rest = struct.Struct(">10x HH B x 3x")  # product, equipment and size; resolution; views; a view's start
    across, down, views = rest.unpack_from(data, after_length)
    return Outline(length, views, across, down, after_length + rest.size, ANSI_ANGLE_STEPS)


def _ansi_2009(data: bytes) -> Outline:
    header = struct.Struct(">8x I 7x B x 12x HH")  # the size and resolution have moved into the view
    length, views, across, down = header.unpack_from(data)
    return Outline(length, views, across, down, header.size, ANSI_ANGLE_STEPS)


def _has_sized_views(data: bytes) -> bool:
    """In ISO's 2011 edition alone each view begins with its length, and these add up to the record's."""
    length, views, _ = ISO_2011_HEADER.unpack_from(data)
    at = ISO_2011_HEADER.size
    for _ in range(views):
        at += int.from_bytes(data[at : at + 4])
    return bool(at == length)


def _iso_2011(data: bytes) -> Outline:
    length, views, is_certified = ISO_2011_HEADER.unpack_from(data)
    at = ISO_2011_HEADER.size + 18  # past the view's length, date and equipment
    at += 1 + 5 * data[at]  # qualities
    if is_certified:
        at += 1 + 3 * data[at]
    rest = struct.Struct(">2x HH 5x B")  # finger and view; resolution; impression and size; kind of minutiae
    across, down, kind = rest.unpack_from(data, at)
    if (minutia_bytes := kind >> 4) not in (MINUTIA.size - 1, MINUTIA.size):  # quality may be left out
        raise _damaged(f"it claims {minutia_bytes} bytes to a minutia")
    return Outline(length, views, across, down, at + rest.size, minutia_bytes=minutia_bytes)


def _minutiae(rows: bytes, outline: Outline, dpi: Dpi) -> list[Minutia]:
    step, best = outline.minutia_bytes, outline.max_quality
    fields = [MINUTIA.unpack_from(rows[at : at + step] + b"\0") for at in range(0, len(rows), step)]
    if any(angle > outline.angle_steps for _, _, angle, _ in fields):
        raise _damaged("it holds an impossible angle")
    has_quality = any(quality for *_, quality in fields)
    return [
        Minutia(
            *to_working_scale(type_and_x & PLACE_MASK, y & PLACE_MASK, dpi),
            degrees=-angle * 360 / outline.angle_steps % 360,
            is_fork=type_and_x >> TYPE_SHIFT == FORK,
            quality=min(quality * MAX_QUALITY // best, MAX_QUALITY) if has_quality else MAX_QUALITY,
        )
        for type_and_x, y, angle, quality in fields
    ]


def _damaged(how: str) -> BadInput:
    return BadInput(f"the minutiae record is damaged: {how}. Export or copy it again.")
