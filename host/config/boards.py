"""The supported boards, and which of their pins may do what. Pins are GPIO numbers."""

from typing import NamedTuple


class Board(NamedTuple):
    title: str
    chip: str  # how `sys.implementation._machine` ends
    architecture: str  # mpy-cross's name
    has_wifi: bool

    def objection(self, pin: int, is_light: bool) -> str | None:
        """Why the pin must not be used. Only a light may be the board's own."""
        if pin in PICO_HEADER or (pin == PICO_LED and is_light and not self.has_wifi):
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


def uart_on(tx: int, rx: int) -> int | None:
    return next((uart for uart, pins in enumerate(PICO_TX_PINS) if tx in pins and rx - 1 in pins), None)


def i2c_on(sda: int, scl: int) -> int | None:
    return sda // 2 % 2 if sda % 2 == 0 and scl % 4 == sda % 4 + 1 else None
