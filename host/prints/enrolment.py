"""Turn a few impressions into one finger's template, or say plainly why not."""

from collections.abc import Sequence
from functools import cache
from itertools import combinations
from typing import NamedTuple

from device.recognition.matching.calibration import DEFAULT_ONE_IN, POINT_SCALE, threshold
from host.errors import BadInput
from host.prints import engine, merging
from host.prints.fixed_marks import without_fixed_marks
from host.prints.record import Print

MIN_IMPRESSIONS = 2
ENOUGH_IMPRESSIONS = 3
MAX_IMPRESSIONS = 16
FEW_MINUTIAE = 15
MAJORITY = 2  # the impressions kept must be this many times as many as those of any other finger
# Mistaking a new finger for an enrolled one bars it for good, so that takes more than opening a door.
DUPLICATE_ONE_IN = 100_000


class Enrolment(NamedTuple):
    template: bytes
    notes: list[str]
    kept: list[int]  # which impressions are in the template
    weakness: str | None  # why its owner may often be refused


class Agreeing(NamedTuple):
    """Impressions that agree."""

    members: list[Print]
    merged: Print


class Sorter:
    """Finds the impressions that are of one finger.

    Each comparison is another chance for a stranger, just as each finger on a door is. So the bar is the
    threshold of a door with as many fingers as an impression can get comparisons.
    """

    def __init__(self, impressions: int, one_in: int) -> None:
        with_each_other, with_merged = impressions - 1, impressions - 2
        self.bar = threshold(with_each_other + with_merged, one_in) / POINT_SCALE
        # Where no pair reaches the bar, nothing merged is ever compared, so the chances are fewer.
        self.lone_pair_bar = threshold(with_each_other, one_in) / POINT_SCALE
        self._compare = cache(engine.explain)

    def groups(self, prints: Sequence[Print]) -> list[Agreeing]:
        """Largest first. An impression that agrees with no other is in none."""
        group = self._grown(prints)
        if not group:
            return []
        rest = self.groups([each for each in prints if each not in group.members])
        return sorted([group, *rest], key=lambda each: -len(each.members))

    def _grown(self, prints: Sequence[Print]) -> Agreeing | None:
        """From the best pair, by adding whichever impression agrees best with a member or with them all."""
        links = {pair: self._compare(*pair) for pair in combinations(prints, 2)}
        best = max(links, key=lambda pair: links[pair].score, default=None)
        if not best or links[best].score < self.lone_pair_bar:
            return None
        is_lone = links[best].score < self.bar
        # The template takes its frame from the one of the two that is more like the rest.
        merged = max(best, key=lambda each: sum(link.score for pair, link in links.items() if each in pair))
        views = [merging.as_it_is(merged)]
        waiting = [each for each in (best if is_lone else prints) if each != merged]
        while waiting:
            known = views
            if len(views) > 1:
                links |= {(merged, each): self._compare(merged, each) for each in waiting}
                known = [*views, merging.as_it_is(merged)]
            offers = [
                (_link(links, view.impression, each).score, view, each) for view in known for each in waiting
            ]
            score, view, closest = max(offers, key=lambda offer: offer[0])
            if score < self.bar and not is_lone:
                break
            waiting.remove(closest)
            views = merging.centred(
                [*views, merging.aligned(closest, view, _warp(links, view.impression, closest))]
            )
            merged = merging.merge(views)
        return Agreeing([view.impression for view in views], merged)


def _link(links: dict[tuple[Print, Print], engine.Comparison], known: Print, new: Print) -> engine.Comparison:
    """Two impressions are compared one way round only, since the other way would be a further chance."""
    return links.get((known, new)) or links[new, known]


def _warp(links: dict[tuple[Print, Print], engine.Comparison], known: Print, new: Print) -> merging.Warp:
    if (known, new) in links:
        return merging.warp_of(links[known, new], known, new)
    return merging.warp_of(links[new, known], new, known).inverse


def enrol(prints: Sequence[Print], labels: Sequence[str], one_in: int = DEFAULT_ONE_IN) -> Enrolment:
    """`labels` name the impressions in messages. A stranger's is merged once in `one_in` at most."""
    if len(prints) > MAX_IMPRESSIONS:
        raise BadInput(f"{len(prints)} impressions are too many; give 3 to {MAX_IMPRESSIONS} of one finger")
    reasons = [f"{label}: {each.advice}" for label, each in zip(labels, prints, strict=True) if each.advice]
    usable = {
        Print(without_fixed_marks(each, prints).record, phases=each.phases): index
        for index, each in enumerate(prints)
        if not each.advice
    }
    if len(usable) < MIN_IMPRESSIONS:
        raise BadInput(
            reasons[0]
            if reasons
            else "one impression, or copies of it, is too few; give three different ones of the same finger"
        )
    named = {each: labels[index] for each, index in usable.items()}
    group = the_finger(Sorter(len(usable), one_in).groups(list(usable)), named)
    made = outcome(group, named)
    reasons += [
        f"{labels[index]}: it is the same image as another"
        for index, each in enumerate(prints)
        if not each.advice and index not in usable.values()
    ]
    notes = [*(f"left out {reason}" for reason in reasons), *made.notes]
    return made._replace(notes=notes, kept=sorted(usable[each] for each in group.members))


def outcome(finger: Agreeing, labels: dict[Print, str]) -> Enrolment:
    """`labels` has every usable impression."""
    members = finger.members
    notes = [
        f"left out {label}: it does not look like the same finger as {listed(members, labels)}"
        for each, label in labels.items()
        if each not in members
    ]
    weakness = None
    if len(members) < ENOUGH_IMPRESSIONS:
        weakness = "it is made from only two impressions"
    elif len(members) <= len(notes):
        weakness = f"only {len(members)} of its {len(labels)} impressions agree"
    elif len(finger.merged.points) < FEW_MINUTIAE:
        weakness = "it shows little detail"
    kept = [index for index, each in enumerate(labels) if each in members]
    return Enrolment(finger.merged.record, notes, kept, weakness)


def stands_out(groups: Sequence[Agreeing]) -> bool:
    return len(groups) < 2 or len(groups[0].members) >= MAJORITY * len(groups[1].members)


def the_finger(groups: Sequence[Agreeing], labels: dict[Print, str]) -> Agreeing:
    """The largest group, unless there is none or another comes near it."""
    advice = "use one finger, pressed flat on the middle of the sensor without twisting"
    if not groups:
        raise BadInput(f"{listed(list(labels), labels)} do not look like the same finger; {advice}")
    if not stands_out(groups):
        most, rivals = (listed(group.members, labels) for group in groups[:2])
        raise BadInput(f"{rivals} do not look like the same finger as {most}; {advice}")
    return groups[0]


def listed(prints: Sequence[Print], labels: dict[Print, str]) -> str:
    *first, last = (label for each, label in labels.items() if each in prints)
    return f"{', '.join(first)} and {last}" if first else last


def already_enrolled(prints: Sequence[Print], templates: Sequence[bytes]) -> int | None:
    """The index of the template that these impressions would be taken for, if any."""
    found = [(score, index) for each in prints for index, score in engine.search(each, templates).items()]
    score, index = max(found, default=(0, None))
    return index if score * POINT_SCALE >= threshold(len(templates), DUPLICATE_ONE_IN) else None
