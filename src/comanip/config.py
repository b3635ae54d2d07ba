"""Every parameter of the suite, and the ROS 2 parameter files that set them."""

import difflib
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import Field, ValidationError
from pydantic.fields import FieldInfo

from comanip.arrays import check_path
from comanip.errors import ConfigError
from comanip.model import GRAVITY
from comanip.settings.controller import ControllerSettings
from comanip.settings.declaration import Section, by_dotted_name, parameter
from comanip.settings.gripper import GripperSettings
from comanip.settings.inference import InferenceSettings, OnsetSettings
from comanip.settings.limits import LimitSettings
from comanip.settings.planner import PlannerSettings
from comanip.settings.reach_file import ReachFileSettings
from comanip.settings.robot import RobotSettings
from comanip.settings.sim import SimSettings
from comanip.settings.task import TaskSettings
from comanip.yaml_files import read_yaml

if TYPE_CHECKING:
    from comanip.inference.profile import Profile
    from comanip.model.arm import Arm
    from comanip.tables.reach import Reach

CONFIG_VERSION = 2
VERSION_1_DEFAULTS = {"robot.payload_mass": 1.5}  # what such a file means by leaving them out
ROS_OWN_PARAMETERS = ("use_sim_time", "start_type_description_service", "qos_overrides.")


class Config(Section):
    """The parameters that all nodes share. Each section is declared in its own layer."""

    config_version: int = parameter(CONFIG_VERSION, "", "The version of this file format.", ge=1)
    profile: str = parameter("", "", "A profile from `comanip fit`. Empty means the shipped one.")
    robot: RobotSettings = Field(default_factory=RobotSettings)
    task: TaskSettings = Field(default_factory=TaskSettings)
    limits: LimitSettings = Field(default_factory=LimitSettings)
    controller: ControllerSettings = Field(default_factory=ControllerSettings)
    gripper: GripperSettings = Field(default_factory=GripperSettings)
    onset: OnsetSettings = Field(default_factory=OnsetSettings)
    inference: InferenceSettings = Field(default_factory=InferenceSettings)
    planner: PlannerSettings = Field(default_factory=PlannerSettings)
    reach_file: ReachFileSettings = Field(default_factory=ReachFileSettings)
    sim: SimSettings = Field(default_factory=SimSettings)

    @property
    def reflex_forces(self) -> tuple[float, float, float]:
        """In N. The robot takes an undeclared load for a push, so z has room for one."""
        force = self.controller.reflex_force
        return force, force, force + GRAVITY * self.limits.max_load

    def with_values(self, values: Mapping[str, Any]) -> "Config":
        """A copy with other values, given by dotted name as in `{"task.name": "handover"}`."""
        return _build({**flatten(self), **_check_names(values)})

    def load_arm(self, description: str | None = None) -> "Arm":
        """The arm in the controller's frame, from the robot's own URDF text if there is one."""
        from comanip.model.arm import load_arm

        return load_arm(self.robot, description, from_base=self.controller.description.from_base)

    def load_profile(self) -> "Profile":
        from comanip.inference.profile import load_profile

        return load_profile(Path(self.profile) if self.profile else None)

    def read_reaches(self, path: Path | str) -> "list[Reach]":
        """The reaches in a file, read as `reach_file` says."""
        from comanip.tables.reach_files import read_reaches

        return read_reaches(path, **self.reach_file.model_dump())


def declarations() -> dict[str, FieldInfo]:
    """Each parameter's declaration, by dotted name."""
    declared: dict[str, FieldInfo] = {}
    for name, field in Config.model_fields.items():
        if isinstance(field.annotation, type) and issubclass(field.annotation, Section):
            declared |= {f"{name}.{key}": f for key, f in field.annotation.model_fields.items()}
        else:
            declared[name] = field
    return declared


def flatten(config: Config) -> dict[str, Any]:
    """Each parameter's value by dotted name, in the plain types of JSON and ROS."""
    return by_dotted_name(config.model_dump(mode="json"))


def load_config(*paths: Path | str, overrides: Mapping[str, Any] | None = None) -> Config:
    """The defaults, changed by each parameter file in turn and then by `overrides`."""
    values: dict[str, Any] = {}
    for given in [
        *(read_parameter_file(check_path(path)) for path in paths),
        _check_names(overrides or {}),
    ]:
        implied = VERSION_1_DEFAULTS if given.get("config_version") == 1 else {}
        values = {**implied, **values, **given}
    return _build(values)


def read_parameter_file(path: Path) -> dict[str, Any]:
    """The values that one file sets, by dotted name. All nodes share them."""
    document = read_yaml(path, "parameter file", ConfigError)
    given = by_dotted_name(document) if isinstance(document, dict) else {}
    blocks: dict[str, dict[str, Any]] = {}
    for full_name, value in given.items():
        node, _, name = full_name.partition(".ros__parameters.")
        blocks.setdefault(node, {})[name] = value
    if not isinstance(document, dict) or any(
        "" in block or not (node.startswith("/") or "use_sim_time" in block)
        for node, block in blocks.items()
    ):
        raise ConfigError(
            f"{path} must hold one block for all nodes, as config/default.yaml does: "
            "`/**:`, under it `ros__parameters:`, and under that the parameters."
        )
    values: dict[str, Any] = {}
    for node, block in blocks.items():
        for name, value in _drop_foreign(node, block).items():
            if name in values and values[name] != value:
                raise ConfigError(
                    f"{path} sets {name} to {values[name]!r}, and for {node} to {value!r}. "
                    "All nodes share one value: keep one."
                )
            values[name] = value
    return values


def _drop_foreign(node: str, block: dict[str, Any]) -> dict[str, Any]:
    """Leave out ROS's own parameters and, from `ros2 param dump`, how that node was wired up."""
    is_dump = node != "/**" and "use_sim_time" in block
    return {
        name: value
        for name, value in block.items()
        if not name.startswith(ROS_OWN_PARAMETERS)
        and not (is_dump and (value is None or ("." not in name and name not in declarations())))
    }


def _check_names(values: Mapping[str, Any]) -> Mapping[str, Any]:
    if not isinstance(values, Mapping) or not all(isinstance(name, str) for name in values):
        raise ConfigError('Give parameters by dotted name, as in {"task.name": "handover"}.')
    return values


def _build(values: Mapping[str, Any]) -> Config:
    version = values.get("config_version", CONFIG_VERSION)
    if isinstance(version, int) and version > CONFIG_VERSION:
        raise ConfigError(
            f"config_version is {version}, and this comanip reads up to {CONFIG_VERSION}: "
            "upgrade comanip."
        )
    if values.get("sim.scene") == "fixture":  # Its boxes must be turned.
        values = {"task.turning": "vertical", **values}
    declared = declarations()
    tree: dict[str, Any] = {}
    for name, value in values.items():
        if name not in declared:
            nearest = difflib.get_close_matches(name, declared, n=1)
            hint = f"Did you mean {nearest[0]}?" if nearest else "config/default.yaml lists them."
            raise ConfigError(f"There is no parameter {name}. {hint}")
        section, _, key = name.rpartition(".")
        (tree.setdefault(section, {}) if section else tree)[key] = value
    try:
        return Config.model_validate(tree)
    except ValidationError as error:
        raise ConfigError("\n".join(map(_explain, error.errors()))) from error


def _explain(problem: Mapping[str, Any]) -> str:
    name = ".".join(part for part in problem["loc"] if isinstance(part, str))
    if problem["type"] == "value_error":
        return f"{name}: {problem['ctx']['error']}.".removeprefix(": ")
    if problem["type"] == "missing":
        return f"The parameter {name} is {problem['input']!r}, which has too few values."
    return f"The parameter {name} is {problem['input']!r}. {problem['msg']}."
