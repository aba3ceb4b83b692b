"""A whole door, simulated: a board, its sensor, and a visitor who sees only lights and the lock."""

from collections.abc import Callable
from enum import Enum
from pathlib import Path

import numpy as np

from device.credentials.card import REPEAT_S
from device.formats.card_number import card_tail
from device.formats.settings import only_reports
from device.formats.wiegand_frames import KEYS, pack_card_frame, pack_key_frame
from host.config.wires import OUTPUTS
from host.errors import BadInput, NotFound
from host.lab.simulation.board.bench import Bench
from host.lab.simulation.sensors.simulated_sensor import SimulatedSensor
from host.prints.images import read_image
from host.prints.window import Pixels

ANSWER_TIMEOUT_S = 30
RED_LIGHT_S = 2  # one that stays on longer is a lockout
PRESS_S = 0.3
READER_ANSWER_S = 3
BLINK_S = 0.6
MOST_KEYS = 64

# Lights that the configuration leaves out go on pins that no board has.
SPARE_PINS = {"red_pin": 100, "buzzer_pin": 101, "green_pin": 102}


class Answer(Enum):
    ADMITTED = "admitted"
    REFUSED = "refused (red light, long beep)"
    TRY_AGAIN = "try again (red blink)"
    SECOND = "now the second credential (short beep, blinking green light)"
    TAKEN = "recognised or taken for enrolment (short beep)"
    LOCKED_OUT = "ignored: the door is locked out (steady red light)"
    NOTHING = "nothing happens"


class SimulatedDoor:
    def __init__(self, board: Bench, sensor: SimulatedSensor) -> None:
        self.board = board
        self.sensor = sensor
        self._last_tail = 0

    def touch(self, image: Pixels | Path | str, patience_s: float = ANSWER_TIMEOUT_S) -> Answer:
        if isinstance(image, Path | str):
            image = read_image(image)
        if not (isinstance(image, np.ndarray) and image.ndim == 2 and image.dtype == np.uint8 and image.size):
            raise BadInput("A touch is an image file's path, or a two-dimensional array of uint8 greys.")

        def press() -> None:
            captures = self.sensor.platen.captures
            self.sensor.queue([image])
            self.board.wiring.settle()  # the touch line
            self.board.wait_until(lambda: self.sensor.platen.captures > captures, patience_s)

        answer = self._answer(press, patience_s)
        self.sensor.lift()
        self.board.wiring.settle()
        return answer

    def card(self, number: int, bits: int | None = None) -> Answer:
        """`bits` is the length of the reader's frames. By default, the shortest that holds the number."""
        self._require_reader()
        size = bits or next((size for size in (26, 34) if not number >> (size - 2)), 37)
        if card_tail(number) == self._last_tail:
            self.board.skip(REPEAT_S * 1000)  # any sooner, it would be a card left lying at the reader
        self._last_tail = card_tail(number)
        return self._answer(lambda: self.board.send_frame(pack_card_frame(number, size)), READER_ANSWER_S)

    def keys(self, keys: str) -> Answer:
        """The door answers when # ends a PIN."""
        self._require_reader()
        if not 0 < len(keys) <= MOST_KEYS or set(keys) - set(KEYS):
            raise BadInput(f"The keypad has the digits, * and #: type up to {MOST_KEYS} of those.")

        def press() -> None:
            for key in keys:
                self.board.send_frame(pack_key_frame(key, 4))

        return self._answer(press, READER_ANSWER_S if "#" in keys else 0)

    def look(self) -> list[str]:
        """Which of green, red, buzzer and strike are on, or blink."""
        board = self.board
        seen: set[str] = set()

        def watch() -> None:
            seen.update(part for part in OUTPUTS if board.wiring.is_on(part, board.level))

        board.sync()
        board.wait_until(watch, BLINK_S)
        return [part for part in OUTPUTS if part in seen]

    def _require_reader(self) -> None:
        if not self.board.settings["reader"]:
            raise NotFound("This door has no card reader or keypad: add [reader] to its file.")

    def _answer(self, present: Callable[[], None], patience_s: float) -> Answer:
        board = self.board
        red, green, buzzer = (board.settings[f"{part}_pin"] for part in ("red", "green", "buzzer"))
        if not board.wait_for(red, 0, RED_LIGHT_S):
            return Answer.LOCKED_OUT
        board.wait_for(buzzer, 0, RED_LIGHT_S)
        seen = len(board.history)
        present()

        def signals() -> set[int]:
            return {pin for pin, level in board.history[seen:] if level} & {red, buzzer}

        board.wait_until(signals, patience_s)
        board.sync()
        if red in signals():
            return Answer.REFUSED if buzzer in signals() else Answer.TRY_AGAIN
        if not signals():
            return Answer.NOTHING
        beep = board.history.index((buzzer, 1), seen)
        if board.settings["reader"] and not dict(board.history[:beep]).get(green):
            if board.wait_until(lambda: (green, 1) in board.history[beep:], BLINK_S):
                return Answer.SECOND
        opened = (board.settings["strike_pin"], board.settings["strike_active_high"]) in board.history[seen:]
        if only_reports(board.settings):
            opened = bool(board.level(green))
        return Answer.ADMITTED if opened or board.unlocked else Answer.TAKEN

    def switch(self, part: str, is_active: bool) -> None:
        if part not in ("exit", "contact", "tamper"):
            raise BadInput(f"There is no switch called {part!r}: choose exit, contact or tamper.")
        settings = self.board.settings
        if settings[f"{part}_pin"] is None:
            raise NotFound(f"This door has no {part} switch: add one to its file.")
        self.board.wiring.active[part] = is_active
        self.board.wiring.settle()
        self.board.sync()
        self.board.wait_until(lambda: False, PRESS_S)
