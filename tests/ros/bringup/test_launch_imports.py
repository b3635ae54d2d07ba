"""Without `ros2` nothing runs the launch files, so a name that moved would go unnoticed."""

import ast
import importlib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]
NEED_LAUNCH = [
    ROOT / f"src/comanip/ros/bringup/{name}.py"
    for name in ("launching", "viewing", "franka_gazebo")
]


@pytest.mark.parametrize(
    "file", [*sorted(ROOT.glob("launch/*.py")), *NEED_LAUNCH], ids=lambda file: file.name
)
def test_each_name_that_is_imported_from_us_exists(file):
    skipped = {path.stem for path in NEED_LAUNCH}
    for node in ast.walk(ast.parse(file.read_text())):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("comanip"):
            if node.module.rpartition(".")[2] in skipped:
                continue
            module = importlib.import_module(node.module)
            for name in {alias.name for alias in node.names} - skipped:
                assert hasattr(module, name), f"{node.module} has no {name}"
