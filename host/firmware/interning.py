"""Spare the board the names of parameters, and of attributes that only their own object uses.

MicroPython keeps every name on the heap. Its table of names also doubles whenever it fills, so one name too
many can cost 4 KB.
"""

import ast

from host.firmware.bindings import bound_by, definitions


def share_parameter_names(modules: dict[str, str]) -> dict[str, str]:
    """Name parameters by their place, but for those that have a default or that some call names."""
    trees = {path: ast.parse(text) for path, text in modules.items()}
    nodes = [node for tree in trees.values() for node in ast.walk(tree)]
    keywords = {node.arg for node in nodes if isinstance(node, ast.keyword)}
    _number_attributes(nodes)
    for tree in trees.values():
        for top in tree.body:
            for node in top.body if isinstance(top, ast.ClassDef) else [top]:
                if isinstance(node, ast.FunctionDef):
                    _rename(node, keywords)
    return {path: ast.unparse(tree) + "\n" for path, tree in trees.items()}


def _number_attributes(nodes: list[ast.AST]) -> None:
    """Name by number each attribute that is only ever reached as `self.name`, and is in no class's body."""
    classes = [node for node in nodes if isinstance(node, ast.ClassDef)]
    inside = {node: owner for owner in classes for node in ast.walk(owner)}
    attributes = [node for node in nodes if isinstance(node, ast.Attribute)]
    kept = {node.attr for node in attributes if node not in inside or ast.unparse(node.value) != "self"}
    kept |= {name for owner in classes for name, _ in definitions(ast.Module(owner.body, [])) if name}
    kept |= {node.attr for node in attributes} - {
        node.attr for node in attributes if isinstance(node.ctx, ast.Store)
    }
    related = {ast.unparse(base) for owner in classes for base in owner.bases}
    numbers: dict[object, dict[str, int]] = {}
    for node in attributes:
        if node.attr not in kept:
            owner = inside[node]
            # Classes with a base or an heir may share an object, so they share one numbering.
            known = numbers.setdefault(None if owner.bases or owner.name in related else owner, {})
            node.attr = f"__{known.setdefault(node.attr, len(known))}__"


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
