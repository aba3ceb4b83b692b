"""A door's wires, by the names and the pins that a builder finds in the manual's pictures."""

from collections.abc import Mapping
from typing import Any

from host.config.boards import PICO_LED

# A Pico's header, in the order of its places.
HEADER = """GP0 GP1 GND GP2 GP3 GP4 GP5 GND GP6 GP7 GP8 GP9 GND GP10 GP11 GP12 GP13 GND GP14 GP15 GP16 GP17
    GND GP18 GP19 GP20 GP21 GND GP22 RUN GP26 GP27 GND GP28 ADC_VREF 3V3 3V3_EN GND VSYS VBUS""".split()

OUTPUTS = ("green", "red", "buzzer", "strike")
SWITCHES = ("exit", "contact", "tamper")

# The setting that has the wire's pin, that pin's key in the door file, and where the wire leads.
SIGNALS = {
    "green": ("green_pin", "[feedback] green_pin", "the green LED's long leg, through 330 ohms"),
    "red": ("red_pin", "[feedback] red_pin", "the red LED's long leg, through 330 ohms"),
    "buzzer": ("buzzer_pin", "[feedback] buzzer_pin", "the buzzer's +"),
    "strike": ("strike_pin", "[strike] pin", "the MOSFET's gate through 100 ohms, or the relay board's IN"),
    "exit": ("exit_pin", "[exit_button] pin", "the exit button, whose other side goes to GND"),
    "contact": ("contact_pin", "[contact] pin", "the reed switch, whose other side goes to GND"),
    "tamper": ("tamper_pin", "[tamper] pin", "the enclosure's switch, whose other side goes to GND"),
    "module-rx": ("sensor_tx_pin", "[sensor] tx_pin", "the module's RXD (R307 or R503 pin 4, ID809 pin 2)"),
    "module-tx": ("sensor_rx_pin", "[sensor] rx_pin", "the module's TXD (R307, R503 or ID809 pin 3)"),
    "touch": ("touch_pin", "[sensor] touch_pin", "the module's Touch, WAKEUP or IRQ (its pin 5)"),
    "module-switch": ("power_pin", "[sensor] power_pin", "the switch in the module's supply"),
    "sda": ("clock_sda_pin", "[clock] sda_pin", "the DS3231's SDA"),
    "scl": ("clock_scl_pin", "[clock] scl_pin", "the DS3231's SCL"),
    "d0": ("d0", "[reader] d0", "the reader's D0 (green) through its diode, and 4.7 kilohms to 3V3"),
    "d1": ("d1", "[reader] d1", "the reader's D1 (white) through its diode, and 4.7 kilohms to 3V3"),
}
# A signal wire of the same part, and the wire itself.
SUPPLIES = {
    "strike-supply": (
        "strike",
        "+12 V to the strike, and that supply's 0 V to GND (pin 18). With a relay: +12 V to the relay's COM,"
        " its NO to the strike, and the strike to 0 V",
    ),
    "module-supply": (
        "module-tx",
        "VBUS (pin 40) to an R307's pin 1, or 3V3 (pin 36) to an R503's pin 1 or an ID809's pin 4",
    ),
    "module-ground": ("module-tx", "GND (pin 3) to the module's GND (R307 or R503 pin 2, ID809 pin 1)"),
    "module-pin-6": ("module-tx", "3V3 (pin 36) to the module's pin 6"),
    "clock-supply": ("sda", "3V3 (pin 36) to the DS3231's VCC"),
    "clock-ground": ("sda", "GND (pin 23) to the DS3231's GND"),
    "reader-supply": ("d0", "+12 V to the reader's + (red)"),
    "reader-ground": ("d0", "GND (pin 13) to the reader's GND (black) and its supply's 0 V"),
}


def pins_of(settings: Mapping[str, Any]) -> dict[str, int]:
    """The GPIO number of each signal wire that the door has."""
    flat = {**settings, **(settings.get("reader") or {})}
    return {wire: flat[key] for wire, (key, _, _) in SIGNALS.items() if flat.get(key) is not None}


def wires_of(settings: Mapping[str, Any]) -> list[str]:
    pins = pins_of(settings)
    return [*pins, *(wire for wire, (signal, _) in SUPPLIES.items() if signal in pins)]


def describe(wire: str, settings: Mapping[str, Any]) -> str:
    """Both of its ends, such as "GP4 (pin 6) to the DS3231's SDA", and where the door file says so."""
    if wire in SUPPLIES:
        return SUPPLIES[wire][1]
    pin, (_, key, far_end) = pins_of(settings)[wire], SIGNALS[wire]
    if pin == PICO_LED:
        return f"GP{pin}, the board's own LED: {key}"
    return f"GP{pin} (pin {HEADER.index(f'GP{pin}') + 1}) to {far_end}: {key}"
