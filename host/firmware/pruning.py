"""Leave out definitions and imports that no firmware code reaches, such as the host's half of a format."""

import ast
import typing

from host.firmware.bindings import BuildError, bound_by, definitions, used_by

# Reached by name from outside: by the launcher, by discovery, and by tests that run on MicroPython.
ENTRIES = {"main", "Driver", "classic_score", "discover"}


def prune(modules: dict[str, str]) -> dict[str, str]:
    """Takes and returns folded source by relative path."""
    listed = {path: list(definitions(ast.parse(text))) for path, text in modules.items()}
    reached: set[ast.stmt] = set()

    def reach(path: str, names: set[str | None] | None) -> None:
        """Reach these names of a module, or all of them."""
        for name, statement in listed.get(path, []):
            if statement not in reached and (names is None or name in names):
                reached.add(statement)
                nodes = _running(statement)
                reach(path, {*used_by(nodes)})
                for node in nodes:
                    if isinstance(node, ast.ImportFrom):
                        reach(_path(node.module), {each.name for each in node.names})
                    if isinstance(node, ast.Import | ast.ImportFrom):
                        for each in node.names:
                            reach(_path(getattr(node, "module", None), each.name), None)

    for path in listed:
        reach(path, {None, *ENTRIES})
    return {path: _text(path, [node for _, node in listed[path] if node in reached]) for path in listed}


def _path(*parts: str | None) -> str:
    return "/".join(filter(None, parts)).replace(".", "/") + ".py"


def _running(top: ast.AST) -> list[ast.AST]:
    """Like `ast.walk`, without the annotations, which MicroPython never evaluates."""
    nodes = [top]
    for node in nodes:
        skipped = getattr(node, "annotation", None) or getattr(node, "returns", None)
        nodes += [child for child in ast.iter_child_nodes(node) if child is not skipped]
    return nodes


def _text(path: str, statements: list[ast.stmt]) -> str:
    tree = ast.Module([], [])
    for node in statements:
        match tree.body[-1:], node:
            case [ast.ImportFrom(module) as last], ast.ImportFrom() if node.module == module:
                last.names += node.names
            case _:
                tree.body.append(node)
    nodes = _running(tree)
    for name in used_by(nodes).intersection(typing.__all__) - set(bound_by(nodes)):
        raise BuildError(f"{path}: the board has no {name}; use it only in annotations or on the host")
    return ast.unparse(tree) + "\n"
