"""Spare the board the names of parameters.

MicroPython keeps each one on the heap in case a call uses it as a keyword. Its table of names also doubles
whenever it fills, so one name too many can cost 4 KB.
"""

import ast

from host.firmware.bindings import bound_by


def share_parameter_names(modules: dict[str, str]) -> dict[str, str]:
    """Name parameters by their place, but for those that have a default or that some call names."""
    trees = {path: ast.parse(text) for path, text in modules.items()}
    nodes = [node for tree in trees.values() for node in ast.walk(tree)]
    keywords = {node.arg for node in nodes if isinstance(node, ast.keyword)}
    for tree in trees.values():
        for top in tree.body:
            for node in top.body if isinstance(top, ast.ClassDef) else [top]:
                if isinstance(node, ast.FunctionDef):
                    _rename(node, keywords)
    return {path: ast.unparse(tree) + "\n" for path, tree in trees.items()}


def _rename(function: ast.FunctionDef, keywords: set[str | None]) -> None:
    inside = [node for statement in function.body for node in ast.walk(statement)]
    kept = keywords | set(bound_by(node for node in inside if not isinstance(node, ast.Name)))
    required = function.args.args[: len(function.args.args) - len(function.args.defaults)]
    names = {each.arg: f"__{place}__" for place, each in enumerate(required) if each.arg not in kept}
    for each in required:
        each.arg = names.get(each.arg, each.arg)
    for node in inside:
        if isinstance(node, ast.Name):
            node.id = names.get(node.id, node.id)
