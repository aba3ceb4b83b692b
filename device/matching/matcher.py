"""Compares one probe with templates: index, stage 1, stage 2, consolidation."""

from device.buffers import Arena, fill_bytes, fill_words
from device.extraction.verdict import BLANK, PARTIAL, USABLE
from device.geometry import SINES
from device.matching.calibration import NO_PAIRING, model_for, to_score
from device.matching.evidence import TERMS, weigh
from device.matching.index import (
    BIT_NUMBERS,
    INDEX_WORDS,
    MAX_CANDIDATES,
    build_index,
    look_up,
)
from device.matching.listed import store_listed
from device.matching.neighbourhoods import NEIGHBOURHOODS_BYTES, find_neighbours, store_centres
from device.matching.pairing import PAIRING_HALFWORDS, chain_rows, grow
from device.matching.stages import (
    CANDIDATE_BYTES,
    DOOR_RULES,
    MERIT,
    POINTS_HALFWORDS,
    REFERENCE,
    REFERENCE_CENTRE,
    RULES,
    TEST_CENTRE,
    stage_one,
    stage_two,
)
from device.matching.template import (
    COUNT_AT,
    FROM_MODULE,
    IMPRESSIONS_AT,
    MATE,
    ORIGIN_AT,
    POINT,
    TEMPLATE_BYTES,
    VERDICT_AT,
    unpack,
)
from sensor_drivers.viper import const, micropython, ptr8, ptr16, ptr32

# How hard to try follows the stages' rules in one table. The more pairs of centres two prints offer, the
# more vectors a candidate must share: sparse prints need every chance, and crowded ones have many.
PAIRS_BITS = const(4)  # the first two count pairs of centres in 16s
ONE_HIT_PAIRS = const(RULES)
TWO_HIT_PAIRS = const(RULES + 1)
SEEDS = const(RULES + 2)
PATIENCE = const(RULES + 3)
HASTE = const(RULES + 4)  # weigh only pairings that are large for these prints, and the largest so far
THOROUGH = DOOR_RULES + bytes((30, 90, 6, 6, 0))
QUICK = DOOR_RULES + bytes((12, 36, 3, 4, 1))  # for drawing the short list
MIN_PAIRS = const(3)

RANKING_KNOT = const(3)
RANKING_RANGE = const(1 << 16)

# The best pairing's terms follow the present one's, and then come its seed's two points.
BEST_TERMS = const(TERMS)
BEST_SEED = const(2 * TERMS)

MIN_LISTED = const(6)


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
    possible = probe[COUNT_AT] * reference[COUNT_AT] >> PAIRS_BITS
    needed = 1 if possible <= rules[ONE_HIT_PAIRS] else 2 if possible <= rules[TWO_HIT_PAIRS] else 3
    count = int(look_up(reference, index, points, candidates, bit_numbers, end, needed))
    stage_one(vectors, points, candidates, reference, rules, count)
    stage_two(vectors, points, candidates, reference, rules, count)

    best = NO_PAIRING
    fewest = MIN_PAIRS + rules[HASTE] * (needed - 1)
    for attempt in range(rules[SEEDS]):
        chosen = merit = at = 0
        while at < count * CANDIDATE_BYTES:
            if candidates[at + MERIT] > merit:
                seed = REFERENCE + candidates[at + REFERENCE_CENTRE] * POINT
                if attempt and points[seed + MATE] == candidates[at + TEST_CENTRE] * POINT:
                    candidates[at + MERIT] = 0  # part of the last pairing, and would only repeat it
                else:
                    chosen = at
                    merit = candidates[at + MERIT]
            at += CANDIDATE_BYTES
        if not merit:
            break
        candidates[chosen + MERIT] = 0
        seed = REFERENCE + candidates[chosen + REFERENCE_CENTRE] * POINT
        mate = candidates[chosen + TEST_CENTRE] * POINT
        pairs = int(grow(points, pairing, sines, seed, mate, probe_end, end, rules[PATIENCE]))
        if pairs >= fewest:
            if rules[HASTE]:
                fewest = pairs + 1
            raw = int(weigh(points, terms, pairing, reference, probe, weights, sines, probe_end, end))
            if raw > best:
                best = raw
                for term in range(TERMS):
                    terms[BEST_TERMS + term] = terms[term]
                terms[BEST_SEED] = seed
                terms[BEST_SEED + 1] = mate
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
        self.terms = arena.words(BEST_SEED + 2)

    def list_minutiae(self, listed: ptr16, count: int, origin: int) -> int:
        """Make the probe from (x, y, degrees, is_fork) quadruples, best first. Returns the verdict."""
        probe = self.probe
        fill_bytes(probe, 0, TEMPLATE_BYTES, 0)
        kept = store_listed(listed, self.points, probe, count)
        probe[ORIGIN_AT] = origin
        probe[IMPRESSIONS_AT] = 1
        probe[VERDICT_AT] = USABLE if kept >= MIN_LISTED else PARTIAL if kept else BLANK
        return probe[VERDICT_AT]

    def find_centres(self) -> None:
        count = unpack(self.probe, self.points, 0) // POINT
        find_neighbours(self.points, self.terms, self.vectors, self.pairing, count)
        store_centres(self.probe, self.vectors, count)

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
        model = model_for(reference, self.probe)
        raw = self.raw_score(reference, model[0], QUICK)
        # Measured from a knot, so that templates of different kinds rank fairly.
        return max(0, raw - model[1][RANKING_KNOT] + RANKING_RANGE)

    def raw_score(self, reference: ptr8, weights: ptr16, rules: ptr8 = THOROUGH) -> int:
        if not self.accepts(reference):
            return NO_PAIRING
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
        model = model_for(reference, self.probe)
        return to_score(self.raw_score(reference, model[0]), model[1])
