"""Failures that owners of real modules have reported. docs/modules.md links each report's thread."""

from enum import Enum


class Fault(Enum):
    """The number of the report, and what the simulated module does."""

    SWAPPED_MODULE = 1, "is replaced by another model, which matches every finger"
    STRAY_OK = 2, "sends a late 'ok' ahead of each refusal"
    DOUBLED_OK = 2, "sends each plain 'ok' twice"
    CHANGING_FINGER = 3, "shows another finger at every second capture, and merges anything"
    JUNK_IN_REFUSALS = 4, "forgets its features at each capture, and pads refusals with junk"
    SUNLIGHT = 5, "keeps capturing a washed-out image"
    DAYLIGHT_BURSTS = 6, "captures a washed-out image in long bursts"
    RAIN = 7, "pulses its touch line and captures droplets"
    PHANTOM_TOUCHES = 8, "pulses its touch line with nothing there"
    DEAD_TOUCH_LINE = 9, "never signals a touch"
    STUCK_TOUCH_LINE = 10, "always signals a touch"
    SUPPLY_RIPPLE = 11, "sends noisy images, and fails some captures"
    BROWN_OUT = 12, "keeps restarting, misreads its notepad and cannot write its flash"
    HANG = 13, "stops answering"
    HANG_UNTIL_RESTART = 13, "stops answering until its power is cut and its RX line is low"
    LATE_START = 14, "restarts slowly, and sends 00 before its start-up byte"
    NO_START_BYTE = 14, "restarts without its start-up byte"
    DROPPED_REPLY = 15, "leaves out every fifth reply"
    DROPPED_BYTE = 15, "leaves a byte out of every third reply"
    LOST_PASSWORD = 16, "holds a password that nobody set"
    BAUD_AT_ONCE = 17, "goes to 38400 baud, and applies later changes at once"
    BAUD_AFTER_RESTART = 17, "goes to 38400 baud, and applies later changes at power-up"
    NOISY_LINE = 18, "corrupts bytes, the more the faster the link"
    ODD_BAUD = 18, "goes to 960000 baud"
    NO_LAST_PACKET = 19, "never marks the last packet of an upload"
    OVERRUN = 20, "loses a run of bytes from each upload, as a full buffer does"
    SHORT_LAST_PACKET = 20, "ends each upload on a 54-byte packet"
    PACKETS_OF_32 = 21, "sends 32-byte packets whatever it is told"
    PACKETS_OF_64 = 21, "sends 64-byte packets whatever it is told"
    PACKETS_OF_128 = 21, "sends 128-byte packets whatever it is told"
    PACKETS_OF_256 = 21, "sends 256-byte packets whatever it is told"
    OTHER_IMAGE_SIZE = 22, "sends 192x192 for 256x288, or the reverse"
    LAYOUT_0301 = 23, "emits character files of type 03 01"
    LAYOUT_0303 = 23, "emits character files of type 03 03, with an earlier print in the second half"
    UNKNOWN_LAYOUT = 23, "emits character files of type 04 0B"
    HILINK_OPCODES = 24, "gives opcodes 35 and 3C their Hi-Link meanings"
    EMPTY_REPLIES = 25, "sends nothing when asked about a finger"

    def __init__(self, report: int, effect: str) -> None:
        self.report = report
        self.effect = effect

    @property
    def label(self) -> str:
        return self.name.lower().replace("_", "-")
