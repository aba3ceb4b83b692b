"""A print or an enrolled finger as the host sees it: a template, with its parts laid open."""

from array import array
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from device.formats import phases as samples
from device.formats import template
from device.formats.template import BLANK, PARTIAL, SMUDGED
from device.recognition.geometry import TURN
from host.errors import BadInput

Places = NDArray[np.complex128]  # x + iy, so that a rotation is a product
Values = NDArray[np.float64]

FIELD_SHAPE = (template.FIELD_SIDE, template.FIELD_SIDE, template.CELL_BYTES)
NEWEST = template.MAGIC + bytes([template.PHASE_VERSION])
UNIT_WAVES = np.exp(2j * np.pi * np.arange(TURN) / TURN)
SECTORS = np.exp(1j * np.pi * (np.arange(samples.SECTOR_MASK + 1) + 0.5) / (samples.SECTOR_MASK + 1))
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
    phases: bytes = b""  # only a scan has them

    @classmethod
    def from_record(cls, record: bytes, phases: bytes = b"") -> Self:
        if record.startswith(template.MAGIC) and record[: template.ORIGIN_AT] > NEWEST:
            raise BadInput("the template is from a newer Ridgelatch; upgrade this one")
        found = cls(bytes(record), phases=phases)
        if not (template.is_sound(record) and found._is_coherent):
            raise BadInput("the template is damaged; restore it from a backup or enrol the finger again")
        return found

    @property
    def _is_coherent(self) -> bool:
        """Another program may have put a right checksum on wrong contents."""
        return (
            self.verdict in (template.USABLE, *ADVICE)
            and bool(self.points[:, template.QUALITY].all())
            and all(max(others) < len(self.points) for others in self.neighbourhoods.values())
        )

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
        if template.holds_phase(self.record):
            shared = np.frombuffer(self.record[template.WAVES_AT : template.FIELD_AT], np.uint8)
            wave = shared.reshape(template.WAVES_SIDE, -1).repeat(2, 0).repeat(2, 1)
        return Field(
            (flow & template.MAX_CLARITY) / template.MAX_CLARITY,
            ((flow >> template.CLARITY_BITS) + 0.5) * np.pi / template.FLOW_STEPS,
            template.WAVE_SCALE / wave.clip(1).astype(float),
        )

    def field_at(self, places: Places) -> Field:
        row, column = (np.floor(axis / template.CELL_PX).astype(int) for axis in (places.imag, places.real))
        inside = (np.minimum(row, column) >= 0) & (np.maximum(row, column) < template.FIELD_SIDE)
        clarity, normal, period = (plane[row * inside, column * inside] for plane in self.field)
        return Field(clarity * inside, normal, period)

    def wave_at(self, places: Places, normal: Places) -> Places:
        """A scan's ridges as clarity × e^(i phase), the phase rising along `normal`. Four samples blend."""
        stored = np.frombuffer(self.phases, np.uint8, offset=samples.SAMPLES_AT)
        field = self.field_at(places)
        seen = field.clarity > 0  # most of a template's window is bare, and is skipped for speed
        places, normal, period = places[seen], normal[seen], field.period_px[seen]
        to_image = (self.phases[samples.RESOLUTION_AT] << samples.RESOLUTION_BITS) / template.DPI
        on_grid = (places * to_image - samples.FIRST_SAMPLE_PX * (1 + 1j)) / samples.SAMPLE_PX
        slope = normal * (TURN * samples.SAMPLE_PX / to_image / period)
        # By row and column of the samples round each place.
        rows, down, nearness_y = _neighbours(on_grid.imag)
        columns, across, nearness_x = _neighbours(on_grid.real)
        sample = stored[rows[:, None] * samples.SAMPLES_SIDE + columns].astype(int)
        sector = sample & samples.SECTOR_MASK
        is_opposed = SECTORS.real[sector] * normal.real + SECTORS.imag[sector] * normal.imag < 0
        carried = np.rint((down * slope.imag)[:, None] + across * slope.real).astype(int)
        angles = (np.where(is_opposed, -sample, sample) + carried) % TURN
        blend = (UNIT_WAVES[angles] * (nearness_y[:, None] * nearness_x) ** 2).sum((0, 1))
        wave = np.zeros(seen.shape, complex)
        wave[seen] = blend * (field.clarity[seen] / abs(blend).clip(1e-9))
        return wave


def _neighbours(on_grid: Values) -> tuple[NDArray[np.int64], Values, Values]:
    """Along one axis: the samples on each side of a place, the way from each to it, and how near each is."""
    before = np.floor(on_grid)
    sides = np.array([before, before + 1] if (on_grid != before).any() else [before])
    return sides.astype(int).clip(0, samples.SAMPLES_SIDE - 1), on_grid - sides, 1 - abs(on_grid - sides)


def with_phase(finished: Print, wave: Places) -> Print:
    """A template of few enough minutiae, given the wave at its samples, counted along its cell's normal."""
    record = bytearray(finished.record)
    cells = np.frombuffer(record, np.uint8)[template.FIELD_AT : template.CHECKSUM_AT].reshape(FIELD_SHAPE)
    clarity = (cells[..., template.FLOW] & template.MAX_CLARITY) / template.MAX_CLARITY
    weights, waves = (
        plane.reshape(template.WAVES_SIDE, 2, -1, 2).sum((1, 3))
        for plane in (clarity, clarity * cells[..., template.WAVE])
    )
    record[template.WAVES_AT : template.FIELD_AT] = (
        np.rint(waves / weights.clip(1e-9)).astype(np.uint8).tobytes()
    )
    levels = 1 << template.PHASE_BITS
    first, second = np.rint(np.angle(wave) * (levels / (2 * np.pi))).astype(int) % levels
    cells[..., template.PHASES] = (first + levels * second) * (clarity > 0)
    template.seal(record, template.PHASE_VERSION)
    return Print(bytes(record))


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
