"""The impedance controllers that we can drive: how each is spoken to, and how it behaves."""

import functools
import math
from dataclasses import dataclass
from typing import Any, Literal

import yaml

from comanip.settings.declaration import Section, by_dotted_name, parameter
from comanip.shipped import find_shipped

ControllerName = Literal["crisp", "franka_example", "mayr"]

# N/m. Where damping is 2√k, this leaves 4 N·s/m, and pulls with 2 N from half a metre away.
BLIND_STIFFNESS = 4.0
CRISP_CEILING = "variable_max_stiffness.translational"


@dataclass(frozen=True, slots=True)
class Controller:
    """One controller. In a topic, `{node}` stands for the name that it was spawned under."""

    title: str
    plugin: str
    node: str
    pose_topic: str
    stiffness_topic: str
    stiffness_type: str
    support_topic: str  # of a WrenchStamped that it adds; empty if it takes none
    other_inputs: tuple[str, ...]  # further topics on which anyone could push the arm
    actions: tuple[str, ...]  # and the actions, under its node's name
    from_base: bool  # Targets are in link0's frame, not in that of the URDF's root.
    filter_time: float  # s, of its first-order filter on pose and gains; 0 if negligible
    fixed_damping: bool  # Otherwise damping is 2√k, and goes with the stiffness.
    clips_error: bool  # Its pull is bounded, however far the hand is from its target.
    sole_publisher: bool  # It ignores a topic that has a second publisher.
    safe_to_activate: bool  # It stays where it is when activated.

    @property
    def stiffness_by_service(self) -> bool:
        return "/srv/" in self.stiffness_type


CONTROLLERS: dict[str, Controller] = {
    "crisp": Controller(
        title="CRISP",
        plugin="crisp_controllers/CartesianController",
        node="cartesian_impedance_controller",
        pose_topic="target_pose",
        stiffness_topic="target_stiffness",
        stiffness_type="std_msgs/msg/Float64MultiArray",
        support_topic="target_wrench",
        other_inputs=("target_joint",),
        actions=(),
        from_base=False,
        filter_time=0.0,
        fixed_damping=True,
        clips_error=True,
        sole_publisher=True,
        safe_to_activate=True,
    ),
    "franka_example": Controller(
        title="Franka's Cartesian impedance example",
        plugin="franka_example_controllers/CartesianImpedanceExampleController",
        node="cartesian_impedance_example_controller",
        pose_topic="{node}/equilibrium_pose",
        stiffness_topic="{node}/set_cartesian_stiffness",
        stiffness_type="franka_msgs/srv/SetCartesianStiffness",
        support_topic="",
        other_inputs=(),
        actions=(),
        from_base=True,
        filter_time=-0.001 / math.log(1 - 0.005),  # 0.005 per 1 ms cycle
        fixed_damping=False,
        clips_error=False,
        sole_publisher=False,
        safe_to_activate=False,
    ),
    "mayr": Controller(
        title="Mayr's Cartesian impedance controller",
        plugin="cartesian_impedance_controller/CartesianImpedanceController",
        node="cartesian_impedance_controller",
        pose_topic="{node}/reference_pose",
        stiffness_topic="{node}/set_cartesian_stiffness",
        stiffness_type="geometry_msgs/msg/WrenchStamped",
        support_topic="{node}/set_cartesian_wrench",
        other_inputs=("{node}/set_config", "{node}/set_damping_factors", "joint_trajectory"),
        actions=("follow_joint_trajectory",),
        from_base=False,
        filter_time=0.0,
        fixed_damping=False,
        clips_error=False,
        sole_publisher=False,
        safe_to_activate=True,
    ),
}


class ControllerSettings(Section):
    """Which impedance controller takes the commands, and what it must provide."""

    name: ControllerName = parameter("crisp", "", "`crisp`, `franka_example` or `mayr`.")
    node: str = parameter("", "", "The name that it was spawned under. Empty means the usual one.")
    damping: float = parameter(
        15.0, "N·s/m", "Translational damping that stays when the arm is limp.", ge=5, le=40
    )
    reflex_force: float = parameter(
        50.0, "N", "The robot's collision threshold on each axis.", ge=10, le=100
    )
    watchdog_timeout: float = parameter(
        0.5, "s", "A silent `authority`'s controller is stopped by then.", ge=0.1, le=1.5
    )

    @property
    def description(self) -> Controller:
        return CONTROLLERS[self.name]

    @property
    def node_name(self) -> str:
        return self.node or self.description.node

    @property
    def pose_topic(self) -> str:
        """Relative to the robot's namespace."""
        return self.description.pose_topic.format(node=self.node_name)

    @property
    def stiffness_topic(self) -> str:
        """The topic or service, relative to the robot's namespace."""
        return self.description.stiffness_topic.format(node=self.node_name)

    @property
    def support_topic(self) -> str:
        """Relative to the robot's namespace. Empty if the controller has none."""
        return self.description.support_topic.format(node=self.node_name)


@functools.cache
def read_controllers_file(name: ControllerName) -> dict[str, Any]:
    """The shipped file's nodes. Callers share the result, and must not change it."""
    path = find_shipped(f"config/controllers/{name}.yaml")
    return yaml.safe_load(path.read_text(encoding="utf-8"))["/**"]


def load_controller_parameters(settings: ControllerSettings) -> dict[str, Any]:
    """The controller's own parameters as we ship them, by their dotted names."""
    nodes = read_controllers_file(settings.name)
    return by_dotted_name(nodes[settings.description.node]["ros__parameters"])
