"""A Pico 2 W with 1,000 fingers, which cannot be emulated.

The door's own search runs on the host, and each kernel that it calls is charged its mean cycles on the
emulated Pico. Those are of mpy-cross's own code, as a Pico 2 gets it, and are taken at 150 MHz.
"""

import json
import subprocess
from collections import deque
from functools import partial
from math import inf
from pathlib import Path
from tempfile import TemporaryDirectory

import mpy_cross

from device.recognition.matching.calibration import threshold
from device.recognition.search import CLEAR_MARGIN, Search
from device.recognition.shares import LOOK_MARGIN, WHOLE_MARGIN
from host.firmware.compile import OPTIMISATION, RP2040, _shipped, compiled
from host.prints import engine
from tests.benchmarks import modules, prints, profile
from tests.support.pico.door import BLOCKS, stored
from tests.support.pico.pico import Pico

FINGERS = 1000
CLOCK_RATIO = 125 / 150
ROWS = 288
ROW_MS = 139 * 10 / 115.2  # an R307's packet
TIMED_PRINTS, TIMED_FINGERS = 6, 18
KERNELS = "device/recognition/recognizer.py"

COSTS = f"""
    import json, os, time
    from device.recognition.recognizer import Recognizer
    from device.storage.store import Store

    recognizer, frame, costs = Recognizer(), bytearray(128), {{}}
    look, store = recognizer.look, Store("", {BLOCKS}, bool, recognizer.spare)

    def timed(name, work):
        started = time.ticks_us()
        work()
        costs.setdefault(name, []).append(time.ticks_diff(time.ticks_us(), started) / 1000)

    def compare(kind, matcher):
        timed(kind + " prepare", matcher.prepare)
        reference = matcher.reference
        for number in range(store.count):
            timed(kind + " read", lambda: store.read(number, reference))
            timed(kind + " quick", lambda: matcher.promise(reference))
            timed(kind + " thorough", lambda: matcher.score(reference))
        store.close()

    for name in os.listdir("prints"):
        recognizer.begin_image(256, {ROWS}, 4, 500)
        with open("prints/" + name, "rb") as file:
            for row in range(1, {ROWS} + 1):
                file.readinto(frame)
                timed("row", lambda: recognizer.feed(frame, len(frame)))
                if row == {ROWS} // 2:
                    timed("look finish", look.take)
                    compare("look", look.matcher)
        timed("whole finish", recognizer.finish_image)
        compare("whole", recognizer.matcher)
        print(json.dumps({{name: sum(each) / len(each) for name, each in costs.items()}}))
        costs.clear()
"""


class Charged:
    """A matcher that adds up what its work would cost the board."""

    def __init__(self, probe, kind, costs):
        self.matcher = engine.prepared(probe)
        self.probe, self.reference = self.matcher.probe, self.matcher.reference
        self.cost = lambda *works: sum(costs[f"{kind} {work}"] for work in works)
        self.ms = self.cost("finish")

    def prepare(self):
        self.ms += self.cost("prepare")

    def promise(self, reference):
        self.ms += self.cost("read", "quick")
        return self.matcher.promise(reference)

    def score(self, reference):
        self.ms += self.cost("read", "thorough")
        return self.matcher.score(reference)


def pico_2_w():
    """Prepares a run on the host, and returns it."""
    ((members, visitors),) = modules.doors(modules.Route("r307", FINGERS))
    files = stored(prints.roster_of(TIMED_FINGERS)) | profile.uploads(TIMED_PRINTS)
    images = [visitor.spare_images[0] for visitor in visitors], prints.strangers(prints.STRANGERS)
    return partial(_count, files, [member.template for member in members], *images)


def _count(files, templates, visitors, strangers):
    costs = {name: ms * CLOCK_RATIO for name, ms in kernel_costs(files | _untightened()).items()}
    unlocks = [ms if is_match else inf for is_match, ms in map(partial(touch, templates, costs), visitors)]
    refusals = [touch(templates, costs, image)[1] - ROWS * ROW_MS for image in strangers]
    figures = modules.spread(f"pico_2_w_unlock_ms_r307_{FINGERS}", unlocks)
    return figures | modules.spread(f"pico_2_w_decide_ms_{FINGERS}", refusals)


def kernel_costs(files):
    """Mean milliseconds at 125 MHz."""
    with Pico(compiled() | files) as pico:
        by_print = [json.loads(line) for line in pico.run(COSTS, timeout_ms=600_000).splitlines()]
    return {name: sum(each[name] for each in by_print) / len(by_print) for name in by_print[0]}


def _untightened():
    with TemporaryDirectory() as folder:
        Path(folder, "in.py").write_text(_shipped()[KERNELS], encoding="utf-8")
        options = f"-march={RP2040}", OPTIMISATION, "-o", "out.mpy", "in.py"
        assert mpy_cross.run(*options, cwd=folder, stdout=subprocess.DEVNULL).wait() == 0
        return {KERNELS.replace(".py", ".mpy"): Path(folder, "out.mpy").read_bytes()}


def touch(templates, costs, image):
    """Whether an R307's touch matches, and the milliseconds from its capture until that is known."""

    def read(number, buffer):
        buffer[:] = templates[number]

    image, least = image // 16 * 17, threshold(len(templates))
    search, looks = Search(len(templates), read, ()), engine.looks(image)
    spare_share = 1 - costs["row"] / ROW_MS
    for (rows, look), next_rows in zip(looks.items(), [*looks, ROWS][1:], strict=True):
        matcher = Charged(look, "look", costs)
        for _ in search.steps(matcher, least + LOOK_MARGIN, search.leaders()):
            if matcher.ms > (next_rows - rows) * ROW_MS * spare_share:
                break
        if search.best_score >= least + LOOK_MARGIN:
            return True, rows * ROW_MS + matcher.ms / spare_share
    matcher, first = Charged(engine.extract(image), "whole", costs), search.leaders()
    search = Search(len(templates), read, ())
    deque(search.steps(matcher, least + WHOLE_MARGIN + CLEAR_MARGIN, first), 0)
    return search.best_score >= least + WHOLE_MARGIN, ROWS * ROW_MS + matcher.ms
