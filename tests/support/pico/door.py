"""The installed firmware on the emulated Pico, with a simulated module, watched through its pins."""

from binascii import a2b_base64, b2a_base64
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from device.formats.messages import LINE_MARK
from host.lab.simulation.sensors.simulated_sensor import SimulatedSensor
from host.link.client import DoorClient
from tests.support import installed
from tests.support.door_tables import check_wiegand
from tests.support.pico.filesystem import PICO_BLOCKS as BLOCKS
from tests.support.pico.pico import Pico, PicoError
from tests.support.pico.wiegand_reader import READER
from tests.support.rig import Rig
from tests.support.whole_door import BUZZER, CONTACT, RED, STRIKE, TAMPER, WIRING

# A lockout that ends at once lets one stranger follow another.
SETTINGS = WIRING | {"salt": "00", "strike_ms": 500, "lockout_ms": 1, "lockout_cap_ms": 1}
EVERY_OPTION = {  # but the network
    "clock_sda_pin": 4,
    "clock_scl_pin": 5,
    "touch_pin": 2,
    "power_pin": 3,
    "wiegand": check_wiegand({"d0": 6, "d1": 7}),
    "reader": READER,
}
PATIENCE_MS = 30_000
REST_MS = 2000  # for the lights to go out, and for the door to see the finger lifted
LINK_PATIENCE_S = 3600
SMALLEST_IMAGE_BYTES = 8192


class Touch(NamedTuple):
    """The answer is the strike's edge if it opened, and otherwise the red light's."""

    admitted: bool
    captured_at: float
    uploaded_at: float | None
    answered_at: float
    uploads: int  # of the image: none by the short cut, and a broken one is repeated
    longest_gap_ms: float  # between two rounds of serving the exit button, strike timer and watchdog
    upload_profile: dict
    decision_profile: dict

    @property
    def decide_ms(self):
        return self.answered_at - self.uploaded_at


def stored(roster, blocks=BLOCKS):
    """The files in which a door keeps that roster, made by the firmware's own code on this computer."""
    with TemporaryDirectory() as name:
        folder = Path(name)
        Rig(folder, blocks=blocks).flash(roster)
        return {f"roster/{path.name}": path.read_bytes() for path in (folder / "roster").iterdir()}


class PicoDoor(Pico):
    """`files` go on its flash beside the firmware."""

    def __init__(self, files, model="r307", build=None, **settings):
        self.settings = SETTINGS | settings
        super().__init__(installed.files(self.settings) | files, build)
        self.sensor = SimulatedSensor(model)
        self.attach(self.sensor)
        self.drive(CONTACT, 0)
        self.drive(TAMPER, 0)

    def client(self):
        """The host's end of the link, in emulated time: the board runs only while an answer is awaited."""
        return DoorClient(self, bytes.fromhex(self.settings["key"]), patience_s=LINK_PATIENCE_S)

    def send(self, message):
        self.write_usb(LINE_MARK + b2a_base64(message))

    def receive(self, timeout_s):
        return a2b_base64(self._read_usb_until(b"\n", PATIENCE_MS)[len(LINE_MARK) :])

    def touch(self, image, may_be_poor=False):
        """Returns once the door has answered, and the module has sent all that it was asked for."""
        rested_from = self.now if self.sensor.captured_at else None
        self.wait(REST_MS)
        first_burst, first_edge, captures = len(self.bursts), len(self.edges), len(self.sensor.captured_at)

        def uploads():
            return [burst for burst in self.bursts[first_burst:] if len(burst.data) >= SMALLEST_IMAGE_BYTES]

        def answers():
            return [edge for edge in self.edges[first_edge:] if edge.level and edge.pin in (STRIKE, RED)]

        self.sensor.press(image)
        self._expect(lambda: uploads() or answers(), "upload")
        self.take_profile()
        if uploads():
            self.wait(uploads()[0].end * 1000 - self.now)
        upload_profile = self.take_profile()
        self._expect(answers, "answer")
        decision_profile = self.take_profile()
        self.sensor.lift()
        answer, captured_at = answers()[0], self.sensor.captured_at[captures] * 1000
        self.wait(100)
        if not (answer.pin == STRIKE or self.level(BUZZER) or may_be_poor):
            raise PicoError("the door asked for another try, so it compared nothing")
        feeds = [at for at in self.feeds if at > (rested_from or captured_at) - 100]
        return Touch(
            admitted=answer.pin == STRIKE,
            captured_at=captured_at,
            uploaded_at=uploads()[-1].end * 1000 if uploads() else None,
            answered_at=answer.at,
            uploads=len(uploads()),
            longest_gap_ms=max(later - earlier for earlier, later in pairwise([*feeds, self.now])),
            upload_profile=upload_profile,
            decision_profile=decision_profile,
        )

    def _expect(self, condition, what):
        if not self.wait_until(lambda: condition() or self.resets, PATIENCE_MS) or self.resets:
            raise PicoError(f"no {what}; the board said {bytes(self.usb_output)!r}")
