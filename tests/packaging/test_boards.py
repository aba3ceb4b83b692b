"""The firmware compiles for every supported processor."""

import pytest

from host.firmware import source
from host.firmware.compile import compiled

# The numbers that MicroPython's py/persistentcode.h gives to the architectures.
BOARDS = {"Pico": ("armv6m", 4), "Pico 2": ("armv7emsp", 7), "ESP32": ("xtensawin", 10)}


@pytest.mark.parametrize("board", BOARDS)
def test_every_kernel_becomes_the_boards_machine_code(board):
    architecture, number = BOARDS[board]
    files = compiled(architecture)
    kernels = [name for name, text in source.modules().items() if "@micropython.viper" in text]
    assert kernels
    for name in kernels:
        assert files[name.removesuffix(".py") + ".mpy"][2] >> 2 & 15 == number, name
