"""The wires between a simulated board and its parts, with any slips that a builder could make in them."""

from collections.abc import Callable, Mapping
from typing import Any

from host.config.wires import OUTPUTS, SWITCHES, pins_of, wires_of
from host.errors import BadInput, NotFound
from host.lab.simulation.sensors.id809_module import Id809
from host.lab.simulation.sensors.simulated_sensor import SimulatedSensor

Level = int | None  # None where nothing holds a pin


class Wiring:
    """`drive` holds one of the board's pins. A wire that is cut is off at the board's end."""

    def __init__(self, settings: Mapping[str, Any], drive: Callable[[int, Level], None]) -> None:
        self.sensor: SimulatedSensor | None = None
        self.active = dict.fromkeys(SWITCHES, False)
        self._settings, self._drive = settings, drive
        self._meant = pins_of(settings)
        self._pins = dict(self._meant)
        self._cut: set[str] = set()
        self._inverted: set[str] = set()
        self._shorted: set[str] = set()
        self._held: dict[int, Level] = {}

    def cut(self, wire: str) -> None:
        self._cut.add(self._known(wire, wires_of(self._settings)))
        self.settle()

    def swap(self, one: str, other: str) -> None:
        one, other = (self._known(wire, list(self._meant)) for wire in (one, other))
        if one == other:
            raise BadInput("Give two different wires.")
        self._pins[one], self._pins[other] = self._pins[other], self._pins[one]
        self.settle()

    def invert(self, wire: str) -> None:
        """The part works the other way round, as does an active-low relay or a normally closed button."""
        self._inverted.add(self._known(wire, [*OUTPUTS, *SWITCHES]))
        self.settle()

    def short(self, wire: str) -> None:
        """To ground."""
        self._shorted.add(self._known(wire, list(self._meant)))
        self.settle()

    def mend(self) -> None:
        self._pins, self._cut, self._inverted, self._shorted = dict(self._meant), set(), set(), set()
        self.settle()

    def settle(self) -> None:
        """Bring the board's pins and the module up to date."""
        for pin in self._meant.values():
            if (level := self.held(pin)) != self._held.get(pin):
                self._held[pin] = level
                self._drive(pin, level)
        if sensor := self.sensor:
            sensor.can_hear = self._is_module_powered() and self._is_whole("module-rx", "module-ground")
            sensor.is_heard = self._is_module_powered() and self._is_whole("module-tx", "module-ground")
            sensor.platen.is_blind = "module-pin-6" in self._cut and sensor.model.kind is Id809

    def held(self, pin: int) -> Level:
        """What the part on that pin does to it."""
        wire = next((wire for wire, its in self._pins.items() if its == pin), None)
        if wire is None or wire in self._cut:
            return None
        if wire in self._shorted:
            return 0
        if wire in SWITCHES:  # each closes to ground
            is_high = self.active[wire] == self._settings[f"{wire}_active_high"]
            return None if is_high != (wire in self._inverted) else 0
        if wire.startswith("module-") and "module-ground" in self._cut:  # it all rises to the supply
            return 1 if wire != "module-switch" else None
        if wire == "module-tx":
            return 1 if self._is_module_powered() else None
        if wire == "touch":
            return int(self.sensor.touch_line) if self.sensor and "module-pin-6" not in self._cut else None
        if wire in ("sda", "scl"):  # by the clock module's own resistors
            return None if "clock-supply" in self._cut else 1
        return 1 if wire in ("d0", "d1") else None

    def is_on(self, output: str, level_of: Callable[[int], Level]) -> bool:
        """Whether a light shines, the buzzer sounds, or the strike is released."""
        if output not in self._pins or {output, f"{output}-supply"} & self._cut:
            return False
        level = 0 if output in self._shorted else level_of(self._pins[output])
        is_active = level == self._settings.get(f"{output}_active_high", True)
        return level is not None and is_active != (output in self._inverted)

    def clock_answers(self) -> bool:
        return self._is_whole("sda", "scl", "clock-supply", "clock-ground")

    def carried(self, frame: str) -> str:
        """What reaches the board of a frame that the reader sends."""
        if not self._is_whole("reader-supply", "reader-ground") or {"d0", "d1"} & self._shorted:
            return ""
        bits = {self._meant.get("d0"): "0", self._meant.get("d1"): "1"}
        arrives = {
            bit: "" if f"d{bit}" in self._cut else bits.get(self._pins[f"d{bit}"], "")
            for bit in "01"
            if f"d{bit}" in self._pins
        }
        return frame.translate(str.maketrans(arrives))

    def _is_module_powered(self) -> bool:
        return self._is_whole("module-supply", "module-switch")

    def _is_whole(self, *wires: str) -> bool:
        broken = self._cut | self._shorted
        return not any(wire in broken or self._pins.get(wire) != self._meant.get(wire) for wire in wires)

    def _known(self, wire: str, choices: list[str]) -> str:
        choices = [each for each in choices if each in wires_of(self._settings)]
        if wire not in choices:
            raise NotFound(f"Give one of this door's wires: {', '.join(choices)}.")
        return wire
