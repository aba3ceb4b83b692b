"""Join the ridges of several scans into one phase for a template."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from device.formats.phases import FIRST_SAMPLE_PX, SAMPLE_PX, SAMPLES_SIDE
from host.prints.record import Field, Places, Print

_STEPS = np.arange(SAMPLES_SIDE) * SAMPLE_PX + FIRST_SAMPLE_PX
SAMPLES: Places = _STEPS + 1j * _STEPS[:, None]

NUDGES = 4
NEAR_PX, FAR_PX = 14, 40  # a nudge follows the ridges this near, or failing any, this far
FAR_WEIGHT = 0.003
DOUBT = 0.05  # keeps the nudge small where neither reaches the overlap
OVERSHOOT = 1.3  # each nudge corrects only across the ridges, and the blur weakens it


def stored(plane: Places) -> Places:
    """Of a value at every sample, those that a template keeps: each cell's first, and each cell's second."""
    return np.array([plane[::2, ::2], plane[1::2, 1::2]])


STORED_SAMPLES = stored(SAMPLES)


class Laid(NamedTuple):
    """A scan, where each of the template's samples lies in it, and its rotation into the template."""

    scan: Print
    places: Places
    rotation: complex


def weave(scans: Sequence[Laid], field: Field) -> tuple[Places, NDArray[np.float64]]:
    """The wave at each sample, counted along its cell's normal, and how far the scans agree there, up to 1.

    Paired minutiae align two scans to a few px, which may be half a ridge. So each is nudged across its
    ridges until it runs with those before it.
    """
    normal: Places = np.exp(1j * field.normal).repeat(2, 0).repeat(2, 1)
    period = field.period_px.repeat(2, 0).repeat(2, 1)
    woven, weights = np.zeros_like(SAMPLES), np.zeros(SAMPLES.shape)
    for scan, places, rotation in scans:
        for _ in range(NUDGES if weights.any() else 0):
            wave = scan.wave_at(places, normal / rotation)
            both = np.minimum(abs(wave) ** 2, abs(woven))
            lead_px = np.sin(np.angle(wave * woven.conj())) * period / (2 * np.pi)
            places = (
                places - OVERSHOOT * _blurred(both * lead_px * normal) / (_blurred(both) + DOUBT) / rotation
            )
        wave = scan.wave_at(places, normal / rotation)
        woven, weights = woven + wave * abs(wave), weights + abs(wave) ** 2
    return woven, abs(woven) / weights.clip(1e-9)


def _blurred(values: NDArray[np.inexact]) -> NDArray[np.inexact]:
    near, far = (np.exp(-(((_STEPS - _STEPS[:, None]) / reach) ** 2) / 2) for reach in (NEAR_PX, FAR_PX))
    return np.asarray(near @ values @ near + FAR_WEIGHT * far @ values @ far)
