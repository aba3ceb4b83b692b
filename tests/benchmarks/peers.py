"""Extraction and comparison on this computer, beside NIST's NBIS, on one thread and the same prints."""

import time
import timeit
from itertools import combinations

from host.lab.simulation.sensors.module_minutiae import nbis_extractor
from host.prints import engine
from host.prints.images import read_image
from tests.benchmarks import prints

FINGERS = 12
IMPRESSIONS = 4
ROUNDS = 3


def measure():
    """Both sides extract from PNG files, then score every pair of their own templates."""
    paths = [path for files in prints.fingers()[:FINGERS] for path in files[:IMPRESSIONS]]
    extractor = nbis_extractor()

    def our_extraction():
        return [engine.extract(read_image(path)) for path in paths]

    def their_extraction():
        return [extractor.extract_minutiae(path.read_bytes()) for path in paths]

    ours, theirs = our_extraction(), their_extraction()
    pairs = list(combinations(theirs, 2))
    figures = {
        "host_extract_ms_ours": _best_ms(our_extraction) / len(paths),
        "host_extract_ms_nbis": _best_ms(their_extraction) / len(paths),
        "host_compare_ms_ours": _best_ms(lambda: engine.compare_all(ours)) / len(pairs),
        "host_compare_ms_nbis": _best_ms(lambda: [one.compare(two) for one, two in pairs]) / len(pairs),
    }
    for work in ("extract", "compare"):
        figures[f"host_{work}_vs_nbis"] = figures[f"host_{work}_ms_nbis"] / figures[f"host_{work}_ms_ours"]
    return figures


def _best_ms(work):
    """Processor time in the best round, so that neither compiling nor other programs count."""
    return min(timeit.repeat(work, timer=time.process_time, repeat=ROUNDS, number=1)) * 1000
