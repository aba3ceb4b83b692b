"""Arrays for the kernels, allocated once."""

import sys
from array import array

from sensor_drivers.viper import const, micropython, ptr8, ptr16, ptr32

# Holds rows of pixels during extraction, and the probe's index afterwards.
SCRATCH_BYTES = const(16384)


def as_words(buffer: bytearray) -> ptr32:
    """The same memory as 32-bit words. Viper casts by itself."""
    return buffer if sys.implementation.name == "micropython" else memoryview(buffer).cast("i")


def halfwords(count: int) -> ptr16:
    return array("H", range(count))


def words(count: int) -> ptr32:
    return array("i", range(count))


@micropython.viper
def fill_bytes(buffer: ptr8, at: int, end: int, value: int) -> int:
    while at < end:
        buffer[at] = value
        at += 1
    return 0


@micropython.viper
def fill_halfwords(buffer: ptr16, at: int, end: int, value: int) -> int:
    while at < end:
        buffer[at] = value
        at += 1
    return 0


@micropython.viper
def fill_words(buffer: ptr32, at: int, end: int, value: int) -> int:
    while at < end:
        buffer[at] = value
        at += 1
    return 0
