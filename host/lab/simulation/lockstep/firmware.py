"""Loads a copy of the firmware that sees a board's built-in modules, and leaves this process's alone."""

import builtins
from collections.abc import Callable
from importlib.util import find_spec, module_from_spec
from typing import Any

PACKAGES = ("device", "sensor_drivers")


class Firmware:
    def __init__(self, stand_ins: dict[str, object], open_file: Callable[..., object]) -> None:
        self._modules = dict(stand_ins)
        self._builtins = vars(builtins) | {"__import__": self._import, "open": open_file}

    def load(self, name: str) -> Any:
        if name not in self._modules:
            spec = find_spec(name)
            assert spec and spec.loader, name
            module = self._modules[name] = module_from_spec(spec)
            vars(module)["__builtins__"] = self._builtins
            spec.loader.exec_module(module)
            if package := name.rpartition(".")[0]:
                setattr(self.load(package), name.rpartition(".")[2], module)
        return self._modules[name]

    def _import(self, name: str, *details: Any) -> Any:
        if name not in self._modules and name.partition(".")[0] not in PACKAGES:
            return __import__(name, *details)
        module = self.load(name)
        for part in details[2] or ():  # `from package import module`
            if not hasattr(module, part):
                self.load(f"{name}.{part}")
        return module
