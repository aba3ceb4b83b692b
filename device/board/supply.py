"""The switch in a module's supply."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from machine import Pin

from device.board.pins import Output

if TYPE_CHECKING:
    from device.settings import Settings


def switch(settings: "Settings") -> Callable[[bool], None]:
    """Off at first. A TX line resting high would go on feeding the module, and keep it hung."""
    supply = Output(settings, "power")

    def power(is_on: bool) -> None:
        if not is_on:
            Pin(settings["sensor_tx_pin"], Pin.OUT, value=0)
        supply.set(is_on)

    power(False)
    return power
