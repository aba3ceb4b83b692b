"""The kind of module on which each fault is shown."""

from host.lab.simulation.sensors.faults import Fault

ON_R503 = {
    Fault.SWAPPED_MODULE,
    Fault.STRAY_OK,
    Fault.DOUBLED_OK,
    Fault.CHANGING_FINGER,
    Fault.LATE_START,
    Fault.NO_START_BYTE,
    Fault.LOST_PASSWORD,
    Fault.OTHER_IMAGE_SIZE,
    Fault.HILINK_OPCODES,
}
ELSEWHERE = {Fault.EMPTY_REPLIES: "gt521", Fault.NOISY_LINE: "module-f"}


def reported_model(fault):
    return ELSEWHERE.get(fault, "r503" if fault in ON_R503 else "r307")
