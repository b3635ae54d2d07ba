"""The settings under which a bag is analysed: its own if it has any, and the user's."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any
from xml.etree import ElementTree

from comanip.config import Config, flatten, load_config
from comanip.control.estimation.joint_names import locate_joints
from comanip.control.run_record import RunRecord
from comanip.errors import InputError
from comanip.inference.profile import Profile
from comanip.messages import KnownGoals
from comanip.model.arm import Arm
from comanip.model.description import read_description
from comanip.model.robot_types import ROBOT_TYPES, parse_franka_joint
from comanip.tables.goal_files import read_goal_file

# The parameters that the hand's state, and so the cut into trials, depend on.
_STATE_PARAMETERS = ("robot.", "onset.", "task.rate", "task.filter_bandwidth")


@dataclass(frozen=True)
class ReplayOptions:
    """What the user says about the bags. Each default leaves the matter to the bag."""

    changes: Mapping[str, Any] = field(default_factory=dict)  # parameters, by dotted name
    topic: str | None = None
    wrench_topic: str | None = None
    from_joints: bool = False  # ignore what the live nodes said
    no_goals: bool = False  # withhold the known goals and the guess
    participant: str = ""
    condition: str = ""


@dataclass(frozen=True, eq=False)
class Setup:
    """All that the stages are built from."""

    config: Config
    profile: Profile
    arm: Arm
    goals: KnownGoals | None  # from a file
    changes: dict[str, Any] = field(default_factory=dict)  # from the stored settings
    told: bool = True  # whether the known goals and the guess on the bag's topics count
    notes: tuple[str, ...] = ()

    @property
    def changes_state(self) -> bool:
        return any(name.startswith(_STATE_PARAMETERS) for name in self.changes)


def restore_setup(record: RunRecord, options: ReplayOptions) -> Setup:
    """The stored settings, with the user's changes."""
    stored, profile, goals = record.load_config(), record.load_profile(), record.load_goals()
    config = stored.with_values(_gather_changes(options))
    before = flatten(stored)
    changes = {name: value for name, value in flatten(config).items() if value != before[name]}
    if "profile" in options.changes and (chosen := config.load_profile()) != profile:
        profile, changes["profile"] = chosen, config.profile or "the shipped one"
    if config.inference.goals_file:
        goals = _read_goals_file(config)
    if options.no_goals:
        goals, changes["known goals"] = None, "none"
    arm = config.load_arm(None if "robot.name" in changes else record.description)
    told = not (options.no_goals or config.inference.goals_file)
    notes = []
    # A class that only the bag names is never imported.
    if ":" in (method := config.inference.method) and "inference.method" not in options.changes:
        config = config.with_values({"inference.method": "posterior"})
        notes.append(
            f"The run used the estimator {method}, and this replay uses the posterior. "
            f"If you trust that code, add --method {method}."
        )
    return Setup(config, profile, arm, goals, changes, told, tuple(notes))


def guess_setup(names: Sequence[str], description: str | None, options: ReplayOptions) -> Setup:
    """The default settings for the arm with these joint names, with the user's changes."""
    found = {}
    prefix = options.changes.get("robot.joint_prefix", "")
    joints = (parse_franka_joint(name) for name in names if name.startswith(prefix))
    frankas = [joint for joint in joints if joint and joint.number == 1]
    if len({joint.model for joint in frankas}) == 1:
        found["robot.name"] = frankas[0].model
    if len(frankas) == 1 and description:
        found["robot.joint_prefix"] = frankas[0].prefix
    config = load_config(overrides=found | _gather_changes(options))
    arm = None
    if description and config.robot.name == found.get("robot.name", config.robot.name):
        # The bag may describe another robot, or a whole cell in which we cannot find the hand.
        with suppress(InputError):
            described = config.load_arm(description)
            locate_joints(described.joint_names, names)
            arm = described
    if not (arm or frankas) and options.changes.get("robot.name") in ROBOT_TYPES:
        arm = _rename_arm(config, names)
    arm = arm or config.load_arm()
    try:
        locate_joints(arm.joint_names, names)
    except InputError as error:
        message = str(error).replace("set robot.name to", "give --robot with the name or URDF of")
        raise InputError(message.replace("set robot.", "--set robot.")) from error
    goals = _read_goals_file(config) if config.inference.goals_file else None
    told = not (options.no_goals or goals)
    return Setup(config, config.load_profile(), arm, goals, told=told)


def _rename_arm(config: Config, names: Sequence[str]) -> Arm | None:
    """The Franka that the user named, under an arm id that does not say which it is."""
    robot = config.robot
    stems = [
        name.removesuffix("joint7")
        for name in names
        if name.startswith(robot.joint_prefix) and name.endswith("joint7")
    ]
    if len(stems) != 1:
        return None
    urdf = ElementTree.fromstring(read_description(robot))
    for joint in urdf.iterfind("joint[@type='revolute']"):
        joint.set("name", f"{stems[0]}joint{joint.attrib['name'][-1]}")
    return config.load_arm(ElementTree.tostring(urdf, encoding="unicode"))


def _gather_changes(options: ReplayOptions) -> dict[str, Any]:
    withheld = {"inference.goals_file": "", "inference.guess": (0.0, 0.0, 0.0)}
    return dict(options.changes) | (withheld if options.no_goals else {})


def _read_goals_file(config: Config) -> KnownGoals:
    return KnownGoals(*read_goal_file(config.inference.goals_file, config.inference.width))
