"""The self-test on the emulated Pico.

`python -m tests.support.pico.self_test` rewrites the figures that `door test` shows beside a board's own.
"""

import json
import time
from contextlib import contextmanager
from pathlib import Path

from host.config.door_file import example, parse_config
from host.firmware.compile import compile_module
from host.lab.simulation.board.launch import RUNTIME_FOLDER
from host.lab.simulation.clock_chip import ADDRESS, CALENDAR
from host.lab.simulation.wiring import Wiring
from host.selftest.unattended import EMULATED
from tests.support.door_tables import check_network
from tests.support.pico import parts, wiegand_reader
from tests.support.pico.door import PicoDoor
from tests.support.pico.pico import for_board
from tests.support.whole_door import KEY
from tests.support.workshop import Workshop

# The emulator has no radio, so a Pico W's door is left looking for its Wi-Fi.
NO_WIFI = b"import sys, wifi; wifi.WLAN.isconnected = lambda self: False; sys.modules['network'] = wifi"
POLL_S = 0.5  # a request is slow to emulate
NETWORK = {"wifi_name": "home", "wifi_password": "password", "broker": "127.0.0.1"}


class WiredPico(PicoDoor):
    def __init__(self, settings, files, model, build):
        super().__init__(files, model, build, **{"key": KEY.hex(), **settings})
        self.wiring = Wiring(self.settings, self.drive)
        self.wiring.sensor = self.sensor
        self.wiring.settle()

    def send(self, message):
        """The clock chip keeps this computer's time, however slowly the emulator runs."""
        registers = bytes.fromhex(time.strftime(CALENDAR, time.gmtime())).ljust(19, b"\0")
        self.attach_i2c(ADDRESS, registers if self.wiring.clock_answers() else None)
        super().send(message)

    def send_frame(self, frame):
        end = wiegand_reader.send(self, self.wiring.carried(frame), self.now + 1)
        self._requests["drive_at"] += [
            (end + 3, pin, self.wiring.held(pin)) for pin in wiegand_reader.WIRES["?"]
        ]


@contextmanager
def emulated_workshop(settings, files=None, model="module-f", build=None):
    with WiredPico(settings, files or {}, model, build) as pico:
        pico.wait_until(lambda: pico.bursts, 30_000)
        shop = Workshop(
            settings, pico.client(), pico.wiring, lambda s: pico.wait(1000 * s), pico.level, pico.send_frame
        )
        shop.board = pico
        shop.subject.pause = lambda seconds: shop.pause(seconds and max(seconds, POLL_S))
        next(sample for sample in shop.subject.samples(10) if sample.family)
        yield shop


def kernels_on(board):
    """The finding at a new door file's door, which on a Pico W has a network too."""
    settings = parse_config(example("front"), Path()).settings | {"tamper_pin": None}
    files, build = {}, parts.pico()
    if board == "pico_w":
        settings["network"], build = check_network(NETWORK, Path(), "front"), parts.pico_w()
        wifi = for_board((RUNTIME_FOLDER / "network.py").read_text())
        files = {"boot.py": NO_WIFI, "wifi.mpy": compile_module("wifi.py", wifi, "armv6m")}
    with emulated_workshop(settings, files, "r307", build) as shop:
        assert not settings["network"] or shop.client.status().network_trouble == "connecting"
        return shop.check("kernels")


if __name__ == "__main__":
    findings = {board: kernels_on(board) for board in ("pico", "pico_w")}
    assert all(finding.outcome == "passed" for finding in findings.values()), findings
    figures = json.dumps({board: finding.figures["board"] for board, finding in findings.items()}, indent=2)
    EMULATED.write_text(figures + "\n")
    print(figures)
