"""The original two-stage score. Chance points add up in it, so it is reported but never opens a door."""

from device.formats.template import COUNT_AT, IS_CENTRE, POINT, unpack
from device.recognition.matching.candidates import (
    CANDIDATE_BYTES,
    HITS,
    POINTS_WON,
    REFERENCE,
    REFERENCE_CENTRE,
    SAME_SIZE,
    TEST_CENTRE,
    stage_one,
    stage_two,
)
from device.recognition.matching.matcher import Matcher
from device.recognition.parameters import CLASSIC_RULES
from sensor_drivers.viper import micropython, ptr8, ptr16


@micropython.viper
def total_points(
    vectors: ptr8, points: ptr16, candidates: ptr8, reference: ptr8, rules: ptr8, count: int
) -> int:
    total = 0
    end = int(unpack(reference, points, REFERENCE))
    for centre in range((end - REFERENCE) // POINT):
        if points[REFERENCE + centre * POINT + IS_CENTRE]:
            for test_centre in range(count):
                candidates[test_centre * CANDIDATE_BYTES + REFERENCE_CENTRE] = centre
                candidates[test_centre * CANDIDATE_BYTES + TEST_CENTRE] = test_centre
                candidates[test_centre * CANDIDATE_BYTES + HITS] = 0  # keeps the merit within a byte
            stage_one(vectors, points, candidates, reference, rules, count, SAME_SIZE)
            stage_two(vectors, points, candidates, reference, rules, count)
            for test_centre in range(count):
                won = candidates[test_centre * CANDIDATE_BYTES + POINTS_WON]
                if won:
                    total += won
                    break  # the first candidate that scores settles this centre
    return total


def classic_score(matcher: Matcher, reference: ptr8) -> int:
    if not matcher.accepts(reference):
        return 0
    count = matcher.probe[COUNT_AT]
    return total_points(matcher.vectors, matcher.points, matcher.candidates, reference, CLASSIC_RULES, count)
