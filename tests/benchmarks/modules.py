"""From the end of a module's capture to the strike, wire time included, with ten fingers enrolled."""

from contextlib import suppress
from functools import partial
from statistics import median

from device.formats.template import USABLE
from device.recognition.matching.calibration import threshold
from host.errors import BadInput
from host.lab.simulation.sensors.ef01_module import EXTRACTION_S
from host.lab.simulation.sensors.simulated_sensor import SimulatedSensor
from host.lab.simulation.sensors.virtual import VirtualPort
from host.prints import engine
from host.sensors.desk import Desk
from tests.benchmarks import prints
from tests.benchmarks.decisions import health
from tests.support.pico.door import PicoDoor, stored
from tests.support.sensors.virtual_time import virtual_time

FINGERS = 10
TOUCHES = 5

# By name: the simulated model, and whether it sends its character file in place of the image.
ROUTES = {
    "r307": ("r307", False),
    "r307_character_file": ("r307", True),
    "as608_character_file": ("as608", True),
    "r503": ("r503", False),
    "module_f": ("module-f", False),
    "id809": ("id809", False),
    "gt521": ("gt521", False),
}


def unlocking(route, count=TOUCHES):
    """Prepares a run on the host, and returns it. A fast-path door holds both kinds of template."""
    model, is_fast = ROUTES[route]
    members = prints.members(FINGERS)
    templates = [member.template for member in members]
    with virtual_time() as clock:
        sensor = SimulatedSensor(model)
        desk = Desk(VirtualPort(sensor, clock), model)

        def scan(image):
            sensor.press(image)
            taken = desk.capture(minutiae_too=is_fast)
            return taken.module_print if is_fast else taken.extract()

        def is_admitted(image):
            probe = scan(image)
            if probe is None or probe.verdict != USABLE:
                return False
            return max(engine.search(probe, templates).values(), default=0) * 100 >= threshold(len(templates))

        for member in members if is_fast else ():
            with suppress(BadInput):  # as at enrolment, that finger then goes by image
                templates.append(prints.enrol([scan(image) for image in member.images]))
        images = [image for member in members for image in [*filter(is_admitted, member.spare_images)][:1]]
    roster = prints.roster(templates, fast_path=desk.sensor.signature if is_fast else "")
    return partial(_admit, route, stored(roster), images[:count])


def _admit(route, files, images):
    model, is_fast = ROUTES[route]
    with PicoDoor(files, model) as door:
        touches = [door.touch(image) for image in images]
        assert all(touch.admitted for touch in touches), f"{route}: the Pico refused what the host admits"
        elapsed_ms = median(touch.answered_at - touch.captured_at for touch in touches)
        return health(door, touches) | {
            f"pico_unlock_ms_{route}": elapsed_ms - is_fast * EXTRACTION_S * 1000,
            f"pico_baud_{route}": door.bursts[-1].baud,
        }
