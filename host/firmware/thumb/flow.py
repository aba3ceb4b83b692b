"""Where a kernel's operations lead, and which places hold a value that is still wanted."""

from host.firmware.thumb.instructions import EQUAL, SCRATCH, UNEQUAL, Number, Operation

ENDS = ("jump", "return")  # the next operation does not follow these


def reads(operation: Operation) -> int:
    """A set of places, as bits."""
    return sum({1 << each for each in operation.operands if isinstance(each, int)})


def writes(operation: Operation) -> int:
    if operation.name == "call":
        return (1 << len(SCRATCH)) - 1
    return 0 if operation.result is None else 1 << operation.result


class Flow:
    """Operations go by their index. `before` and `after` are the places that are live round each."""

    def __init__(self, code: list[Operation]) -> None:
        index = {operation: at for at, operation in enumerate(code)}
        self.onward = [
            [at + 1] * (each.name not in ENDS) + ([index[each.target]] if each.target else [])
            for at, each in enumerate(code)
        ]
        self.back: list[list[int]] = [[] for _ in code]
        for at, followers in enumerate(self.onward):
            for follower in followers:
                self.back[follower].append(at)
        self.writes = [writes(each) for each in code]
        self.before = [reads(each) for each in code]
        self.after = [0] * len(code)
        pending = list(range(len(code)))
        while pending:
            at = pending.pop()
            for earlier in self.back[at]:
                if self.before[at] & ~self.after[earlier]:
                    self.after[earlier] |= self.before[at]
                    self.before[earlier] |= self.before[at] & ~self.writes[earlier]
                    pending.append(earlier)

    def lifetime(self, place: int, start: int) -> set[int]:
        """The operations that set, keep or use the value which `place` has at `start`."""
        found, pending = {start}, [start]
        while pending:
            at = pending.pop()
            near = [each for each in self.onward[at] if self.before[each] >> place & 1]
            for each in near + (self.back[at] if self.before[at] >> place & 1 else []):
                if each not in found:
                    found.add(each)
                    pending.append(each)
        return found


def straighten(code: list[Operation]) -> list[Operation]:
    """Send each jump to where it ends up, and drop what is never reached or does nothing."""
    code = _without_nops(code)
    following = dict(zip(code, code[1:], strict=False))
    for each in code:
        while each.target and each.target.name == "jump" and each.target.target is not each.target:
            each.target = each.target.target
    reached, pending = set(), [code[0]]
    while pending:
        if (each := pending.pop()) not in reached:
            reached.add(each)
            pending += filter(None, (each.target, None if each.name in ENDS else following[each]))
    code = [each for each in code if each in reached]
    targets = {each.target for each in code}
    for each, second, third in zip(code, code[1:], code[2:], strict=False):
        if each.target is second:
            erase(each)
        elif (
            each.name == "branch" and each.target is third and second.name == "jump" and second not in targets
        ):
            each.target, each.detail = second.target, each.detail ^ 1
            erase(second)
    return _without_nops(code)


def skip_truth_values(code: list[Operation]) -> list[Operation]:
    """Viper turns a comparison into 0 or 1, and then tests that. Jump to where the test would lead."""
    following = dict(zip(code, code[1:], strict=False))
    result = []
    for each in code:
        result.append(each)
        if each.name == "move" and isinstance(number := each.operands[0], Number):
            test = following[each]
            test = test.target if test.name == "jump" and test.target else test
            if test.name == "branch" and test.operands == (each.result, Number(0)):
                if test.detail == (UNEQUAL if number.value else EQUAL):
                    result.append(Operation("jump", target=test.target))
                elif test.detail in (EQUAL, UNEQUAL):
                    result.append(Operation("jump", target=following[test]))
    return result


def erase(operation: Operation) -> None:
    operation.name, operation.result, operation.operands, operation.target = "nop", None, (), None


def _without_nops(code: list[Operation]) -> list[Operation]:
    heir, kept = {}, code[-1]
    for each in reversed(code):
        heir[each] = kept = kept if each.name == "nop" else each
    for each in code:
        each.target = each.target and heir[each.target]
    return [each for each in code if each.name != "nop"]
