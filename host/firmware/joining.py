"""Join firmware modules that are always loaded together, since each costs about 300 bytes of heap."""

import ast
import builtins
import re
from collections.abc import Iterator

from host.firmware.bindings import BuildError, bound_by, used_by
from host.firmware.source import PACKAGES

# Each root takes in its package's modules that it imports at its top, unless an earlier root has them.
ROOTS = (
    "device.main",
    "device.recognition.recognizer",
    "device.assembly",
    "sensor_drivers.ticks",  # stays alone, since the simulated board replaces its clock
    "sensor_drivers.reader",
    "device.network.service",
    "device.card_reader",
    "sensor_drivers.ef01",
)
ALSO = {"sensor_drivers.reader": "sensor_drivers.sensor"}  # whichever driver is loaded needs it
# Roots that stay in the heap only while they are used. They leave their packages, which would hold them.
PASSING = {
    name: name.rpartition(".")[2]
    for name in (
        *(f"device.storage.{name}" for name in ("update", "erasure", "retirement", "listing")),
        *(f"device.network.{name}" for name in ("announcements", "lookup")),
        "device.credentials.loan",
        "device.examination",
        "device.formats.released_roster",
        "sensor_drivers.discovery",
    )
}
BUILT_IN = "array|binascii|cryptolib|errno|hashlib|json|os|select|struct|time"
# What a board makes or runs once. That lets go of the code that did it, and a second time raises.
ONCE = {
    *"Recognizer Extractor DmaUart Reader Wiegand Panel Clock Door Log Guard Latch Store".split(),
    *"Upkeep Admission Scanner Finger Operations Seal Server Usb Network Bookmark Claim".split(),
    *"Receiver CardReader Card Keypad CardLoan Factors Allowance Modes Opening Shortcut Ds3231".split(),
    *"Look Lookout Radio Tls assemble _clock _reader next_identity".split(),
}


def join(modules: dict[str, str]) -> dict[str, str]:
    """Takes and returns folded source by relative path. Only what can be imported is left."""
    trees = {path.removesuffix(".py").replace("/", "."): ast.parse(text) for path, text in modules.items()}
    root_of: dict[str, str] = {}
    joined, taken = {}, set()
    for root in (*ROOTS, *PASSING):
        parts: list[str] = []
        # A passing module takes a copy of what it shares with the reader's, which many doors never load.
        loaded = {name: home for name, home in root_of.items() if home != "device.card_reader"}
        for name in (root, ALSO.get(root, root)):
            _gather(name, root, trees, loaded if root in PASSING else root_of, parts)
        _refuse_clashes(root, {part: trees[part] for part in parts})
        body = [
            node for part in parts for node in trees[part].body if getattr(node, "module", "") not in parts
        ]
        joined[PASSING.get(root, root)] = _passing(body) if root in PASSING else _once(body)
        taken.update(parts)
    # The index of the modules is read into the heap at each import, and a package needs no file.
    joined |= {name: _once(tree.body) for name, tree in trees.items() if name not in taken and tree.body[1:]}
    homes = {name: name for name in joined} | root_of | PASSING
    for node in (node for body in joined.values() for top in body for node in ast.walk(top)):
        if isinstance(node, ast.ImportFrom) and node.module in homes:
            node.module = homes[node.module]
        elif isinstance(node, ast.Import | ast.ImportFrom) and ast.unparse(node).split()[1].startswith(
            PACKAGES
        ):
            raise BuildError(f"`{ast.unparse(node)}` names a module that may be joined; import from it")
    return {name.replace(".", "/") + ".py": _text(body) for name, body in joined.items()}


def _once(body: list[ast.stmt]) -> list[ast.stmt]:
    for node in body:
        if isinstance(node, ast.FunctionDef) and node.name in ONCE:
            node.body[:0] = ast.parse(f"global {node.name}; {node.name} = None").body
        elif isinstance(node, ast.ClassDef) and node.name in ONCE:
            for method in node.body:
                if isinstance(method, ast.FunctionDef) and method.name == "__init__":
                    method.body += ast.parse(f"{node.name}.__init__ = None").body
    return body


def _passing(body: list[ast.stmt]) -> list[ast.stmt]:
    return body + ast.parse("import sys; del sys.modules[__name__]").body


def _text(body: list[ast.stmt]) -> str:
    """With a `u`, a built-in module is not first sought on flash, which leaves 2 KB holes in the heap."""
    text = re.sub(rf"(?m)^from ({BUILT_IN}) ", r"from u\1 ", ast.unparse(ast.Module(body, [])))
    return re.sub(rf"(?m)^import ({BUILT_IN})$", r"import u\1 as \1", text)


def _gather(
    name: str, root: str, trees: dict[str, ast.Module], root_of: dict[str, str], parts: list[str]
) -> None:
    """List a module after those that it needs."""
    if name in trees and name.split(".")[0] == root.split(".")[0] and name not in root_of:
        root_of[name] = root
        for node in trees[name].body:
            if isinstance(node, ast.ImportFrom) and node.module:
                _gather(node.module, root, trees, root_of, parts)
        parts.append(name)


def _refuse_clashes(root: str, parts: dict[str, ast.Module]) -> None:
    """The parts will share one namespace, so a global name must mean the same in all of them."""
    bound = {part: list(_globals(part, tree)) for part, tree in parts.items()}
    meanings: dict[str, set[tuple[str | None, str]]] = {}
    for part, pairs in bound.items():
        for name, (home, original) in pairs:
            own = {meaning for other, meaning in pairs if other == name}
            if home != part and home in parts and len(own) == 1:
                if original != name:
                    raise BuildError(f"{part} is joined to {home}; import {original} without `as`")
            elif meanings.setdefault(name, own) != own:
                raise BuildError(f"two modules that are joined into {root} both define {name}; rename one")
    for name in meanings.keys() & vars(builtins):
        for part, tree in parts.items():
            if name not in dict(bound[part]) and name in used_by(ast.walk(tree)):
                raise BuildError(f"joining {root} would hide the built-in {name} from {part}; rename it")


def _globals(part: str, node: ast.AST) -> Iterator[tuple[str, tuple[str | None, str]]]:
    """Each global name that a module binds, with the module and name that it stands for."""
    match node:
        case ast.ImportFrom(module, names):
            yield from ((each.asname or each.name, (module, each.name)) for each in names)
        case ast.Import(names):
            yield from ((name, (None, each.name)) for each in names for name in bound_by([each]))
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef() | ast.Lambda() | ast.comprehension():
            declared = [each for each in ast.walk(node) if isinstance(each, ast.Global)]
            yield from ((name, (part, name)) for name in bound_by([node, *declared]))
        case _:
            yield from ((name, (part, name)) for name in bound_by([node]))
            for child in ast.iter_child_nodes(node):
                yield from _globals(part, child)
