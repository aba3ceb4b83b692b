"""The firmware compiles for every supported processor."""

import pytest

from host.firmware.compile import compiled

# The numbers that MicroPython's py/persistentcode.h gives to the architectures.
BOARDS = {"Pico": ("armv6m", 4), "Pico 2": ("armv7emsp", 7)}
BYTECODE_ONLY = 0


@pytest.mark.parametrize("board", BOARDS)
def test_the_kernels_become_the_boards_machine_code(board):
    architecture, number = BOARDS[board]
    assert {code[2] >> 2 & 15 for code in compiled(architecture).values()} == {BYTECODE_ONLY, number}
