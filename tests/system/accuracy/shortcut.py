"""Prints how character files fare: simulated ones for docs/modules.md, and real ones for docs/files.md."""

import zlib

import numpy as np

from device.credentials.shortcut import SHARE_MARGIN
from device.formats.template import FROM_MODULE
from device.recognition.matching.calibration import POINT_SCALE, threshold
from device.recognition.matching.matcher import MODULE_MARGIN
from host.lab.evaluation import refit, trials
from host.lab.evaluation.conditions import CONDITIONS
from host.lab.evaluation.folders import find_set
from host.lab.simulation.sensors.module_minutiae import as_probe
from host.prints import engine, enrolment
from host.prints.ef01_files import read_character_file
from host.prints.images import read_image
from host.prints.record import Print
from tests.support.data import DATA


def batches(folder):
    found, (_, as_sent) = find_set(folder), CONDITIONS["whole"]
    images = [as_sent(read_image(each.path), zlib.crc32(each.path.name.encode())) for each in found.samples]
    files = ([as_probe(image[:, ::step]) for image in images] for step in (1, -1))
    fingers = [each.finger for each in found.samples]
    return trials._batches("minutiae", found.name, "files", fingers, [*map(engine.extract, images)], *files)


def report(label, scored):
    """Simulated files are scored on sets left out of the fit, less the reserve."""
    own, others = (
        np.concatenate([points[batch.genuine == wanted] for batch, points in scored]) * POINT_SCALE
        - MODULE_MARGIN
        for wanted in (True, False)
    )
    passing = [f"{100 * np.mean(own >= threshold(size) + SHARE_MARGIN):.0f}%" for size in refit.DOOR_SIZES]
    print(f"{label}: of {len(own)} touches, {passing} pass at {refit.DOOR_SIZES} fingers;", end=" ")
    print(f"the best of {len(others)} strangers scores {others.max() / POINT_SCALE:.1f}")


def report_real_files(folders):
    """They are two of one finger, and the scores are those of `ridgelatch compare`."""
    lines = (DATA / "formats" / "ef01-character-files.txt").read_text().splitlines()
    files = [
        engine.from_minutiae(read_character_file(bytes.fromhex(line.split()[1])), FROM_MODULE)
        for line in lines
    ]
    enrolled = Print.from_record(enrolment.enrol(files, lines).template)
    probes = (engine.extract(read_image(each.path)) for one in folders for each in find_set(one).samples)
    scores = np.array([[engine.compare(one, probe).score for one in (*files, enrolled)] for probe in probes])
    print(f"real files: they score {engine.compare(*files).score:.1f} against each other;", end=" ")
    print(f"the best of {len(scores)} strangers scores {scores[:, :-1].max():.1f} against one,", end=" ")
    print(f"and {scores[:, -1].max():.1f} against a finger enrolled from both")


if __name__ == "__main__":
    engine.accelerate()
    folders = sorted([*DATA.glob("module/*"), *DATA.glob("fine/*")])
    report_real_files(folders)
    every = [batch for folder in folders for batch in batches(folder)]
    held_out = refit.held_out(every, "minutiae")["finger"]
    for batch, points in held_out:
        report(batch.set_name, [(batch, points)])
    report("all", held_out)
