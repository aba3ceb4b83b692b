"""The check that a module's own minutiae, as decoded here, tell its owner's fingers apart.

It shows that the layout is read rightly. It is far too small to give an error rate.
"""

from collections.abc import Callable, Sequence

from device.formats.template import USABLE
from device.recognition.matching.calibration import POINT_SCALE, threshold
from host.errors import BadInput
from host.prints import engine
from host.prints.enrolment import enrol
from host.prints.record import Print
from host.sensors.desk import Desk

FINGERS = 3
TOUCHES = 4  # of each: three enrol, and the one left out must match
SPARE_TOUCHES = 3
LEAST_SHARE_MATCHED = 0.75
DOOR_FINGERS = 10  # the threshold is that of a door with this many
REMEDY = "Leave the fast path off: the door will use images."


def judge(fingers: Sequence[Sequence[Print]]) -> str:
    """A summary, if touches match their own finger and no other. Otherwise raises BadInput."""
    records = [touch.record for touches in fingers for touch in touches]
    if len(set(records)) < len(records):
        raise BadInput(f"The module sent the same minutiae for different touches. {REMEDY}")

    def is_admitted(probe: Print, template: bytes) -> bool:
        return POINT_SCALE * engine.search(probe, [template]).get(0, 0) >= threshold(DOOR_FINGERS)

    matched = 0
    for own in fingers:
        strangers = [touch for touches in fingers if touches is not own for touch in touches]
        for probe in own:
            rest = [touch for touch in own if touch is not probe]
            try:
                template = enrol(rest, ["a touch"] * len(rest)).template
            except BadInput:
                continue
            matched += is_admitted(probe, template)
            if any(is_admitted(stranger, template) for stranger in strangers):
                raise BadInput(f"Different fingers matched, unless you used one twice. {REMEDY}")
    summary = f"{matched} of {len(records)} touches matched their own finger"
    if matched < LEAST_SHARE_MATCHED * len(records):
        raise BadInput(f"Only {summary}. {REMEDY}")
    return f"{summary}, and none matched another."


def touches_of(desk: Desk, number: int, say: Callable[[str], None]) -> list[Print]:
    """Leads the owner through the touches of their first, second or third finger."""
    touches: list[Print] = []
    for _ in range(TOUCHES + SPARE_TOUCHES):
        _require_minutiae(desk)
        which = "the same finger again" if touches else "a finger" if number == 1 else "another finger"
        say(f"Finger {number} of {FINGERS}, touch {len(touches) + 1} of {TOUCHES}: press {which}, then lift.")
        touch = desk.take().module_print
        _require_minutiae(desk)
        desk.wait_for_lift()
        if touch and touch.verdict == USABLE:
            touches.append(touch)
        if len(touches) == TOUCHES:
            return touches
    raise BadInput(f"The module keeps finding too few minutiae. {REMEDY}")


def _require_minutiae(desk: Desk) -> None:
    if not desk.sensor.has_minutiae:
        raise BadInput(f"{desk.sensor.model} sends no minutiae in a known layout. {REMEDY}")
