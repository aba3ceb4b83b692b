"""What the formats are made of."""

import struct
from typing import Any


def split(layout: str, data: bytes | memoryview) -> tuple[Any, ...]:
    """The fields at the start of `data`, and last the rest of it. What is missing reads as zeros."""
    size = struct.calcsize(layout)
    return struct.unpack_from(layout, bytes(data[:size]) + bytes(size)) + (data[size:],)


def rows(layout: str, data: bytes) -> list[tuple[Any, ...]]:
    return [struct.unpack_from(layout, data, at) for at in range(0, len(data), struct.calcsize(layout))]


def pack_check(crc: int) -> bytes:
    return struct.pack("<I", crc)
