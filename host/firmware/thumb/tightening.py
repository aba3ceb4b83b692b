"""The same kernel in fewer instructions.

Viper compiles as for a stack machine: it copies each operand into a fixed register, keeps nearly every
variable in the frame, and pads each jump. No step adds, drops or reorders a call or an access to a buffer.
"""

from itertools import product

from host.firmware.thumb.flow import Flow, erase, skip_truth_values, straighten
from host.firmware.thumb.instructions import (
    FRAME,
    FRAME_WORDS,
    SCRATCH,
    Number,
    Operand,
    Operation,
    assemble,
    disassemble,
    encode,
)

ROUNDS = 3  # each step makes work for the others; a fourth round finds next to nothing
REGISTERS = range(7)  # the eighth points to MicroPython's table of functions
# Offsets in that table, which py/nativeglue.h fixes for each version of .mpy.
CALL_FUNCTION = 108  # takes a count in r1, and its arguments' address in r2
TAKE_TWO = (12, 16, 184, 188)  # from an object, to an object, floor division and modulo
ARITHMETIC = {"move", "add", "sub", "mul", "and", "orr", "eor", "not", "lsl", "lsr", "asr"}
FIXED = {"call", "enter", "return", "literal"}  # their registers are not ours to choose
LOOP_WEIGHT = 6  # the turns that a loop is taken to make


def tighten(machine_code: bytes) -> bytes:
    code = disassemble(machine_code)
    _note_arguments(code)
    code = straighten(skip_truth_values(straighten(code)))
    for round_ in range(ROUNDS):
        _reuse_values(code)
        _drop_unused(code)
        code = straighten(code)
        _merge_copies(code)
        if round_ < ROUNDS - 1:
            _keep_in_registers(code)
        code = straighten(code)
    return assemble(code)


def _note_arguments(code: list[Operation]) -> None:
    """Say what each call reads. An unknown one that is given an address in the frame may read any of it."""
    since: dict[int | None, Operation] = {}  # the last to set each place, since the last call
    has_address = False
    for at, each in enumerate(code):
        since[each.result] = each
        has_address |= each.name == "address"
        if each.name != "call":
            continue
        helper = _helper(code[at - 3 : at])
        match (since.get(1), since.get(2)) if helper == CALL_FUNCTION else None:
            case Operation("move", _, (Number(count),)), Operation("address", _, (Number(first),)):
                each.operands += tuple(range(FRAME + first, FRAME + first + count))
            case _ if has_address:
                each.operands += tuple(range(FRAME, FRAME + FRAME_WORDS))
            case _ if helper in TAKE_TWO:
                each.operands = (0, 1, 3)
        since, has_address = {}, False


def _helper(lead_in: list[Operation]) -> int | None:
    """The offset, in MicroPython's table, of the function whose address these leave in r3."""
    match [(each.name, each.result, *each.operands) for each in lead_in]:
        case [*_, ("load4", 3, 7, Number(offset))]:
            return offset
        case [("move", 3, 7), ("add", 3, 3, Number(far)), ("load4", 3, 3, Number(offset))]:
            return far + offset
    return None


def _reuse_values(code: list[Operation]) -> None:
    """Take each operand as a number, or from the place that has held it longest, so that copies fall idle."""
    targets = {each.target for each in code}
    held: dict[int, object] = {}  # equal values are the same number, or came from the same operation

    def value_of(operand: Operand) -> object:
        return operand if isinstance(operand, Number) else held.setdefault(operand, object())

    def sources(value: object) -> list[Operand]:
        places = sorted((place for place in held if held[place] == value), key=lambda place: place >= FRAME)
        return [value, *places] if isinstance(value, Number) else [*places]

    for each in code:
        if each in targets or each.name == "call" and len(each.operands) > len(SCRATCH):
            held.clear()
        value: object = object()
        if each.name == "call":
            for register in SCRATCH:
                held.pop(register, None)
        elif each.operands and each.name not in FIXED:
            values = [value_of(operand) for operand in each.operands]
            for name, wanted in _equivalents(each.name, values):
                choices = (choice[::-1] for choice in product(*map(sources, reversed(wanted))))
                fitting = (choice for choice in choices if encode(name, each.result, choice) is not None)
                if operands := next(fitting, None):
                    each.name, each.operands = name, operands
                    value = wanted[0] if name == "move" else value
                    break
        if each.result is not None:
            if held.get(each.result) == value:
                erase(each)
            else:
                held.pop(each.result, None)
                held[each.result] = value


def _equivalents(name: str, values: list[object]) -> list[tuple[str, list[object]]]:
    """Ways to get the same result, best first."""
    if name in ("add", "mul") and isinstance(values[0], Number):
        return [*_equivalents_by_number(name, values[1], values[0]), (name, values[::-1]), (name, values)]
    if name in ("add", "sub", "mul") and isinstance(values[1], Number):
        return [*_equivalents_by_number(name, values[0], values[1]), (name, values)]
    return [(name, values)]


def _equivalents_by_number(name: str, value: object, number: Number) -> list[tuple[str, list[object]]]:
    if name != "mul":
        return [] if number.value else [("move", [value])]
    return [("lsl", [value, Number(number.value.bit_length() - 1)])] if number.value.bit_count() == 1 else []


def _drop_unused(code: list[Operation]) -> None:
    while True:
        live = zip(code, Flow(code).after, strict=True)
        unused = [
            each for each, after in live if each.name in ARITHMETIC and not after >> (each.result or 0) & 1
        ]
        if not unused:
            return
        for each in unused:
            erase(each)


def _merge_copies(code: list[Operation]) -> None:
    """A copy between registers is needless if one of them can serve for both."""
    flow = Flow(code)
    for at, each in enumerate(code):
        match each:
            case Operation("move", int(copy), (int(source),)) if max(copy, source) in REGISTERS:
                if (
                    copy == source
                    or _rehome(code, flow, flow.lifetime(copy, at), copy, source)
                    or _rehome(code, flow, flow.lifetime(source, at), source, copy)
                ):
                    each.name = "nop"


def _keep_in_registers(code: list[Operation]) -> None:
    """Move values from the frame to registers that are free for as long as they live, the busiest first."""
    flow = Flow(code)
    weights = [1] * len(code)
    for end, followers in enumerate(flow.onward):
        for at in range(min(followers, default=end), end):
            weights[at] *= LOOP_WEIGHT
    lifetimes: list[tuple[int, int, set[int]]] = []
    for at, each in enumerate(code):
        place = each.result or 0
        if place >= FRAME and not any(place == other and at in span for _, other, span in lifetimes):
            span = flow.lifetime(place, at)
            uses = sum(weights[i] for i in span if place in (code[i].result, *code[i].operands))
            lifetimes.append((uses, place, span))
    for _, place, span in sorted(lifetimes, key=lambda each: -each[0]):
        any(_rehome(code, flow, span, place, register) for register in REGISTERS)


def _rehome(code: list[Operation], flow: Flow, span: set[int], old: int, new: int) -> bool:
    """Put a value in another place for its whole lifetime, if that is free and every instruction can."""
    changes = []
    for at in span:
        each = code[at]
        if (flow.after[at] | flow.writes[at]) >> old & 1 and (flow.after[at] | flow.writes[at]) >> new & 1:
            return False
        if at == 0 or each.name in FIXED and (old in each.operands or flow.writes[at] >> old & 1):
            return False
        if old == each.result or old in each.operands:
            result = new if each.result == old else each.result
            operands = tuple(new if operand == old else operand for operand in each.operands)
            if each.name != "nop" and encode(each.name, result, operands) is None:
                return False
            changes.append((each, result, operands))
    for each, result, operands in changes:
        each.result, each.operands = result, operands
    for places, at in product((flow.before, flow.after, flow.writes), span):
        if places[at] >> old & 1:
            places[at] = places[at] & ~(1 << old) | 1 << new
    return True
