"""Join firmware modules that are always loaded together, since each costs about 300 bytes of heap."""

import ast

# Each root takes in its package's modules that it imports at its top, unless an earlier root has them.
ROOTS = (
    "device.main",
    "device.recognizer",
    "device.board.assembly",
    "sensor_drivers.ticks",  # stays alone, since the simulated board replaces its clock
    "sensor_drivers.reader",
)


def join(modules: dict[str, str]) -> dict[str, str]:
    """Takes and returns folded source by relative path. A joined module's name still imports its root."""
    trees = {path.removesuffix(".py").replace("/", "."): ast.parse(text) for path, text in modules.items()}
    root_of: dict[str, str] = {}
    for root in ROOTS:
        parts: list[str] = []
        _gather(root, root, trees, root_of, parts)
        body = [
            node
            for part in parts
            for node in trees[part].body
            if not (isinstance(node, ast.ImportFrom) and node.module in parts)
        ]
        _refuse_clashes(root, body)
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


def _refuse_clashes(root: str, body: list[ast.stmt]) -> None:
    meanings: dict[str, object] = {}
    for node in body:
        match node:
            case ast.FunctionDef(name=name) | ast.ClassDef(name=name) | ast.Assign([ast.Name(name)]):
                bound: dict[str, object] = {name: node}
            case ast.ImportFrom(module=module, names=names):
                bound = {each.asname or each.name: (module, each.name) for each in names}
            case _:
                continue
        for name, meaning in bound.items():
            if meanings.setdefault(name, meaning) != meaning:
                raise ValueError(f"two modules that are joined into {root} both define {name}; rename one")
