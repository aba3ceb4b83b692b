"""Error rates from scores. A score at or above a threshold is accepted."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Scores = NDArray[np.float64]

FALSE_MATCH_LIMITS = {"1%": 1e-2, "0.1%": 1e-3, "0.01%": 1e-4}


class Trials(NamedTuple):
    genuine: Scores
    impostor: Scores


def pooled(parts: Iterable[Trials]) -> Trials:
    genuine, impostor = zip(*parts, strict=True)
    return Trials(np.concatenate(genuine), np.concatenate(impostor))


def trade_off(trials: Trials) -> tuple[Scores, Scores]:
    """The false-match and false-non-match rates at every threshold, from accepting all to accepting none."""
    scores, rank = np.unique(np.concatenate(trials), return_inverse=True)
    genuine_below, impostor_below = (
        np.bincount(ranks + 1, minlength=len(scores) + 1).cumsum()
        for ranks in np.split(rank, [len(trials.genuine)])
    )
    impostors = len(trials.impostor)
    return (impostors - impostor_below) / impostors, genuine_below / len(trials.genuine)


def error_rates(trials: Trials) -> dict[str, float]:
    """In percent: the equal error rate, and the least FNMR within each limit on the FMR."""
    fmr, fnmr = trade_off(trials)
    nearest = abs(fmr - fnmr).argmin()
    rates = {"EER": (fmr[nearest] + fnmr[nearest]) / 2}
    rates |= {f"FNMR@{label}": fnmr[fmr <= limit].min() for label, limit in FALSE_MATCH_LIMITS.items()}
    return {name: round(100 * float(rate), 2) for name, rate in rates.items()}


def rates_at(trials: Trials, threshold: float) -> dict[str, float]:
    """In percent."""
    return {
        "FNMR": round(100 * float(np.mean(trials.genuine < threshold)), 2),
        "FMR": round(100 * float(np.mean(trials.impostor >= threshold)), 5),
    }
