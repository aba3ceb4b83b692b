"""Compile the device's viper kernels with numba, for bulk work."""

import ast
import hashlib
import importlib.util
import os
import sys
from types import FunctionType, ModuleType

from platformdirs import user_cache_path

from host.firmware import source
from host.firmware.bindings import BuildError

KERNEL_SOURCES = (
    "device/formats/template.py",
    "device/recognition/buffers.py",
    "device/recognition/geometry.py",
    "device/recognition/extraction/",
    "device/recognition/matching/",
)
PRELUDE = """
from numba import int64, njit, uint64
kernel = njit(cache=True, nogil=True, error_model="numpy", _nrt=False)
"""


class _ViperSemantics(ast.NodeTransformer):
    """Viper widens what it loads to a signed word, and never counts an index from the end."""

    def visit_Subscript(self, node: ast.Subscript) -> ast.expr:
        self.generic_visit(node)
        node.slice = ast.Call(ast.Name("uint64"), [node.slice], [])
        return ast.Call(ast.Name("int64"), [node], []) if isinstance(node.ctx, ast.Load) else node

    def visit_arg(self, node: ast.arg) -> ast.arg:
        return ast.arg(node.arg)


def compile_kernels(*modules: ModuleType) -> None:
    """From now on, these modules call compiled kernels in place of the interpreted ones."""
    text, homes = one_file(source.folded(KERNEL_SOURCES))
    compiled = _load(text)
    for module in modules:
        for name, value in vars(module).items():
            if isinstance(value, FunctionType) and homes.get(value.__name__) == value.__module__:
                setattr(module, name, getattr(compiled, value.__name__))


def one_file(modules: dict[str, str]) -> tuple[str, dict[str, str]]:
    """The kernels of these folded modules as source for numba, and the module that each came from."""
    parts = [PRELUDE]
    homes: dict[str, str] = {}
    for path, text in modules.items():
        for node in ast.parse(text).body:
            match node:
                case ast.FunctionDef(name, decorator_list=[ast.Attribute(attr="viper")]):
                    if name in homes:
                        raise BuildError(f"{homes[name]} and {path} both define {name}; rename one")
                    homes[name] = path.removesuffix(".py").replace("/", ".")
                    node.decorator_list = [ast.Name("kernel")]
                    parts.append(ast.unparse(_ViperSemantics().visit(node)))
    return "\n\n".join(parts), homes


def _load(text: str) -> ModuleType:
    """By way of a file, since numba caches machine code only for source on disk."""
    name = f"kernels_{hashlib.sha256(text.encode()).hexdigest()[:16]}"
    path = user_cache_path("ridgelatch", ensure_exists=True) / f"{name}.py"
    if not path.exists():
        draft = path.with_suffix(f".{os.getpid()}")
        draft.write_text(text, encoding="utf-8")
        draft.replace(path)
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec and spec.loader
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
