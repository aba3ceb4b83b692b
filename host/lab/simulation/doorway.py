"""A whole door, simulated: a board, its sensor, and a visitor who sees only lights and the lock."""

from enum import Enum
from pathlib import Path

import numpy as np

from host.errors import BadInput, NotFound
from host.lab.simulation.board.bench import Bench
from host.lab.simulation.sensors.simulated_sensor import SimulatedSensor
from host.prints.images import read_image
from host.prints.window import Pixels

ANSWER_TIMEOUT_S = 30
RED_LIGHT_S = 2  # one that stays on longer is a lockout
PRESS_S = 0.3

# Lights that the configuration leaves out go on pins that no board has.
SPARE_PINS = {"red_pin": 100, "buzzer_pin": 101}


class Answer(Enum):
    ADMITTED = "admitted"
    REFUSED = "refused (red light, long beep)"
    TRY_AGAIN = "try again (red blink)"
    TAKEN = "recognised or taken for enrolment (short beep)"
    LOCKED_OUT = "ignored: the door is locked out (steady red light)"
    NOTHING = "nothing happens"


class SimulatedDoor:
    def __init__(self, board: Bench, sensor: SimulatedSensor) -> None:
        self.board = board
        self.sensor = sensor

    def touch(self, image: Pixels | Path | str, patience_s: float = ANSWER_TIMEOUT_S) -> Answer:
        if isinstance(image, Path | str):
            image = read_image(image)
        if not (isinstance(image, np.ndarray) and image.ndim == 2 and image.dtype == np.uint8 and image.size):
            raise BadInput("A touch is an image file's path, or a two-dimensional array of uint8 greys.")
        board = self.board
        red, buzzer = board.settings["red_pin"], board.settings["buzzer_pin"]
        if not board.wait_for(red, 0, RED_LIGHT_S):
            return Answer.LOCKED_OUT
        board.wait_for(buzzer, 0, RED_LIGHT_S)
        captures = self.sensor.platen.captures
        self.sensor.queue([image])
        board.wait_until(lambda: self.sensor.platen.captures > captures, patience_s)
        seen = len(board.history)

        def signals() -> set[int]:
            return {pin for pin, level in board.history[seen:] if level} & {red, buzzer}

        board.wait_until(signals, patience_s)
        board.sync()
        self.sensor.lift()
        if red in signals():
            return Answer.REFUSED if buzzer in signals() else Answer.TRY_AGAIN
        if not signals():
            return Answer.NOTHING
        opened = (board.settings["strike_pin"], board.settings["strike_active_high"]) in board.history[seen:]
        return Answer.ADMITTED if opened or board.unlocked else Answer.TAKEN

    def switch(self, part: str, is_active: bool) -> None:
        """`part` is exit, contact or tamper."""
        settings = self.board.settings
        if settings[f"{part}_pin"] is None:
            raise NotFound(f"This door has no {part} switch: add one to its file.")
        self.board.drive(settings[f"{part}_pin"], is_active == settings[f"{part}_active_high"])
        self.board.sync()
        self.board.wait_until(lambda: False, PRESS_S)
