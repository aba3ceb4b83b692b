"""The supported boards, and which of their pins may do what. Pins are GPIO numbers."""

from enum import Enum
from typing import NamedTuple


class Use(Enum):
    WIRE = "wire"  # anything that needs a pin of the header
    LIGHT = "light"  # which may also be the board's own


class Board(NamedTuple):
    title: str
    chip: str  # how `sys.implementation._machine` ends
    architecture: str  # mpy-cross's name
    has_wifi: bool

    def objection(self, pin: int, use: Use) -> str | None:
        """Why the pin must not be used so."""
        if pin in PICO_HEADER or (pin == PICO_LED and use is Use.LIGHT and not self.has_wifi):
            return None
        if pin in PICO_INTERNAL:
            job = "drives the Wi-Fi chip" if self.has_wifi else PICO_INTERNAL[pin]
            return f"{job}: use 0 to 22 or 26 to 28"
        return "does not exist: give the GP number (0 to 22 or 26 to 28), not the place on the header"


BOARDS = {
    "pico": Board("Pico", "RP2040", "armv6m", has_wifi=False),
    "pico_w": Board("Pico W", "RP2040", "armv6m", has_wifi=True),
    "pico2": Board("Pico 2", "RP2350", "armv7emsp", has_wifi=False),
    "pico2_w": Board("Pico 2 W", "RP2350", "armv7emsp", has_wifi=True),
}

PICO_TX_PINS = ((0, 12, 16, 28), (4, 8, 20))  # by UART; each RX is the next pin
PICO_HEADER = (*range(23), 26, 27, 28)
PICO_LED = 25
PICO_INTERNAL = {
    23: "controls the power supply",
    24: "senses USB power",
    PICO_LED: "drives the board's own LED",
    29: "measures the supply voltage",
}


def uart_on(tx: int, rx: int) -> int:
    for uart, transmitters in enumerate(PICO_TX_PINS):
        if tx in transmitters and rx - 1 in transmitters:
            return uart
    raise ValueError("are not a UART's: use 0 and 1, 4 and 5, 8 and 9, 12 and 13, 16 and 17, or 20 and 21")


def i2c_on(sda: int, scl: int) -> int:
    if sda % 2 == 0 and scl % 4 == sda % 4 + 1:
        return sda // 2 % 2
    raise ValueError("are not an I2C bus's: use an even pin and the next, such as 4 and 5")
