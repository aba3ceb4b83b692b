"""CPython's stand-ins for the names that MicroPython's compiler knows by their spelling.

The firmware build drops every import of this module.
"""

from array import array
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

_Function = TypeVar("_Function", bound=Callable[..., object])
_Value = TypeVar("_Value")


def const(value: _Value) -> _Value:
    return value


class micropython:
    @staticmethod
    def viper(kernel: _Function) -> _Function:
        return kernel


if TYPE_CHECKING:
    ptr8 = bytearray | memoryview
    ptr16 = array[int] | memoryview
    ptr32 = array[int] | memoryview | bytearray
else:
    ptr8 = ptr16 = ptr32 = array
