"""The supported boards, and which of their pins may do what. Pins are GPIO numbers."""

from enum import Enum
from typing import NamedTuple


class Use(Enum):
    STRIKE = "strike"  # or a Wiegand line: a pulse at boot could let someone in
    OUTPUT = "output"
    LIGHT = "light"
    SWITCH = "switch"  # an input that relies on the chip's pull-up
    INPUT = "input"  # an input that the other end drives


class Board(NamedTuple):
    title: str
    chip: str  # how `sys.implementation._machine` ends
    architecture: str  # mpy-cross's name
    has_wifi: bool

    def objection(self, pin: int, use: Use) -> str | None:
        """Why the pin must not be used so."""
        return (
            _esp32_objection(pin, use) if self.chip == "ESP32" else _pico_objection(pin, use, self.has_wifi)
        )

    def uart(self, tx: int, rx: int) -> int:
        if self.chip == "ESP32":
            return 2  # any pins will do; UART 0 is the USB port
        for uart, transmitters in enumerate(PICO_TX_PINS):
            if tx in transmitters and rx - 1 in transmitters:
                return uart
        raise ValueError(
            "are not a UART's: use 0 and 1, 4 and 5, 8 and 9, 12 and 13, 16 and 17, or 20 and 21"
        )

    def i2c(self, sda: int, scl: int) -> int:
        if self.chip == "ESP32":
            return 0
        if sda % 2 == 0 and scl % 4 == sda % 4 + 1:
            return sda // 2 % 2
        raise ValueError("are not an I2C bus's: use an even pin and the next, such as 4 and 5")


BOARDS = {
    "pico": Board("Pico", "RP2040", "armv6m", has_wifi=False),
    "pico_w": Board("Pico W", "RP2040", "armv6m", has_wifi=True),
    "pico2": Board("Pico 2", "RP2350", "armv7emsp", has_wifi=False),
    "pico2_w": Board("Pico 2 W", "RP2350", "armv7emsp", has_wifi=True),
    "esp32": Board("ESP32", "ESP32", "xtensawin", has_wifi=True),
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

ESP32_PINS = (*range(20), 21, 22, 23, 25, 26, 27, 32, 33, 34, 35, 36, 39)
ESP32_FLASH = range(6, 12)
ESP32_CONSOLE = (1, 3)
ESP32_STRAPPING = (0, 2, 5, 12, 15)
ESP32_FIRST_INPUT_ONLY = 34
ESP32_UNSTEADY = {
    14: "is pulled high during boot",
    16: "drives a WROVER's memory",
    17: "drives a WROVER's memory",
}


def _pico_objection(pin: int, use: Use, has_wifi: bool) -> str | None:
    if pin in PICO_HEADER or (pin == PICO_LED and use is Use.LIGHT and not has_wifi):
        return None
    if pin in PICO_INTERNAL:
        return f"{'drives the Wi-Fi chip' if has_wifi else PICO_INTERNAL[pin]}: use 0 to 22 or 26 to 28"
    return "does not exist: give the GP number (0 to 22 or 26 to 28), not the place on the header"


def _esp32_objection(pin: int, use: Use) -> str | None:
    if pin not in ESP32_PINS:
        reason = "does not exist"
    elif pin in ESP32_FLASH:
        reason = "is wired to the flash chip"
    elif pin in ESP32_CONSOLE:
        reason = "is wired to the USB port"
    elif pin in ESP32_STRAPPING and not (pin == 2 and use is Use.LIGHT):
        reason = "is a strapping pin, read or driven during boot"
    elif pin >= ESP32_FIRST_INPUT_ONLY and use is not Use.INPUT:
        reason = "is an input only, with no pull-up"
    elif pin in ESP32_UNSTEADY and use is Use.STRIKE:
        reason = ESP32_UNSTEADY[pin]
    else:
        return None
    return f"{reason}: use 4, 13, 18, 19, 21 to 23, 25 to 27, 32 or 33"
