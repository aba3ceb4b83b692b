"""Which names a piece of the firmware binds and uses: what every step of the build needs to know."""

import ast
from collections.abc import Iterable, Iterator

from host.errors import RidgelatchError


class BuildError(RidgelatchError):
    """The firmware is written in a way that the build would get wrong."""


def bound_by(nodes: Iterable[ast.AST]) -> Iterator[str]:
    """The names that these nodes themselves bind, in any of Python's ways."""
    for node in nodes:
        match node:
            case ast.Name(name, ast.Store() | ast.Del()) | ast.arg(name):
                yield name
            case ast.alias(name, alias):
                yield alias or name.partition(".")[0]
            case ast.Global(names) | ast.Nonlocal(names):
                yield from names
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef() | ast.ExceptHandler() if (
                node.name
            ):
                yield node.name


def used_by(nodes: Iterable[ast.AST]) -> set[str]:
    return {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)}


def definitions(tree: ast.Module) -> Iterator[tuple[str | None, ast.stmt]]:
    """A module's statements, with imports taken apart, and the one name that each defines, if it does."""
    for node in tree.body:
        match node:
            case ast.ImportFrom(module, names, level):
                yield from ((next(bound_by([each])), ast.ImportFrom(module, [each], level)) for each in names)
            case ast.Import(names):
                yield from ((next(bound_by([each])), ast.Import([each])) for each in names)
            case ast.FunctionDef(name) | ast.ClassDef(name) | ast.Assign([ast.Name(name)]):
                yield name, node
            case ast.AnnAssign(ast.Name(name)):
                yield name, node
            case _:
                yield None, node
