"""Turn the firmware's typed Python into the source that MicroPython compiles.

Viper can use a constant only in the file that defines it, and every name and import costs heap. So each
`NAME = const(...)` is worked out here, by CPython, and replaced by its value wherever it is used or imported
by name. What serves only the host or the type checker is dropped. Code that this would change is refused.
"""

import ast
from array import array
from functools import cache
from pathlib import Path

from host.firmware.bindings import BuildError, bound_by, definitions, used_by
from host.firmware.pruning import prune

ROOT = Path(__file__).resolve().parents[2]
PACKAGES = ("sensor_drivers", "device")
STAND_INS = "sensor_drivers.viper"
CPYTHON_ONLY = {STAND_INS, "__future__", "typing", "collections.abc"}

Constants = dict[str, object]


@cache
def modules() -> dict[str, str]:
    """What the board gets, as source text by relative path."""
    return prune(folded(PACKAGES))


def folded(prefixes: tuple[str, ...]) -> dict[str, str]:
    paths = {path for package in PACKAGES for path in (ROOT / package).rglob("*.py")} - {_path_of(STAND_INS)}
    names = sorted(path.relative_to(ROOT).as_posix() for path in paths)
    return {name: fold((ROOT / name).read_text("utf-8"), name) for name in names if name.startswith(prefixes)}


def stage(folder: Path) -> None:
    """Write the firmware where MicroPython can import it."""
    for name, text in modules().items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")


def fold(text: str, name: str = "script") -> str:
    """One module or script, ready for MicroPython."""
    tree = ast.parse(text)
    try:
        constants = _constants_in(tree)
        tree.body = [node for node in tree.body if not _is_constant(node)]
        tree = _Folder(constants, tree).visit(tree)
        if shadowed := sorted(constants.keys() & bound_by(ast.walk(tree))):
            raise BuildError(f"{shadowed[0]} is a constant, and is bound again; rename one of them")
    except BuildError as error:
        raise BuildError(f"{name}: {error}") from None
    return ast.unparse(tree) + "\n"


def _path_of(module: str) -> Path:
    path = ROOT.joinpath(*module.split("."))
    return path / "__init__.py" if path.is_dir() else path.with_suffix(".py")


@cache
def _constants_of(module: str) -> Constants:
    if module.partition(".")[0] not in PACKAGES or not _path_of(module).exists():
        return {}
    return _constants_in(ast.parse(_path_of(module).read_text(encoding="utf-8")))


def _is_constant(node: ast.stmt) -> bool:
    match node:
        case ast.Assign([ast.Name()], ast.Call(ast.Name("const"), [_])):
            return True
    return False


def _constants_in(tree: ast.Module) -> Constants:
    """Runs only what the constants need of a module, since the rest may need a board."""
    found: Constants = {}
    scope: dict[str, object] = {"const": lambda value: value}
    unrun = {name: node for name, node in definitions(tree) if name not in scope}

    def run(node: ast.stmt) -> None:
        for name in used_by(ast.walk(node)):
            if name in unrun:
                run(unrun.pop(name))
        exec(ast.unparse(node), scope)

    for name, node in definitions(tree):
        match node:
            case ast.ImportFrom(str(module), [each]) if name and each.name in _constants_of(module):
                scope[name] = _constants_of(module)[each.name]
            case _ if name and _is_constant(node):
                run(node)
            case _:
                continue
        if name in found:
            raise BuildError(f"the constant {name} is defined twice; rename one of them")
        found[name] = scope[name]
        unrun.pop(name, None)
    return found


def _literal(name: str, value: object) -> object:
    """A table becomes bytes, which a kernel reads at whatever width it declares."""
    match value:
        case array() | bytearray():
            return bytes(value)
        case tuple():
            return tuple(_literal(name, each) for each in value)
        case int() | float() | str() | bytes() | None:
            return value
    raise BuildError(f"{name} is no number, text, table or tuple, so it cannot be a constant")


class _Folder(ast.NodeTransformer):
    def __init__(self, constants: Constants, tree: ast.Module) -> None:
        self.constants = constants
        self.imported: dict[str, str] = {}  # full names
        for node in ast.walk(tree):
            for each in node.names if isinstance(node, ast.Import | ast.ImportFrom) else ():
                name = next(bound_by([each]))
                plain = each.name if each.asname else name
                self.imported[name] = (
                    f"{node.module}.{each.name}" if isinstance(node, ast.ImportFrom) else plain
                )

    def visit_Name(self, node: ast.Name) -> ast.expr:
        if node.id == "const":
            raise BuildError(f"line {node.lineno}: write a constant as NAME = const(...), unindented")
        if node.id in self.constants and isinstance(node.ctx, ast.Load):
            return ast.parse(repr(_literal(node.id, self.constants[node.id])), mode="eval").body
        self._refuse_whole(node)
        return node

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        self._refuse_whole(node)
        inner: ast.expr = node
        while isinstance(inner, ast.Attribute):
            if inner.attr in _constants_of(module := self._full_name(inner.value)):
                raise BuildError(f"line {node.lineno}: write `from {module} import {inner.attr}`")
            inner = inner.value
        return node if self._full_name(inner) else self.generic_visit(node)

    def _full_name(self, node: ast.expr) -> str:
        if isinstance(node, ast.Attribute) and (parent := self._full_name(node.value)):
            return f"{parent}.{node.attr}"
        is_variable = isinstance(node, ast.Name) and node.id not in self.constants
        return self.imported.get(ast.unparse(node), "") if is_variable else ""

    def _refuse_whole(self, node: ast.expr) -> None:
        if _constants_of(module := self._full_name(node)):
            raise BuildError(f"line {node.lineno}: {module} loses its constants, so do not pass it round")

    def visit_Subscript(self, node: ast.Subscript) -> ast.expr:
        """Viper would spend code and time on adding a first field's offset of 0."""
        self.generic_visit(node)
        match node.slice:
            case ast.BinOp(at, ast.Add(), ast.Constant(0)) | ast.BinOp(ast.Constant(0), ast.Add(), at):
                node.slice = at
        return node

    def visit_Import(self, node: ast.Import) -> ast.AST:
        for each in node.names:
            if each.name in CPYTHON_ONLY:
                raise BuildError(f"the board has no {each.name}; write `from {each.name} import NAME`")
        return node

    def visit_ImportFrom(self, node: ast.ImportFrom) -> ast.AST | None:
        if node.level or not node.module or node.names[0].name == "*":
            raise BuildError(f"line {node.lineno}: name the module in full, and each thing that it gives")
        known = _constants_of(node.module)
        for each in node.names:
            if each.name in known and node.col_offset:
                raise BuildError(f"import the constant {each.name} at the top of the file")
        node.names = [each for each in node.names if each.name not in known]
        return node if node.names and node.module not in CPYTHON_ONLY else None

    def visit_If(self, node: ast.If) -> ast.AST | list[ast.stmt]:
        match node.test:
            case ast.Name("TYPE_CHECKING"):
                node.body = []
                self.generic_visit(node)
                return node.orelse
        return self.generic_visit(node)
