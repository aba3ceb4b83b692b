"""Compile the device's viper kernels with numba, for bulk work."""

import ast
import hashlib
import importlib.util
import os
import sys
from functools import cache
from pathlib import Path
from types import ModuleType

from platformdirs import user_cache_path

from host.firmware import source

KERNEL_SOURCES = ("device/buffers.py", "device/geometry.py", "device/extraction/", "device/matching/")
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
    kernels = {name: value for name, value in vars(_kernels()).items() if hasattr(value, "py_func")}
    for module in modules:
        vars(module).update({name: kernels[name] for name in vars(module) if name in kernels})


@cache
def _kernels() -> ModuleType:
    """All kernels in one file, since numba caches machine code only for source on disk."""
    parts = [PRELUDE]
    for text in source.modules(KERNEL_SOURCES).values():
        for node in ast.parse(text).body:
            match node:
                case ast.FunctionDef(decorator_list=[ast.Attribute(attr="viper")]):
                    node.decorator_list = [ast.Name("kernel")]
                    parts.append(ast.unparse(_ViperSemantics().visit(node)))
    text = "\n\n".join(parts)
    name = f"kernels_{hashlib.sha256(text.encode()).hexdigest()[:16]}"
    path = user_cache_path("ridgelatch", ensure_exists=True) / f"{name}.py"
    if not path.exists():
        draft = path.with_suffix(f".{os.getpid()}")
        draft.write_text(text, encoding="utf-8")
        draft.replace(path)
    return _load(name, path)


def _load(name: str, path: Path) -> ModuleType:
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec and spec.loader
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
