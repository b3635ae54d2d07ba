"""The set of nodes and their parameters. The launch files and the demo all start from here."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from comanip.config import Config, flatten
from comanip.default_file import as_yaml
from comanip.ros.runtime.options import NodeOptions

STAGE_NODES = ("state_estimator", "goal_inference", "trajectory_planner", "authority")
CLOCKED_NODES = ("authority", "watchdog")  # They measure silences.


@dataclass(frozen=True)
class NodeSpec:
    """One process. `parameters` holds what differs from the defaults."""

    name: str
    parameters: dict[str, Any]

    @property
    def ros_arguments(self) -> list[str]:
        assignments = (f"{name}:={as_yaml(value)}" for name, value in self.parameters.items())
        return ["--ros-args", *(word for rule in assignments for word in ("-p", rule))]

    @property
    def command(self) -> list[str]:
        return [sys.executable, "-m", "comanip.ros", self.name, *self.ros_arguments]


def describe_nodes(
    config: Config, options: NodeOptions, *, sim_time: bool, extra: Sequence[str] = ()
) -> list[NodeSpec]:
    """The four stages, the watchdog if there is a controller, the recorder if there is a bag.

    `extra` names further nodes, such as the simulator.
    """
    names = [*STAGE_NODES, *extra]
    if options.command_controller:
        names.append("watchdog")
    if options.record:
        names.append("recorder")
    defaults = flatten(Config())
    shared = {name: value for name, value in flatten(config).items() if value != defaults[name]}
    shared |= options.model_dump(exclude_defaults=True)
    # The other nodes go by the stamps of messages, and would only pay for /clock.
    clock = {"use_sim_time": True} if sim_time else {}
    return [NodeSpec(name, shared | clock if name in CLOCKED_NODES else shared) for name in names]


def describe_simulation(
    config: Config, bag: str = "", extra: Sequence[str] = (), first_stamp: float = 0.0
) -> list[NodeSpec]:
    """The nodes around a simulated robot, recorded into `bag` unless that is empty."""
    options = NodeOptions(
        description_topic="robot_description", record=bag, first_stamp=first_stamp
    )
    return describe_nodes(config, options, sim_time=True, extra=("simulator", *extra))


def describe_replay(config: Config, play: NodeOptions, extra: Sequence[str] = ()) -> list[NodeSpec]:
    """The nodes around a recording. No node has a publisher that a controller could hear."""
    wiring = {"description_topic": "robot_description", "command_controller": False}
    options = play.model_copy(update=wiring)
    return describe_nodes(config, options, sim_time=True, extra=("player", *extra))
