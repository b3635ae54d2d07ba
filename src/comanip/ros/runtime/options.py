"""The parameters that say how a node is wired up, and have no bearing on its results."""

from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError

from comanip.errors import ConfigError
from comanip.messages import JointSample
from comanip.messages.topics import TOPICS
from comanip.settings.declaration import Section, parameter


class NodeOptions(Section):
    """Set by the launch files and the demo."""

    joint_topic: str = parameter(
        TOPICS[JointSample].name, "", "Where the robot publishes its joint states at full rate."
    )
    description_topic: str = parameter(
        "", "", "Where the robot publishes its URDF. Empty means our own model."
    )
    record: str = parameter("", "", "The new folder that the recorder writes its bag into.")
    controller_file: str = parameter("", "", "Where `preparation` writes the spawner's file.")
    play: str = parameter("", "", "The bag that the player reads.")
    play_topic: str = parameter("", "", "Its topic of joint states. Empty means the fastest.")
    play_strategies: bool = parameter(True, "", "Whether to repeat its changes of strategy.")
    play_speed: float = parameter(1.0, "", "Seconds of the bag per second.", gt=0, le=2)
    first_stamp: float = parameter(0.0, "s", "Where the simulated clock starts.", ge=0)
    command_controller: bool = parameter(
        True, "", "Whether `authority` talks to the controller. A replay turns this off."
    )


def read_options(values: Mapping[str, Any]) -> tuple[NodeOptions, dict[str, Any]]:
    """The options among a node's parameter values, and the values that remain."""
    own = {name: value for name, value in values.items() if name in NodeOptions.model_fields}
    try:
        options = NodeOptions(**own)
    except ValidationError as error:
        problem = error.errors()[0]
        raise ConfigError(f"The parameter {problem['loc'][0]}: {problem['msg']}.") from error
    return options, {name: value for name, value in values.items() if name not in own}
