"""One word for one thing."""

import ast
from collections import defaultdict

from host.firmware.source import ROOT

# Discovery finds each family's class by this name.
REPEATED_ON_PURPOSE = {"Driver"}


def test_no_class_name_is_defined_twice():
    homes = defaultdict(list)
    for package in ("device", "host", "sensor_drivers"):
        for path in (ROOT / package).rglob("*.py"):
            for node in ast.walk(ast.parse(path.read_bytes())):
                if isinstance(node, ast.ClassDef):
                    homes[node.name].append(path.relative_to(ROOT).as_posix())
    twins = {name: paths for name, paths in homes.items() if len(paths) > 1}
    assert twins.keys() == REPEATED_ON_PURPOSE, twins
