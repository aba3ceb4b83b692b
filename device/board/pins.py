"""Pins by their part in the settings. This is all that the strike needs, so it loads first."""

from collections.abc import Mapping
from typing import Any

from machine import Pin


class Output:
    """Off from the moment it is made. Does nothing if it is not fitted."""

    def __init__(self, settings: Mapping[str, Any], part: str) -> None:
        number = settings[part + "_pin"]
        self.active: bool = settings.get(part + "_active_high", True)
        self.pin = None if number is None else Pin(number, Pin.OUT, value=not self.active)

    def set(self, is_on: bool) -> None:
        if self.pin:
            self.pin.value(is_on == self.active)


class Input:
    """Changes only when two readings in a row agree. Never on if it is not fitted."""

    def __init__(self, settings: Mapping[str, Any], part: str) -> None:
        number = settings[part + "_pin"]
        self.active: bool = settings[part + "_active_high"]
        self.pin = None if number is None else Pin(number, Pin.IN, Pin.PULL_UP)
        self.is_on = self.last = self.pin is not None and self.pin.value() == self.active

    def read(self) -> bool:
        if self.pin:
            reading = self.pin.value() == self.active
            if reading == self.last:
                self.is_on = reading
            self.last = reading
        return self.is_on
