"""Extraction and comparison on this computer, beside NIST's NBIS, on one thread and the same prints."""

import time
from itertools import permutations

import nbis

from host.prints import engine
from host.prints.images import read_image
from tests.benchmarks import prints

FINGERS = 12
IMPRESSIONS = 4
ROUNDS = 3


def measure():
    """Both sides extract from PNG files, and compare templates made beforehand, one pair a call."""
    paths = [path for files in prints.fingers()[:FINGERS] for path in files[:IMPRESSIONS]]
    settings = nbis.NbisExtractorSettings(
        min_quality=0.0, get_center=False, check_fingerprint=False, compute_nfiq2=False, ppi=None
    )
    extractor = nbis.new_nbis_extractor(settings)
    sides = {
        "ours": (lambda path: engine.extract(read_image(path)), engine.compare),
        "nbis": (
            lambda path: extractor.extract_minutiae(path.read_bytes()),
            lambda one, two: one.compare(two),
        ),
    }
    figures = {}
    for side, (extract, compare) in sides.items():
        templates = [extract(path) for path in paths]
        figures[f"host_extract_ms_{side}"] = _mean_ms(extract, [(path,) for path in paths])
        figures[f"host_compare_ms_{side}"] = _mean_ms(compare, list(permutations(templates, 2)))
    for work in ("extract", "compare"):
        figures[f"host_{work}_vs_nbis"] = figures[f"host_{work}_ms_nbis"] / figures[f"host_{work}_ms_ours"]
    return figures


def _mean_ms(function, calls):
    """Processor time a call in the best round, so that neither compiling nor other programs count."""

    def one_round():
        started = time.process_time()
        for arguments in calls:
            function(*arguments)
        return time.process_time() - started

    return min(one_round() for _ in range(ROUNDS)) * 1000 / len(calls)
