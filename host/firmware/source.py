"""Turn the firmware's typed Python into the source that MicroPython compiles.

Viper can use a constant only in the file that defines it, and every name and import costs heap. So each
`NAME = const(...)` is replaced by its value wherever it is used or imported by name, and whatever serves
only the type checker is dropped.
"""

import ast
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PACKAGES = ("sensor_drivers", "device")
STAND_INS = "sensor_drivers.viper"
CPYTHON_ONLY = {STAND_INS, "__future__", "typing", "collections.abc"}

Constants = dict[str, int | str | bytes]


def modules(prefixes: tuple[str, ...] = PACKAGES) -> dict[str, str]:
    """The firmware, or a part of it, as source text by relative path."""
    paths = sorted(path for package in PACKAGES for path in (ROOT / package).rglob("*.py"))
    return {
        path.relative_to(ROOT).as_posix(): fold(path.read_text(encoding="utf-8"))
        for path in paths
        if path != _path_of(STAND_INS) and path.relative_to(ROOT).as_posix().startswith(prefixes)
    }


def stage(folder: Path) -> None:
    """Write the firmware where MicroPython can import it."""
    for name, text in modules().items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")


def fold(text: str) -> str:
    """One module or script, ready for MicroPython."""
    tree = ast.parse(text)
    folded = _Folder(_constants_in(tree)).visit(tree)
    return ast.unparse(folded) + "\n"


def _path_of(module: str) -> Path:
    return ROOT.joinpath(*module.split(".")).with_suffix(".py")


@cache
def _constants_of(module: str) -> Constants:
    path = _path_of(module)
    if module.partition(".")[0] not in PACKAGES or not path.exists():
        return {}
    return _constants_in(ast.parse(path.read_text(encoding="utf-8")))


def _constants_in(tree: ast.Module) -> Constants:
    found: Constants = {}
    for node in tree.body:
        match node:
            case ast.ImportFrom(module=str(module), names=names):
                known = _constants_of(module)
                found |= {name.asname or name.name: known[name.name] for name in names if name.name in known}
            case ast.Assign([ast.Name(name)], ast.Call(ast.Name("const"), [value])):
                found[name] = eval(ast.unparse(value), {"__builtins__": {}}, found)
    return found


class _Folder(ast.NodeTransformer):
    def __init__(self, constants: Constants) -> None:
        self.constants = constants

    def visit_Name(self, node: ast.Name) -> ast.expr:
        return ast.Constant(self.constants[node.id]) if node.id in self.constants else node

    def visit_Assign(self, node: ast.Assign) -> ast.AST | None:
        match node.value:
            case ast.Call(ast.Name("const")):
                return None
        return self.generic_visit(node)

    def visit_ImportFrom(self, node: ast.ImportFrom) -> ast.AST | None:
        known = _constants_of(node.module or "")
        for name in node.names:
            if name.name in known and (name.asname or name.name) not in self.constants:
                raise ValueError(f"import the constant {name.name} at the top of the file")
        node.names = [name for name in node.names if name.name not in known]
        return node if node.names and node.module not in CPYTHON_ONLY else None

    def visit_If(self, node: ast.If) -> ast.AST | list[ast.stmt]:
        match node.test:
            case ast.Name("TYPE_CHECKING"):
                node.body = []
                self.generic_visit(node)
                return node.orelse
        return self.generic_visit(node)
