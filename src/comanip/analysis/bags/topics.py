"""Finds the topics of one arm in a bag, whatever their namespace."""

import re
from collections.abc import Sequence
from pathlib import Path

from comanip.analysis.bags.bag import Bag
from comanip.analysis.bags.wrench import FRANKA_WRENCHES
from comanip.errors import InputError
from comanip.messages.topics import JOINT_STATE, STRING
from comanip.model.robot_types import parse_franka_joint

WRENCH = "geometry_msgs/msg/WrenchStamped"

SIMILAR_RATE = 1.5  # Topics within this factor of the fastest are as fast as it.
# Where franka_ros2 and franka_ros publish the measured joints, below the robot's namespace.
_MEASURED = (
    "franka/joint_states",
    "franka_robot_state_broadcaster/measured_joint_states",
    "franka_state_controller/joint_states",
    "joint_state_broadcaster/joint_states",
    "joint_states",
    "comanip/joints",
)
_NOT_MEASURED = re.compile(r"desired|target|command|cmd|reference|torques|^set_|^joints$|^state$")


class AmbiguousTopicError(InputError):
    """More than one arm is in the bag."""

    def __init__(self, bag: Path, choices: Sequence[str]) -> None:
        super().__init__(
            f"{bag} has joint states on {' and '.join(choices)}: choose one with --topic."
        )
        self.bag, self.choices = bag, choices

    def __reduce__(self) -> tuple[type, tuple[Path, Sequence[str]]]:
        return type(self), (self.bag, self.choices)  # It may come from a worker process.


def find_joint_topic(bag: Bag, chosen: str | None = None, prefix: str = "") -> str:
    """Return the chosen topic, or the fastest one with an arm's measured joints."""
    topics = bag.list_topics(JOINT_STATE)
    if not topics and bag.foreign:
        topic, encoding = next(iter(bag.foreign.items()))
        raise InputError(
            f"{bag.path} has no joint states that can be read: {topic} is encoded as {encoding}, "
            "and only ROS's own encodings, cdr and ros1, are read. Record with `ros2 bag record`."
        )
    if not topics:
        others = ", ".join(list(bag.types)[:8]) or "no whole message"
        raise InputError(
            " ".join([f"{bag.path} has no joint states (JointState), but {others}.", *bag.losses])
        )
    if chosen:
        return _require(bag, chosen, topics)
    measured = [topic for topic in topics if not _NOT_MEASURED.search(_leaf(topic))] or topics
    ranks = {topic: _rank(read_joint_names(bag, topic), prefix) for topic in measured}
    arms = [topic for topic in measured if ranks[topic] == max(ranks.values())]
    fast = [topic for topic in arms if SIMILAR_RATE * bag.counts[topic] >= bag.counts[arms[0]]]
    robots = {find_namespace(topic): topic for topic in sorted(fast, key=_preference, reverse=True)}
    if len(robots) > 1:
        raise AmbiguousTopicError(bag.path, sorted(robots.values()))
    return robots.popitem()[1]


def read_joint_names(bag: Bag, topic: str) -> list[str]:
    """The names in a topic's first messages. A gripper may publish its own between an arm's."""
    return list(dict.fromkeys(name for _, joints in bag.peek(topic, 50) for name in joints.name))


def find_namespace(joint_topic: str) -> str:
    """The namespace of the robot that publishes on this topic, without slashes at its ends."""
    name = f"/{joint_topic.strip('/')}"
    known = (name.removesuffix(f"/{end}") for end in _MEASURED if name.endswith(f"/{end}"))
    return next(known, name).strip("/")


def find_near(bag: Bag, joint_topic: str, name: str, ros_type: str = STRING) -> str | None:
    """Return the topic with this relative name in the arm's namespace, or else the only one."""
    topics = [topic for topic in bag.list_topics(ros_type) if f"/{topic}".endswith(f"/{name}")]
    return _choose_near(bag, joint_topic, topics)


def read_text(bag: Bag, joint_topic: str, name: str) -> str | None:
    """Return the first text on the arm's topic of this name."""
    topic = find_near(bag, joint_topic, name)
    return next((ros.data for _, ros in bag.peek(topic, 1)), None) if topic else None


def find_wrench_topic(bag: Bag, joint_topic: str, chosen: str | None = None) -> str | None:
    """Return the chosen topic, or Franka's estimate of the wrench, or the only sensor's."""
    topics = bag.list_topics(WRENCH)
    if chosen:
        return _require(bag, chosen, topics)
    for name in FRANKA_WRENCHES:
        if topic := find_near(bag, joint_topic, name, WRENCH):
            return topic
    sensors = [
        topic
        for topic in topics
        if not _NOT_MEASURED.search(_leaf(topic)) and _leaf(topic) not in FRANKA_WRENCHES
    ]
    return _choose_near(bag, joint_topic, sensors)


def _choose_near(bag: Bag, joint_topic: str, topics: list[str]) -> str | None:
    """The one topic that belongs to this arm, and to no other arm in the bag."""
    own = find_namespace(joint_topic)
    spaces = {find_namespace(topic) for topic in bag.list_topics(JOINT_STATE)}

    def owner(topic: str) -> str:
        above = [space for space in spaces if topic.strip("/").startswith(f"{space}/")]
        return max(above, key=len, default="")

    near = [t for t in topics if owner(t) == own] or [t for t in topics if not owner(t)]
    return near[0] if len(near) == 1 else None


def _require(bag: Bag, chosen: str, topics: list[str]) -> str:
    for topic in topics:
        if topic.strip("/") == chosen.strip("/"):
            return topic
    others = f"Choose from {', '.join(topics)}" if topics else "Nor has any other topic"
    raise InputError(f"{bag.path} has no messages of the right type on {chosen}. {others}.")


def _rank(names: list[str], prefix: str) -> tuple[bool, bool, bool]:
    """Higher for the arm that the settings name, then for a Franka, then for any arm."""
    return (
        any(name.startswith(prefix) for name in names),
        any(parse_franka_joint(name) for name in names),
        any("finger" not in name for name in names),
    )


def _preference(topic: str) -> int:
    return next((i for i, end in enumerate(_MEASURED) if topic.endswith(end)), len(_MEASURED))


def _leaf(topic: str) -> str:
    return topic.rpartition("/")[2]
