"""As much of `rp2` as Wiegand output needs on a simulated board: the same pulses, without their timing."""

from collections.abc import Callable, Iterable
from typing import Any

from machine import Pin


class PIO:
    OUT_LOW, OUT_HIGH, SHIFT_RIGHT = 0, 1, 1


def asm_pio(out_init: list[int], **options: object) -> Callable[[object], int]:
    """All that is kept of the program is the level at which its pins rest."""
    return lambda program: out_init[0]


class StateMachine:
    def __init__(self, number: int, rest: int, out_base: Any, **options: object) -> None:
        self._rest = rest
        self._pins = [Pin(out_base.number + offset, Pin.OUT, value=rest) for offset in (0, 1)]

    def active(self, wanted: int) -> None:
        pass

    def put(self, words: Iterable[int]) -> None:
        for word in words:
            for bit in range(32):
                self._pins[bit % 2].value(word >> bit & 1)
                self._pins[bit % 2].value(self._rest)
