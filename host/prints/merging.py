"""Merge impressions of one finger into a template that covers more and knows which minutiae are real."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from device.formats.template import (
    ANGLE,
    CELL_PX,
    FIELD_SIDE,
    IS_FORK,
    MAX_QUALITY,
    POINT,
    QUALITY,
    SIDE_PX,
    X,
    Y,
)
from device.recognition.geometry import TURN
from host.prints import engine
from host.prints.record import Field, Places, Print, draft
from host.prints.weaving import SAMPLES, Laid, stored, weave

PULL_PX = 40  # how far a pair's stretch carries
STEADY_PAIRS = 5
SAME_PX = 8  # minutiae this close, and
SAME_RADIANS = 0.45  # this alike in direction, are one
ABSENCE_WEIGHT = 0.7  # of a clear view that lacks a minutia, against one that has it
CONFIRMATION = 0.15  # quality gained from each further view that has it
MIN_QUALITY = 0.1


class Warp(NamedTuple):
    """A rigid motion, bent near each pair so as to fit it."""

    sources: Places
    targets: Places

    @property
    def rotation(self) -> complex:
        turn = complex(np.vdot(self.sources - self.sources.mean(), self.targets - self.targets.mean()))
        return turn / abs(turn)

    def __call__(self, places: Places) -> Places:
        pulls = 1 / (abs(places[..., None] - self.sources) ** 2 + PULL_PX**2) ** 2
        shifts = self.targets - self.rotation * self.sources
        return np.asarray(self.rotation * places + (pulls * shifts).sum(-1) / pulls.sum(-1))

    @property
    def inverse(self) -> "Warp":
        return Warp(self.targets, self.sources)


class View(NamedTuple):
    """An impression, and the warp from it to the template's frame."""

    impression: Print
    warp: Warp

    def field_at(self, places: Places) -> Field:
        clarity, normal, period = self.impression.field_at(self.warp.inverse(places))
        return Field(clarity, normal + np.angle(self.warp.rotation), period)


def places_of(impression: Print) -> Places:
    return np.asarray(impression.points[:, X] + 1j * impression.points[:, Y])


def as_it_is(impression: Print) -> View:
    places = np.append(places_of(impression), (0, SIDE_PX))  # a lone minutia fixes no rotation
    return View(impression, Warp(places, places))


def warp_of(found: engine.Comparison, reference: Print, probe: Print) -> Warp:
    """From the reference to the probe. A few pairs fix no rotation, so their pose adds places round them."""
    ours, theirs = np.transpose(found.pairs)
    sources, targets = places_of(reference)[ours], places_of(probe)[theirs]
    if found.pose and len(ours) < STEADY_PAIRS:
        ring = found.pose.middle + PULL_PX * 1j ** np.arange(4)
        sources, targets = np.append(sources, ring), np.append(targets, [found.pose(place) for place in ring])
    return Warp(sources, targets)


def aligned(impression: Print, known: View, warp: Warp) -> View:
    """Bring an impression into the template's frame, by the warp to it from a view that is already there."""
    return View(impression, Warp(warp.targets, known.warp(warp.sources)))


def centred(views: Sequence[View]) -> list[View]:
    """Move the views so that the template's window holds as much of them as it can."""
    places = np.concatenate([view.warp(places_of(view.impression)) for view in views])
    middle = complex(*(np.percentile(axis, (5, 95)).mean() for axis in (places.real, places.imag)))
    shift = np.round((complex(SIDE_PX, SIDE_PX) / 2 - middle) / CELL_PX) * CELL_PX
    return [View(view.impression, Warp(view.warp.sources, view.warp.targets + shift)) for view in views]


def merge(views: Sequence[View]) -> Print:
    origin = max(view.impression.origin for view in views)
    points, field = _points(views), _field(views)
    plain = engine.with_centres(draft(points, field, origin, len(views)))
    if not all(view.impression.phases for view in views):
        return plain
    laid = [Laid(view.impression, view.warp.inverse(SAMPLES), view.warp.rotation) for view in views]
    wave, agreement = weave(laid, plain.field)
    # Where the scans' ridges disagree, the template's cannot be trusted.
    clarity = plain.field.clarity * agreement.reshape(FIELD_SIDE, 2, -1, 2).mean((1, 3))
    return engine.with_ridges(points, plain.field._replace(clarity=clarity), len(views), stored(wave))


def _field(views: Sequence[View]) -> Field:
    middles = (np.arange(FIELD_SIDE) + 0.5) * CELL_PX
    clarity, normal, period = np.stack([view.field_at(middles + 1j * middles[:, None]) for view in views], 1)
    weight = clarity**2 + 1e-9
    return Field(
        clarity.max(0),
        np.angle((weight * np.exp(2j * normal)).sum(0)) / 2,
        1 / np.average(1 / period, 0, weight),
    )


def _points(views: Sequence[View]) -> NDArray[np.int64]:
    points = np.concatenate([view.impression.points for view in views])
    seen_by = np.repeat(range(len(views)), [len(view.impression.points) for view in views])
    places = np.concatenate([view.warp(places_of(view.impression)) for view in views])
    headings = (
        np.exp(2j * np.pi * points[:, ANGLE] / TURN) * np.array([v.warp.rotation for v in views])[seen_by]
    )
    quality = points[:, QUALITY] / MAX_QUALITY
    clarity = np.array([view.field_at(places).clarity for view in views])

    merged = []
    free = np.ones(len(points), bool)
    for first in np.argsort(-quality, kind="stable"):
        if not free[first]:
            continue
        gaps = abs(places - places[first])
        near = np.flatnonzero(
            free & (gaps < SAME_PX) & (abs(np.angle(headings / headings[first])) < SAME_RADIANS)
        )
        near = near[np.argsort(gaps[near], kind="stable")]
        witnesses, nearest = np.unique(seen_by[near], return_index=True)
        same = near[nearest]
        free[same] = False

        absent = ABSENCE_WEIGHT * (np.delete(clarity[:, first], witnesses) ** 2).sum()
        trust = quality[same].sum() / (len(same) + absent) + CONFIRMATION * (len(same) - 1)
        place = np.round(np.average(places[same], weights=quality[same]))
        if trust >= MIN_QUALITY and 0 <= place.real < SIDE_PX and 0 <= place.imag < SIDE_PX:
            point = np.zeros(POINT, np.int64)
            point[[X, Y]] = place.real, place.imag
            point[ANGLE] = round(np.angle(quality[same] @ headings[same]) * TURN / (2 * np.pi)) % TURN
            point[QUALITY] = min(trust, 1) * MAX_QUALITY
            point[IS_FORK] = points[first, IS_FORK]
            merged.append(point)
    return np.array(merged, np.int64).reshape(-1, POINT)
