"""Enrolment and search as at a door, from images."""

from typing import NamedTuple

from device.formats.template import USABLE
from host.errors import RidgelatchError
from host.prints import engine
from host.prints.decision import default_threshold
from host.prints.enrolment import enrol


def seen(image):
    """The print, after a module's 4 bits."""
    return engine.extract((image >> 4) * 17)


class Tally(NamedTuple):
    admitted: float  # share of the touches
    mistaken: int  # touches that reached the threshold with another's finger


class Door:
    def __init__(self, impressions_by_finger):
        """A finger that cannot be enrolled is left out, so all its touches are refused."""
        self.templates = {}
        for finger, images in impressions_by_finger.items():
            try:
                self.templates[finger] = enrol([seen(image) for image in images], "abc").template
            except RidgelatchError:
                continue
        self.threshold = default_threshold(len(impressions_by_finger))

    def matches(self, image):
        probe, fingers = seen(image), list(self.templates)
        scores = engine.search(probe, list(self.templates.values())) if probe.verdict == USABLE else {}
        return {fingers[index] for index, score in scores.items() if score >= self.threshold}

    def tally(self, touches):
        results = [(finger, self.matches(image)) for finger, image in touches]
        admitted = sum(finger in found for finger, found in results)
        return Tally(admitted / len(results), sum(bool(found - {finger}) for finger, found in results))
