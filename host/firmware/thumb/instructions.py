"""The ARMv6-M instructions that viper emits, as operations on places, and back.

A place is a register or a word of the stack frame. Viper reads the flags only straight after a comparison,
so a comparison and its branch are one operation here, and nothing else need mind the flags.
"""

import struct
from dataclasses import dataclass
from functools import cache
from itertools import accumulate
from typing import NamedTuple

from host.firmware.bindings import BuildError

FRAME = 8  # places from here on are the frame's words
FRAME_WORDS = 256
SCRATCH = (0, 1, 2, 3)  # the registers that a call may change
EQUAL, UNEQUAL = 0, 1  # conditions; the lowest bit negates any


class Number(NamedTuple):
    value: int


Operand = int | Number


@dataclass(eq=False)
class Operation:
    name: str
    result: int | None = None
    operands: tuple[Operand, ...] = ()
    target: "Operation | None" = None  # of a jump or a branch
    detail: int = 0  # a branch's condition, a literal's value, or the two instructions at an end


class _Field(NamedTuple):
    shift: int
    bits: int = 3
    scale: int = 0  # of a number; 0 for a place
    first: int = 0  # the place or number that 0 stands for

    def read(self, word: int) -> Operand:
        raw = (word >> self.shift) % (1 << self.bits)
        return Number(raw * self.scale) if self.scale else raw + self.first

    def write(self, operand: Operand) -> int:
        raw = operand.value // (self.scale or 1) if isinstance(operand, Number) else operand - self.first
        return raw % (1 << self.bits) << self.shift


_LOW, _MIDDLE, _THIRD, _HIGH = _Field(0), _Field(3), _Field(6), _Field(8)
_BYTE, _SLOT = _Field(0, 8, 1), _Field(0, 8, first=FRAME)
_SHIFTS = {"lsl": (0x0000, 0x4080), "lsr": (0x0800, 0x40C0), "asr": (0x1000, 0x4100)}
_COMMUTING = {"and": 0x4000, "eor": 0x4040, "orr": 0x4300, "mul": 0x4340}
_WIDTHS = {4: (0x5000, 0x6000), 2: (0x5200, 0x8000), 1: (0x5400, 0x7000)}  # offset by a register, a number
_LOAD = 0x0800
# Name, opcode, the result's field and the operands'. A field that comes twice must hold the same each time.
_FORMS: list[tuple[str, int, _Field | None, tuple[_Field, ...]]] = [
    ("move", 0x4600, _LOW, (_MIDDLE,)),
    ("move", 0x2000, _HIGH, (_BYTE,)),
    ("move", 0x9800, _HIGH, (_SLOT,)),
    ("move", 0x9000, _SLOT, (_HIGH,)),
    ("address", 0xA800, _HIGH, (_BYTE,)),
    ("compare", 0x4280, None, (_LOW, _MIDDLE)),
    ("compare", 0x2800, None, (_HIGH, _BYTE)),
    ("add", 0x1800, _LOW, (_MIDDLE, _THIRD)),
    ("add", 0x1C00, _LOW, (_MIDDLE, _Field(6, 3, 1))),
    ("add", 0x3000, _HIGH, (_HIGH, _BYTE)),
    ("sub", 0x1A00, _LOW, (_MIDDLE, _THIRD)),
    ("sub", 0x1E00, _LOW, (_MIDDLE, _Field(6, 3, 1))),
    ("sub", 0x3800, _HIGH, (_HIGH, _BYTE)),
    ("sub", 0x4240, _LOW, (_Field(0, 0, 1), _MIDDLE)),  # from nought
    ("not", 0x43C0, _LOW, (_MIDDLE,)),
]
for _name, (_by_number, _by_register) in _SHIFTS.items():
    _FORMS += [
        (_name, _by_number, _LOW, (_MIDDLE, _Field(6, 5, 1))),
        (_name, _by_register, _LOW, (_LOW, _MIDDLE)),
    ]
for _name, _opcode in _COMMUTING.items():
    _FORMS += [(_name, _opcode, _LOW, (_LOW, _MIDDLE)), (_name, _opcode, _LOW, (_MIDDLE, _LOW))]
for _width, _opcodes in _WIDTHS.items():
    for _opcode, _offset in zip(_opcodes, (_THIRD, _Field(6, 5, _width)), strict=True):
        _FORMS += [
            (f"load{_width}", _opcode | _LOAD, _LOW, (_MIDDLE, _offset)),
            (f"store{_width}", _opcode, None, (_LOW, _MIDDLE, _offset)),
        ]

_NOP, _JUMP, _BRANCH, _LITERAL, _CALL_R3 = 0xBF00, 0xE000, 0xD000, 0x4800, 0x4798
_PUSH, _SAVE, _RESTORE = 0xB5, 0xB4, 0xBC  # high bytes; the first takes the return address too
_PUSH_TO_POP = 0x0800
_GROW_FRAME, _SHRINK_FRAME, _FRAME_MASK = 0xB080, 0xB000, 0xFF80
_PUSHED_FOR_ROOM = 0b1110  # r1 to r3 are pushed only to make the frame larger
# Viper saves a register on the stack round a store. A word more of frame stands in, and a second aligns it.
_SPARE_WORDS = 2
_OVER_LITERAL = _JUMP | 1
_FAR_JUMP = (_LITERAL | 1 << 8, 0x448F)  # loads r1 with the word that follows, and adds it to the PC


@cache
def encode(name: str, result: int | None, operands: tuple[Operand, ...]) -> int | None:
    """The one instruction that does this, if there is one."""
    if name in ("lsr", "asr") and operands[1] == Number(0):  # which would mean 32
        return None
    for known, word, result_field, fields in _FORMS:
        if known == ("compare" if name == "branch" else name):
            pairs = list(zip(fields, operands, strict=True))
            if result_field and result is not None:
                pairs.append((result_field, result))
            for field, operand in pairs:
                word |= field.write(operand)
            if all(field.read(word) == operand for field, operand in pairs):
                return word
    return None


@cache
def _decode(word: int) -> tuple[str, int | None, tuple[Operand, ...]]:
    for name, opcode, result_field, fields in _FORMS:
        free = {((1 << field.bits) - 1) << field.shift for field in (*fields, result_field) if field}
        if word & ~sum(free) == opcode:
            result = result_field.read(word) if result_field else None
            assert not isinstance(result, Number)
            return name, result, tuple(field.read(word) for field in fields)
    raise BuildError(f"mpy-cross emitted the instruction {word:#06x}, which the build does not know")


def _signed(value: int, bits: int) -> int:
    return (value + (1 << bits - 1)) % (1 << bits) - (1 << bits - 1)


def disassemble(code: bytes) -> list[Operation]:
    words = struct.unpack(f"<{len(code) // 2}H", code)
    found: dict[int, Operation] = {}
    targets: dict[Operation, int] = {}
    is_grown = words[1] & _FRAME_MASK == _GROW_FRAME
    grown = words[1] - _GROW_FRAME if is_grown else 0
    spare = FRAME + (words[0] & _PUSHED_FOR_ROOM).bit_count() + grown
    if grown + _SPARE_WORDS & _FRAME_MASK:
        raise BuildError("a kernel has too many variables; split it")
    at = 0
    while at < len(words):
        word, size = words[at], 1
        if word == _NOP:
            operation = Operation("nop")
        elif word == _CALL_R3:
            operation = Operation("call", None, SCRATCH)
        elif word >> 8 == _PUSH:
            operation = Operation("enter", detail=word | _GROW_FRAME + grown + _SPARE_WORDS << 16)
            size += is_grown
        elif word >> 8 in (_SAVE, _RESTORE) and (word & 0xFF).bit_count() == 1:
            register = (word & 0xFF).bit_length() - 1
            result, source = (spare, register) if word >> 8 == _SAVE else (register, spare)
            operation = Operation("move", result, (source,))
        elif word == (_SHRINK_FRAME + grown if is_grown else words[0] | _PUSH_TO_POP):
            shrink = _SHRINK_FRAME + grown + _SPARE_WORDS
            operation = Operation("return", None, (0,), detail=shrink | words[at + is_grown] << 16)
            size += is_grown
        elif word & 0xF800 == _JUMP:
            operation = Operation("jump")
            targets[operation] = at + 2 + _signed(word, 11)
        elif words[at : at + 2] == _FAR_JUMP:
            operation, size = Operation("jump"), 4
            targets[operation] = at + 3 + _signed(words[at + 2] | words[at + 3] << 16, 32) // 2
        elif word & 0xF8FF == _LITERAL and words[at + 1] == _OVER_LITERAL:
            operation, size = (
                Operation("literal", word >> 8 & 7, detail=words[at + 2] | words[at + 3] << 16),
                4,
            )
        else:
            operation = Operation(*_decode(word))
        if operation.name == "compare":
            branch, size = words[at + 1], 2
            if branch & 0xF000 != _BRANCH:
                raise BuildError("mpy-cross emitted a comparison without a branch")
            operation.name, operation.detail = "branch", branch >> 8 & 15
            targets[operation] = at + 3 + _signed(branch, 8)
        found[at] = operation
        at += size
    for operation, at in targets.items():
        operation.target = found[at]
    return list(found.values())


def assemble(operations: list[Operation]) -> bytes:
    """Every jump starts short. One that does not reach grows, which moves the others, until all reach."""
    sizes = [1] * len(operations)
    while True:
        starts = dict(zip(operations, accumulate(sizes, initial=0), strict=False))
        pieces = [_words(each, starts[each], starts[each.target or each]) for each in operations]
        if all(len(piece) <= size for piece, size in zip(pieces, sizes, strict=True)):
            break
        sizes = [max(len(piece), size) for piece, size in zip(pieces, sizes, strict=True)]
    words = [word for piece, size in zip(pieces, sizes, strict=True) for word in (*piece, _NOP, _NOP)[:size]]
    return struct.pack(f"<{len(words)}H", *words)


def _words(operation: Operation, at: int, target: int) -> list[int]:
    """`at` and `target` count instructions."""
    detail = operation.detail
    match operation.name:
        case "call":
            return [_CALL_R3]
        case "enter" | "return":
            return [detail & 0xFFFF, detail >> 16]
        case "jump":
            return _jump(target - at)
        case "literal":  # whose value must be aligned
            load = _LITERAL | (operation.result or 0) << 8
            return [_NOP] * (at & 1) + [load, _OVER_LITERAL, detail & 0xFFFF, detail >> 16]
    word = encode(operation.name, operation.result, operation.operands)
    assert word is not None
    if operation.name != "branch":
        return [word]
    if (offset := target - at - 3) == _signed(offset, 8):
        return [word, _BRANCH | detail << 8 | offset & 0xFF]
    jump = _jump(target - at - 2)
    return [word, _BRANCH | (detail ^ 1) << 8 | len(jump) - 1, *jump]


def _jump(distance: int) -> list[int]:
    offset = distance - 2
    if offset == _signed(offset, 11):
        return [_JUMP | offset & 0x7FF]
    return [0xF000 | offset >> 11 & 0x7FF, 0xF800 | offset & 0x7FF]  # BL: the link register is saved
