"""Fit the knots that turn a raw score into points."""

from collections.abc import Iterator, Sequence

import numpy as np

from device.recognition.matching.calibration import NO_PAIRING
from host.lab.evaluation.network import Rows, add_up
from host.lab.evaluation.rates import Scores
from host.lab.evaluation.trials import ARCHES, Batch

Scored = tuple[Batch, Scores]

DECADES = 5  # the last knot is at 50 points
MIN_EXCEEDING = 10  # impostors above a quantile, for it to count as measured
TAIL_SHARE = 0.005  # of the impostors, whose fall-off is carried on beyond measurement
SPARSE_MINUTIAE = 16
CROWDED_MINUTIAE = 44
MARGIN_DECADES = 0.7  # enough for the hardest sets to stay within bounds when they are left out of the fit


def raw_scores(batch: Batch, weights: Rows) -> Scores:
    """For each comparison, that of its better pairing."""
    scores = np.full(len(batch.genuine), float(NO_PAIRING))
    np.maximum.at(scores, batch.rows, add_up(batch.terms, weights))
    return scores


def impostor_groups(scored: Sequence[Scored]) -> Iterator[tuple[str, Scores]]:
    """The calibration must hold in each of these, not just on average."""
    batches = [batch for batch, _ in scored]
    raw = np.concatenate([scores[~batch.genuine] for batch, scores in scored])
    minutiae = np.concatenate([batch.minutiae[~batch.genuine] for batch in batches])
    sizes = [np.count_nonzero(~batch.genuine) for batch in batches]
    for labels in ([batch.condition for batch in batches], [batch.set_name for batch in batches]):
        for label in dict.fromkeys(labels):
            yield label, raw[np.repeat(np.array(labels) == label, sizes)]
    yield "sparse", raw[minutiae <= SPARSE_MINUTIAE]
    yield "crowded", raw[minutiae >= CROWDED_MINUTIAE]


def fit_knots(batches: Sequence[Batch], weights: Rows) -> tuple[int, ...]:
    """The raw scores worth 0, 10, 20... points, by the worst group at each level."""
    scored = [(batch, raw_scores(batch, weights)) for batch in batches]
    real, arches = (
        [each for each in scored if (each[0].set_name in ARCHES) == made] for made in (False, True)
    )
    # The arches are made to be the worst case, so they are held to the bound itself.
    groups = [(raw, MARGIN_DECADES) for _, raw in impostor_groups(real)]
    groups += [(raw, 0) for _, raw in (impostor_groups(arches) if arches else ())]
    wanted = [
        [_quantile(raw, 10 ** -(level + margin)) for level in range(1, DECADES + 1)]
        for raw, margin in groups
        if len(raw) * TAIL_SHARE >= MIN_EXCEEDING
    ]
    knots = np.max(wanted, axis=0)
    return tuple(np.ceil([2 * knots[0] - knots[1], *knots]).astype(int).tolist())


def _quantile(raw: Scores, share: float) -> float:
    """Measured where enough impostors exceed it. Beyond, the tail is taken to fall off exponentially."""
    measured = max(share, MIN_EXCEEDING / len(raw))
    start = np.quantile(raw, 1 - TAIL_SHARE)
    decay = (raw[raw > start] - start).mean()
    return float(np.quantile(raw, 1 - measured) + decay * np.log(measured / share))
