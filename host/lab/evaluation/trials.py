"""Genuine and impostor comparisons under many conditions, for fitting and checking the score."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from device.formats.template import IMPRESSIONS_AT
from device.recognition.matching.matcher import explain
from device.recognition.matching.terms import TERM_COUNT, TERMS, WHOLE
from host.errors import BadInput
from host.lab.evaluation.folders import PrintSet
from host.lab.evaluation.protocol import ENROLLED_IMPRESSIONS
from host.lab.simulation.spoilers import marked
from host.prints import engine
from host.prints.enrolment import enrol
from host.prints.reading import read_source
from host.prints.record import Print
from host.prints.window import middle_of
from sensor_drivers.viper import ptr16

Image = NDArray[np.uint8]

SMALL_PX = 192
MAX_FINGERS = 26  # a larger set is cut into parts, since its pairs would swamp the rest

SENSORS: dict[str, Callable[[Image], Image]] = {
    "whole": lambda image: image,
    "small": lambda image: middle_of(image, SMALL_PX, SMALL_PX),
    "dirty": lambda image: marked(image, sensor_seed=1),
}


class Batch(NamedTuple):
    """Comparisons of one kind within one set, a row each."""

    set_name: str
    condition: str
    enrolled: bool  # whether the references are merged fingers
    genuine: NDArray[np.bool_]
    paired: NDArray[np.bool_]  # whether there was any pairing, without which the terms mean nothing
    terms: NDArray[np.float64]
    minutiae: NDArray[np.int64]  # in the sparser of the two prints


class Subject(NamedTuple):
    finger: str
    print: Print


class Sitting(NamedTuple):
    """References and probes to compare, each with each. Mirrored probes are strangers to every finger."""

    set_name: str
    condition: str
    references: list[Subject]
    probes: list[Subject]
    mirrored: list[Subject]


def sittings(prints: PrintSet) -> dict[str, list[Sitting]]:
    """By model: "image" or "minutiae". Images serve for both, the second by dropping all but minutiae."""
    engine.accelerate()
    fingers = [sample.finger for sample in prints.samples]
    sources = [read_source(sample.path) for sample in prints.samples]
    images = [source.image for source in sources if source.image is not None]
    found: dict[str, list[Sitting]] = {"image": [], "minutiae": []}

    def add(
        model: str, condition: str, references: list[Print], probes: list[Print], mirrored: list[Print]
    ) -> None:
        single, touches, strangers = (
            list(map(Subject, fingers, each)) for each in (references, probes, mirrored)
        )
        for gallery in (single, list(_enrolled(single))):
            found[model].append(Sitting(prints.name, condition, gallery, touches, strangers))

    if not images:
        listed = [source.print for source in sources]
        add("minutiae", "files", listed, listed, [_listed(each, mirror=True) for each in listed])
        return found
    for condition, sensor in SENSORS.items():
        upright = [engine.extract(sensor(image)) for image in images]
        mirrored = [engine.extract(sensor(image[:, ::-1])) for image in images]
        add("image", condition, upright, upright, mirrored)
        if condition != "dirty":
            listed, listed_mirrored = list(map(_listed, upright)), list(map(_listed, mirrored))
            add("minutiae", condition, listed, listed, listed_mirrored)
        if condition == "whole":
            add("minutiae", "mixed", upright, listed, listed_mirrored)
    return found


def _listed(whole: Print, mirror: bool = False) -> Print:
    points = whole.minutiae
    if mirror:
        right = max((point.x for point in points), default=0)
        points = [point._replace(x=right - point.x, degrees=180 - point.degrees) for point in points]
    return engine.from_minutiae(points)


def _enrolled(subjects: Sequence[Subject]) -> Iterator[Subject]:
    """Each finger from its first impressions, and again from its last for twice the impostors."""
    for finger in dict.fromkeys(subject.finger for subject in subjects):
        own = [subject.print for subject in subjects if subject.finger == finger]
        for chosen in (own[:ENROLLED_IMPRESSIONS], own[-ENROLLED_IMPRESSIONS:]):
            try:
                yield Subject(finger, Print(enrol(chosen, [finger] * len(chosen)).template))
            except BadInput:
                continue


def run(sitting: Sitting, weights: ptr16) -> Batch:
    """`weights` choose among a comparison's pairings. Enrolled fingers give impostors only."""
    engine.accelerate()
    references = [(finger, bytearray(each.record), len(each.points)) for finger, each in sitting.references]
    enrolled = any(record[IMPRESSIONS_AT] > 1 for _, record, _ in references)
    fingers = list(dict.fromkeys(finger for finger, _ in sitting.probes))
    parts = -(-len(fingers) // MAX_FINGERS)
    part_of = {finger: number % parts for number, finger in enumerate(fingers)}
    rows = []
    for probes in (sitting.probes, sitting.mirrored):
        for position, (finger, probe) in enumerate(probes):
            matcher = engine.prepared(probe)
            for other, record, count in references if enrolled else references[:position]:
                genuine = other == finger
                if part_of[other] != part_of[finger] or genuine and (enrolled or probes is sitting.mirrored):
                    continue
                found = explain(matcher, record, weights)
                terms = [found.terms.get(term, 0) for term in TERMS]
                rows.append((genuine, bool(found.pairs), min(count, len(probe.points)), *terms))
    table = np.array(rows, np.int64).reshape(-1, 3 + TERM_COUNT)
    return Batch(
        sitting.set_name,
        sitting.condition,
        enrolled,
        table[:, 0] > 0,
        table[:, 1] > 0,
        table[:, 3:] / WHOLE,
        table[:, 2],
    )
