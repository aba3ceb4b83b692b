"""A print or an enrolled finger as the host sees it: a template, with its parts laid open."""

from array import array
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from device.formats import template
from device.formats.template import BLANK, PARTIAL, SMUDGED
from device.recognition.geometry import TURN
from host.errors import BadInput

FIELD_SHAPE = (template.FIELD_SIDE, template.FIELD_SIDE, template.CELL_BYTES)
ADVICE = {
    BLANK: "no fingerprint was found; wipe the sensor, shade it from the sun and press a finger flat on it",
    SMUDGED: "the ridges are too broken to trust; dry a wet finger, breathe on a dry one, and hold still",
    PARTIAL: "too little of the finger shows; press its pad flat on the middle of the sensor",
}


class Minutia(NamedTuple):
    """At 500 dpi. It points along (cos, sin), with y down, to the side that has more ridges."""

    x: int
    y: int
    degrees: float
    is_fork: bool
    quality: int = 100


class Field(NamedTuple):
    """Ridges in square cells, by row and column."""

    clarity: NDArray[np.float64]  # 0 where there are none, up to 1
    normal: NDArray[np.float64]  # radians across the ridges, under half a turn
    period_px: NDArray[np.float64]


@dataclass(frozen=True)
class Print:
    record: bytes
    corner: tuple[int, int] = (0, 0)  # of the template's window in the image or file

    @classmethod
    def from_record(cls, record: bytes) -> Self:
        version_at = len(template.MAGIC) - 1
        if record.startswith(template.MAGIC[:version_at]) and record[: version_at + 1] > template.MAGIC:
            raise BadInput("the template is from a newer Ridgelatch; upgrade this one")
        if not template.is_sound(record):
            raise BadInput("the template is damaged; restore it from a backup or enrol the finger again")
        return cls(bytes(record))

    @property
    def verdict(self) -> int:
        return self.record[template.VERDICT_AT]

    @property
    def advice(self) -> str | None:
        """Why the print cannot be used and what to do, if it cannot."""
        return ADVICE.get(self.verdict)

    @property
    def origin(self) -> int:
        return template.origin(self.record)

    @cached_property
    def points(self) -> NDArray[np.int64]:
        """The minutiae as the kernels see them, a row each."""
        points = array("H", [0] * template.MAX_MINUTIAE * template.POINT)
        end = template.unpack(bytearray(self.record), points, 0)
        return np.array(points[:end], np.int64).reshape(-1, template.POINT)

    @property
    def minutiae(self) -> list[Minutia]:
        """In the frame of the image or file."""
        left, top = self.corner
        columns = [template.X, template.Y, template.ANGLE, template.QUALITY, template.IS_FORK]
        return [
            Minutia(
                x + left, y + top, angle * 360 / TURN, bool(fork), -(-quality * 100 // template.MAX_QUALITY)
            )
            for x, y, angle, quality, fork in self.points[:, columns].tolist()
        ]

    @property
    def neighbourhoods(self) -> dict[int, list[int]]:
        """Each reference centre's four neighbours, by index."""
        stored = np.frombuffer(self.record[template.MINUTIAE_AT : template.FIELD_AT], np.uint8)
        neighbours = stored.reshape(-1, template.MINUTIA_BYTES)[
            :, template.VECTORS + template.NEIGHBOUR :: template.STORED_VECTOR_BYTES
        ]
        centres = np.flatnonzero(self.points[:, template.IS_CENTRE]).tolist()
        return {centre: neighbours[centre].tolist() for centre in centres}

    @cached_property
    def field(self) -> Field:
        cells = np.frombuffer(self.record[template.FIELD_AT : template.CHECKSUM_AT], np.uint8)
        flow, wave = (cells.reshape(FIELD_SHAPE)[..., at] for at in (template.FLOW, template.WAVE))
        return Field(
            (flow & template.MAX_CLARITY) / template.MAX_CLARITY,
            ((flow >> template.CLARITY_BITS) + 0.5) * np.pi / template.FLOW_STEPS,
            template.WAVE_SCALE / wave.clip(1).astype(float),
        )


def draft(points: NDArray[np.int64], field: Field, origin: int, impressions: int) -> bytes:
    """The inverse of `Print.points` and `Print.field`: a template still without centres and checksum."""
    record = bytearray(template.TEMPLATE_BYTES)
    template.label(record, origin, template.USABLE, impressions)
    template.pack_best(points.astype(np.uint16).ravel().data, record, len(points), template.POINT)
    clarity = np.rint(field.clarity * template.MAX_CLARITY).astype(int)
    steps = (field.normal % np.pi * template.FLOW_STEPS / np.pi).astype(int) % template.FLOW_STEPS
    cells = np.zeros(FIELD_SHAPE)
    cells[..., template.FLOW] = (steps << template.CLARITY_BITS) | clarity
    cells[..., template.WAVE] = np.rint(template.WAVE_SCALE / field.period_px)
    cells[clarity == 0] = 0
    record[template.FIELD_AT : template.CHECKSUM_AT] = cells.astype(np.uint8).tobytes()
    return bytes(record)
