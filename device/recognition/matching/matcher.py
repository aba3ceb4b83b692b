"""Matching in outline: look up candidates, test them in two stages, grow the best, weigh the pairings."""

from typing import NamedTuple

from device.formats.template import (
    BLANK,
    COUNT_AT,
    FROM_MODULE,
    MATE,
    ORIGIN_AT,
    PARTIAL,
    POINT,
    TEMPLATE_BYTES,
    USABLE,
    VERDICT_AT,
    label,
    pack_centres,
    unpack,
)
from device.recognition.buffers import Arena, fill_bytes, fill_words
from device.recognition.geometry import SINES
from device.recognition.matching.calibration import KNOT_STEP, NO_PAIRING, POINT_SCALE, model_for, to_score
from device.recognition.matching.candidates import (
    CANDIDATE_BYTES,
    POINTS_HALFWORDS,
    REFERENCE,
    REFERENCE_CENTRE,
    TEST_CENTRE,
    stage_one,
    stage_two,
    take_seed,
)
from device.recognition.matching.evidence import weigh
from device.recognition.matching.index import BIT_NUMBERS, INDEX_WORDS, build_index, look_up
from device.recognition.matching.listed import store_listed
from device.recognition.matching.neighbourhoods import (
    NEIGHBOURHOOD_BYTES,
    NEIGHBOURHOODS_BYTES,
    find_neighbours,
)
from device.recognition.matching.pairing import (
    BEST_MATE,
    BEST_SEED,
    PAIRED,
    PAIRING_HALFWORDS,
    chain_rows,
    grow,
)
from device.recognition.matching.terms import TERM_COUNT, TERMS, place_of
from device.recognition.parameters import (
    DOOR_RULES,
    MAX_CANDIDATES,
    MIN_MINUTIAE,
    MIN_PAIRS,
    QUICK,
    RANKING_POINTS,
    TEST_NEIGHBOURS,
    THOROUGH,
)
from device.recognition.rule_tables import HASTE, ONE_HIT_PAIRS, PAIRS_BITS, PATIENCE, SEEDS, TWO_HIT_PAIRS
from sensor_drivers.viper import const, micropython, ptr8, ptr16, ptr32

RANKING_KNOT = const(RANKING_POINTS * POINT_SCALE // KNOT_STEP)
RANKING_RANGE = const(1 << 16)  # keeps the promise of any pairing above 0


@micropython.viper
def match(
    candidates: ptr8,
    points: ptr16,
    reference: ptr8,
    probe: ptr8,
    vectors: ptr8,
    index: ptr32,
    pairing: ptr16,
    terms: ptr32,
    weights: ptr16,
    rules: ptr8,
    bit_numbers: ptr8,
    sines: ptr16,
) -> int:
    """The raw score of the best pairing grown from the few best candidates."""
    probe_end = probe[COUNT_AT] * POINT
    end = int(unpack(reference, points, REFERENCE))
    possible = (probe[COUNT_AT] * reference[COUNT_AT]) >> PAIRS_BITS
    needed = 1 if possible <= rules[ONE_HIT_PAIRS] else 2 if possible <= rules[TWO_HIT_PAIRS] else 3
    count = int(look_up(reference, index, points, candidates, bit_numbers, end, needed))
    stage_one(vectors, points, candidates, reference, rules, count)
    stage_two(vectors, points, candidates, reference, rules, count)

    best = NO_PAIRING
    fewest = MIN_PAIRS + rules[HASTE] * (needed - 1)
    for attempt in range(rules[SEEDS]):
        chosen = int(take_seed(candidates, points, count, attempt))
        if chosen < 0:
            break
        seed = REFERENCE + candidates[chosen + REFERENCE_CENTRE] * POINT
        mate = candidates[chosen + TEST_CENTRE] * POINT
        pairs = int(grow(points, pairing, sines, seed, mate, probe_end, end, rules[PATIENCE]))
        if pairs >= fewest:
            if rules[HASTE]:
                fewest = pairs + 1
            raw = int(weigh(points, terms, pairing, reference, probe, weights, sines, probe_end, end))
            if raw > best:
                best = raw
                pairing[BEST_SEED] = seed
                pairing[BEST_MATE] = mate
    return best


class Matcher:
    """Allocates nothing once built."""

    def __init__(self, arena: Arena, probe: bytearray) -> None:
        self.probe = probe
        self._index = arena.words(INDEX_WORDS)
        self.points = arena.halfwords(POINTS_HALFWORDS)
        self.vectors = arena.bytes(NEIGHBOURHOODS_BYTES)
        self.candidates = arena.bytes(MAX_CANDIDATES * CANDIDATE_BYTES)
        self.pairing = arena.halfwords(PAIRING_HALFWORDS)
        self.terms = arena.words(max(TERM_COUNT, TEST_NEIGHBOURS + 1))  # also sorts neighbours
        self.reference = arena.bytes(TEMPLATE_BYTES)  # for the caller to read a template into

    def list_minutiae(self, listed: ptr16, count: int, origin: int) -> int:
        """Make the probe from (x, y, degrees, is_fork) quadruples, best first. Returns the verdict."""
        fill_bytes(self.probe, 0, TEMPLATE_BYTES, 0)
        kept = store_listed(listed, self.points, self.probe, count)
        return label(self.probe, origin, USABLE if kept >= MIN_MINUTIAE else PARTIAL if kept else BLANK)

    def find_centres(self) -> None:
        count = unpack(self.probe, self.points, 0) // POINT
        find_neighbours(self.points, self.terms, self.vectors, self.pairing, count)
        pack_centres(self.probe, self.vectors, count, NEIGHBOURHOOD_BYTES)

    def prepare(self) -> None:
        """Work that is done once for a probe, however many templates follow."""
        self.find_centres()
        count = self.probe[COUNT_AT]
        chain_rows(self.points, self.pairing, count * POINT)
        fill_words(self._index, 0, INDEX_WORDS, 0)
        build_index(self._index, self.vectors, DOOR_RULES, count)

    def accepts(self, reference: ptr8) -> bool:
        """A module's own minutiae have another geometry than an image's, and never meet them."""
        probe = self.probe
        comparable = (reference[ORIGIN_AT] == FROM_MODULE) == (probe[ORIGIN_AT] == FROM_MODULE)
        return comparable and reference[VERDICT_AT] == USABLE and probe[VERDICT_AT] == USABLE

    def promise(self, reference: ptr8) -> int:
        """A rough score that ranks templates for the short list, or -1 for one that cannot match."""
        if not self.accepts(reference):
            return -1
        weights, knots = model_for(reference, self.probe)
        raw = self.raw_score(reference, weights, QUICK)
        # Measured from a knot, so that templates of different kinds rank fairly.
        return max(0, raw - knots[RANKING_KNOT] + RANKING_RANGE)

    def raw_score(self, reference: ptr8, weights: ptr16, rules: ptr8) -> int:
        """For a reference that this accepts."""
        return match(
            self.candidates,
            self.points,
            reference,
            self.probe,
            self.vectors,
            self._index,
            self.pairing,
            self.terms,
            weights,
            rules,
            BIT_NUMBERS,
            SINES,
        )

    def score(self, reference: ptr8) -> int:
        """In hundredths of a point."""
        if not self.accepts(reference):
            return 0
        weights, knots = model_for(reference, self.probe)
        return to_score(self.raw_score(reference, weights, THOROUGH), knots)


class Evidence(NamedTuple):
    raw_score: int
    pairs: list[tuple[int, int]]  # indices into the reference's and the probe's minutiae, seed first
    terms: dict[str, int]  # by the names in TERMS


def explain(matcher: Matcher, reference: ptr8, weights: ptr16) -> Evidence:
    """What a thorough comparison found, if anything. Not a method, so that the build leaves it out."""
    raw = matcher.raw_score(reference, weights, THOROUGH) if matcher.accepts(reference) else NO_PAIRING
    if raw == NO_PAIRING:
        return Evidence(raw, [], {})
    # Later seeds have overwritten the best pairing, so grow it again.
    points, pairing, probe = matcher.points, matcher.pairing, matcher.probe
    ends = probe[COUNT_AT] * POINT, REFERENCE + reference[COUNT_AT] * POINT
    count = grow(points, pairing, SINES, pairing[BEST_SEED], pairing[BEST_MATE], *ends, THOROUGH[PATIENCE])
    weigh(points, matcher.terms, pairing, reference, probe, weights, SINES, *ends)
    paired = [pairing[PAIRED + number] for number in range(count)]
    pairs = [((point - REFERENCE) // POINT, points[point + MATE] // POINT) for point in paired]
    return Evidence(raw, pairs, {term: matcher.terms[place_of(term)] for term in TERMS})
