"""Join firmware modules that are always loaded together, since each costs about 300 bytes of heap."""

import ast
import builtins
from collections.abc import Iterator

from host.firmware.bindings import BuildError, bound_by, used_by

# Each root takes in its package's modules that it imports at its top, unless an earlier root has them.
ROOTS = (
    "device.main",
    "device.recognition.recognizer",
    "device.assembly",
    "sensor_drivers.ticks",  # stays alone, since the simulated board replaces its clock
    "sensor_drivers.reader",
    "device.network.service",
)
ALSO = {"sensor_drivers.reader": "sensor_drivers.sensor"}  # whichever driver is loaded needs it


def join(modules: dict[str, str]) -> dict[str, str]:
    """Takes and returns folded source by relative path. A joined module's name still imports its root."""
    trees = {path.removesuffix(".py").replace("/", "."): ast.parse(text) for path, text in modules.items()}
    root_of: dict[str, str] = {}
    for root in ROOTS:
        parts: list[str] = []
        for name in (root, ALSO.get(root, root)):
            _gather(name, root, trees, root_of, parts)
        body = [
            node
            for part in parts
            for node in trees[part].body
            if not (isinstance(node, ast.ImportFrom) and node.module in parts)
        ]
        _refuse_clashes(root, {part: trees[part] for part in parts})
        trees |= {part: ast.parse(f"from {root} import *") for part in parts}
        trees[root] = ast.Module(body, [])
    for tree in trees.values():
        for node in ast.walk(tree):
            if isinstance(node, ast.ImportFrom) and node.module in root_of:
                node.module = root_of[node.module]
    return {name.replace(".", "/") + ".py": ast.unparse(tree) + "\n" for name, tree in trees.items()}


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
