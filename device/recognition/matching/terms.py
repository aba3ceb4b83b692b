"""The terms of the raw score. Every array of terms or of weights is in this order."""

from device.recognition.geometry import biased
from sensor_drivers.viper import const, ptr16

RIDGES = "ridges run and bend alike"  # their terms offset each other, and mean something only together
# Each with the kind of evidence that `compare` shows it under.
TERMS = {
    "paired_share": "share of minutiae paired",
    "pair_quality": "quality of the pairs",
    "pair_misfit": "misfit of the pairs",
    "unpaired": "minutiae left unpaired",
    "tilt": "rotation",
    "overlap": "overlap",
    "flow_error": "ridge flow differs",
    "period_error": "ridge period differs",
    "pairs": "pairs",
    "resize": "size differs",
    "skin": RIDGES,
    "near_skin": RIDGES,
    "ridges_at_pairs": RIDGES,
    "in_step": RIDGES,
    "agreeing_area": RIDGES,
    "links": RIDGES,
    "long_links": RIDGES,
    "agreement": RIDGES,
    "long_agreement": RIDGES,
    "bend_agreement": RIDGES,
    "long_bend_agreement": RIDGES,
    "spacing": RIDGES,
    "long_spacing": RIDGES,
    "bending": RIDGES,
    "long_bending": RIDGES,
}
TERM_COUNT = const(len(TERMS))
TERM_BITS = const(8)  # fraction bits of terms, weights and raw scores
WHOLE = const(1 << TERM_BITS)
# Some runtimes load a negative word as unsigned, so a term is read as ((term + SIGN) & SIGN_MASK) - SIGN.
SIGN = const(1 << 28)
SIGN_MASK = const(2 * SIGN - 1)

# A table of weights is a small neural network. Each of its rows is a weighted sum of the terms.
ROWS_WEIGHED = const(0)
TERMS_WEIGHED = const(1)
FIRST_ROW = const(2)
SIDE = const(0)  # with 1, a row's sum counts only above 0; with -1, only below; and with 0, always
OFFSET = const(1)
FIRST_WEIGHT = const(2)


def place_of(term: str) -> int:
    return list(TERMS).index(term)


def weights(*rows: tuple[int, ...]) -> ptr16:
    """Rows of one length. Terms beyond their end count for nothing."""
    return biased([len(rows), len(rows[0]) - FIRST_WEIGHT, *(value for row in rows for value in row)])
