"""The two parameter files that ros2_control needs, from the one that we ship per controller."""

from pathlib import Path
from typing import Any

import yaml

from comanip.config import Config
from comanip.settings.controller import read_controllers_file


def write_manager_file(path: Path, config: Config) -> None:
    """For franka_bringup's `controllers_yaml`: the manager, its broadcasters and our controller."""
    settings = config.controller
    manager = dict(read_controllers_file(settings.name)["controller_manager"]["ros__parameters"])
    manager[settings.node_name] = manager.pop(settings.description.node)
    _write(path, "controller_manager", manager)


def write_controller_file(path: Path, config: Config, parameters: dict[str, Any]) -> None:
    """For the spawner. With the type in it, a manager that never heard of it can load it too."""
    settings = config.controller
    _write(path, settings.node_name, {"type": settings.description.plugin, **parameters})


def _write(path: Path, node: str, parameters: dict[str, Any]) -> None:
    document = {"/**": {node: {"ros__parameters": parameters}}}
    path.write_text(yaml.safe_dump(document), encoding="utf-8")
