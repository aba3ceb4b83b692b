"""Turn a few impressions into one finger's template, or say plainly why not."""

from collections.abc import Sequence
from functools import cache
from itertools import combinations
from statistics import mean
from typing import NamedTuple

from device.matching.calibration import POINT_SCALE, threshold
from host.errors import RidgelatchError
from host.prints import engine, merging
from host.prints.record import Print

MIN_IMPRESSIONS = 2
MAX_IMPRESSIONS = 16
# Another finger reaches this in 1 of 100 tries at most. More would turn away too many true impressions.
SAME_FINGER_SCORE = 20
# A poorer or smaller impression than this often fails to match its own finger.
SHARP_QUALITY = 30
SHARP_MINUTIAE = 15
# Mistaking a new finger for an enrolled one bars it for good, so that takes more than opening a door.
DUPLICATE_ONE_IN = 100_000


class Enrolment(NamedTuple):
    template: bytes
    notes: list[str]


def enrol(prints: Sequence[Print], labels: Sequence[str]) -> Enrolment:
    """`labels` name the impressions in messages."""
    if len(prints) > MAX_IMPRESSIONS:
        raise RidgelatchError(
            f"{len(prints)} impressions are too many; give 3 to {MAX_IMPRESSIONS} of one finger"
        )
    poor = [f"{label}: {each.advice}" for label, each in zip(labels, prints, strict=True) if each.advice]
    usable = {each.record: label for label, each in zip(labels, prints, strict=True) if not each.advice}
    if len(usable) < MIN_IMPRESSIONS:
        raise RidgelatchError(
            poor[0] if poor else "one impression is too few; give three different ones of the same finger"
        )

    compare = cache(engine.compare)  # each round asks again about the last round's pairs
    waiting = [Print(record) for record in usable]
    scores = {(a, b): compare(a, b).score for a, b in combinations(waiting, 2)}
    anchor = max(waiting, key=lambda each: sum(score for pair, score in scores.items() if each in pair))
    waiting.remove(anchor)
    views = [merging.as_it_is(anchor)]
    merged = anchor
    while waiting:
        known = views if merged is anchor else [*views, merging.as_it_is(merged)]
        links = [(compare(view.impression, each), view, each) for view in known for each in waiting]
        comparison, view, closest = max(links, key=lambda link: link[0].score)
        if comparison.score < SAME_FINGER_SCORE:
            break
        waiting.remove(closest)
        views = merging.centred([*views, merging.aligned(closest, view, comparison.pairs)])
        merged = merging.merge(views)

    for each in waiting:
        if len(views) < MIN_IMPRESSIONS or _is_sharp(each):
            raise RidgelatchError(
                f"{usable[each.record]} does not look like the same finger as {usable[anchor.record]}; "
                "give impressions of one finger, each pressed flat on the middle of the sensor"
            )
        poor.append(f"{usable[each.record]}: it is too poor to tell whether it is the same finger")
    return Enrolment(merged.record, [f"left out {reason}" for reason in poor])


def _is_sharp(impression: Print) -> bool:
    """Good enough that failing to match the others means another finger, or another part of one."""
    qualities = [minutia.quality for minutia in impression.minutiae]
    return len(qualities) >= SHARP_MINUTIAE and mean(qualities) >= SHARP_QUALITY


def already_enrolled(prints: Sequence[Print], templates: Sequence[bytes]) -> int | None:
    """The index of the template that these impressions would be taken for, if any."""
    found = [(score, index) for each in prints for index, score in engine.search(each, templates).items()]
    score, index = max(found, default=(0, None))
    return index if score * POINT_SCALE >= threshold(len(templates), DUPLICATE_ONE_IN) else None
