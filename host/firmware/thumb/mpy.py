"""Finds the kernels in a .mpy file of version 6, as MicroPython's py/persistentcode.c lays it out."""

from collections.abc import Callable
from io import BytesIO

from host.firmware.bindings import BuildError

MAGIC, HEADER_BYTES = b"M\x06", 4
STR, BYTES, TUPLE = 5, 6, 10  # kinds of constant; those below STR have no contents
BYTECODE, VIPER, KIND_MASK, HAS_CHILDREN, LENGTH_SHIFT = 0, 2, 3, 4, 3


def rewrite_kernels(module: bytes, rewrite: Callable[[bytes], bytes]) -> bytes:
    file = BytesIO(module)
    if not file.read(HEADER_BYTES).startswith(MAGIC):
        raise BuildError("mpy-cross wrote a version of .mpy that the build does not know")
    names, constants = _read_number(file), _read_number(file)
    for _ in range(names):
        length = _read_number(file)
        if not length & 1:  # or else it is built in
            file.read((length >> 1) + 1)
    for _ in range(constants):
        _skip_constant(file)
    return module[: file.tell()] + _function(file, rewrite)


def _skip_constant(file: BytesIO) -> None:
    (kind,) = file.read(1)
    if kind == TUPLE:
        for _ in range(_read_number(file)):
            _skip_constant(file)
    elif kind >= STR:
        file.read(_read_number(file) + (kind in (STR, BYTES)))


def _function(file: BytesIO, rewrite: Callable[[bytes], bytes]) -> bytes:
    head = _read_number(file)
    code, tail = file.read(head >> LENGTH_SHIFT), b""
    if head & KIND_MASK == VIPER:
        code, tail = rewrite(code), _number(_read_number(file))  # its flags
    elif head & KIND_MASK != BYTECODE:
        raise BuildError("the firmware may hold only bytecode and viper functions")
    if head & HAS_CHILDREN:
        count = _read_number(file)
        tail += _number(count) + b"".join(_function(file, rewrite) for _ in range(count))
    return _number(len(code) << LENGTH_SHIFT | head & (KIND_MASK | HAS_CHILDREN)) + code + tail


def _read_number(file: BytesIO) -> int:
    """Seven bits to a byte, highest first. The top bit says that more follow."""
    value, byte = 0, 0x80
    while byte & 0x80:
        (byte,) = file.read(1)
        value = value << 7 | byte & 0x7F
    return value


def _number(value: int, more: int = 0) -> bytes:
    return (_number(value >> 7, 0x80) if value >> 7 else b"") + bytes([value & 0x7F | more])
