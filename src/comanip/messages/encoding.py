"""Our messages as standard ROS messages, and back.

Nothing here imports ROS. A decoder reads attributes, so it takes rclpy's and rosbags' messages
alike; an encoder builds with the `Maker` that it is given.
"""

import dataclasses
import json
import math
import struct
from collections.abc import Sequence
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from comanip import messages as m
from comanip.arrays import Array
from comanip.messages.layout import Layout, read_layout
from comanip.messages.state import compute_state

if TYPE_CHECKING:
    from comanip.model.arm import Arm

NO_TURN = (0.0, 0.0, 0.0, 1.0)
ZERO = (0.0, 0.0, 0.0)
_STAMP = struct.Struct("<4xiI")  # after CDR's four leading bytes, or ROS 1's sequence number
Numbers = Array | Sequence[float]


class Maker(Protocol):
    """Builds the ROS message of a type, such as `std_msgs/msg/String`, from all of its fields."""

    def __call__(self, ros_type: str, /, **fields: Any) -> Any: ...


def make_plain(ros_type: str, /, **fields: Any) -> Any:
    """The `Maker` whose messages rosbags can serialise."""
    return SimpleNamespace(**fields)


def read_stamp(time: Any) -> float:
    """A ROS Time or Duration, in seconds."""
    return time.sec + time.nanosec / 1e9


def split_stamp(seconds: float) -> tuple[int, int]:
    """Seconds and nanoseconds. Seconds go first: a float cannot hold the nanoseconds since 1970."""
    whole = math.floor(seconds)
    carry, nanosec = divmod(round((seconds - whole) * 1e9), 10**9)
    return min(max(whole + carry, -(2**31)), 2**31 - 1), nanosec  # ROS can hold no more.


def peek_stamp(raw: bytes) -> float:
    """The stamp of a serialised message that begins with a header. 0 if it is cut short."""
    seconds, nanoseconds = _STAMP.unpack_from(raw) if len(raw) >= _STAMP.size else (0, 0)
    return seconds + nanoseconds / 1e9


def read_vector(vector: Any) -> Array:
    return np.array((vector.x, vector.y, vector.z))


def read_quaternion(quaternion: Any) -> Array:
    return np.array((quaternion.x, quaternion.y, quaternion.z, quaternion.w))


class Encoder:
    """Builds ROS messages in the arm's root frame."""

    def __init__(self, arm: "Arm", make: Maker = make_plain) -> None:
        self.arm = arm
        self.make = make

    def time(self, seconds: float, ros_type: str = "builtin_interfaces/msg/Time") -> Any:
        sec, nanosec = split_stamp(seconds)
        return self.make(ros_type, sec=sec, nanosec=nanosec)

    def header(self, stamp: float) -> Any:
        return self.make(
            "std_msgs/msg/Header", stamp=self.time(stamp), frame_id=self.arm.root_frame
        )

    def vector(self, values: Numbers, ros_type: str = "geometry_msgs/msg/Vector3") -> Any:
        return self.make(ros_type, x=float(values[0]), y=float(values[1]), z=float(values[2]))

    def quaternion(self, xyzw: Numbers) -> Any:
        x, y, z, w = map(float, xyzw)
        return self.make("geometry_msgs/msg/Quaternion", x=x, y=y, z=z, w=w)

    def pose(self, position: Numbers, orientation: Numbers = NO_TURN) -> Any:
        return self.make(
            "geometry_msgs/msg/Pose",
            position=self.vector(position, "geometry_msgs/msg/Point"),
            orientation=self.quaternion(orientation),
        )

    def transform(self, position: Numbers, orientation: Numbers = NO_TURN) -> Any:
        return self.make(
            "geometry_msgs/msg/Transform",
            translation=self.vector(position),
            rotation=self.quaternion(orientation),
        )

    def twist(self, linear: Numbers, angular: Numbers = ZERO) -> Any:
        return self.make(
            "geometry_msgs/msg/Twist", linear=self.vector(linear), angular=self.vector(angular)
        )

    def wrench(self, force: Numbers, torque: Numbers = ZERO) -> Any:
        return self.make(
            "geometry_msgs/msg/Wrench", force=self.vector(force), torque=self.vector(torque)
        )

    def text(self, text: str) -> Any:
        return self.make("std_msgs/msg/String", data=text)

    def record(self, message: Any) -> Any:
        """A message that no standard type fits, as JSON."""
        return self.text(json.dumps(dataclasses.asdict(message), default=lambda x: x.tolist()))

    def numbers(self, values: Numbers, dimensions: Sequence[Any] = ()) -> Any:
        return self.make(
            "std_msgs/msg/Float64MultiArray",
            layout=self.make("std_msgs/msg/MultiArrayLayout", dim=list(dimensions), data_offset=0),
            data=np.asarray(values, dtype=float).ravel(),
        )

    def known_goals(self, goals: m.KnownGoals) -> Any:
        """Four numbers a goal. Names and orientations are JSON, in the first dimension's label."""
        turns = [turn.tolist() if np.isfinite(turn).all() else None for turn in goals.orientations]
        label, count = json.dumps({"names": goals.names, "orientations": turns}), len(turns)
        dimension = "std_msgs/msg/MultiArrayDimension"
        return self.numbers(
            np.column_stack((goals.positions, goals.widths)),
            [
                self.make(dimension, label=label, size=count, stride=4 * count),
                self.make(dimension, label="x, y, z, width", size=4, stride=4),
            ],
        )

    def point(self, message: Any) -> Any:
        return self.make(
            "geometry_msgs/msg/PointStamped",
            header=self.header(message.stamp),
            point=self.vector(message.position, "geometry_msgs/msg/Point"),
        )

    def uncertain_point(self, stamp: float, position: Array, covariance: Array) -> Any:
        full = np.zeros((6, 6))
        full[:3, :3] = covariance
        pose = self.make(
            "geometry_msgs/msg/PoseWithCovariance",
            pose=self.pose(position),
            covariance=full.ravel(),
        )
        return self.make(
            "geometry_msgs/msg/PoseWithCovarianceStamped", header=self.header(stamp), pose=pose
        )

    def joint_state(self, stamp: float, names: Sequence[str], q: Numbers, dq: Numbers = ()) -> Any:
        return self.make(
            "sensor_msgs/msg/JointState",
            header=self.header(stamp),
            name=list(names),
            position=np.asarray(q, dtype=float),
            velocity=np.asarray(dq, dtype=float),
            effort=np.empty(0),
        )

    def state(self, state: m.State) -> Any:
        """Each of its numbers under a name, such as `force[2]`, which plotting tools can show."""
        layout = Layout.of(state)
        return self.joint_state(state.stamp, layout.names, layout.pack(state))

    def odometry(self, stamp: float, hand: Array) -> Any:
        """From the numbers of `describe_hand`."""
        twist = self.twist(hand[7:10], hand[10:])
        return self.make(
            "nav_msgs/msg/Odometry",
            header=self.header(stamp),
            child_frame_id=self.arm.tip_frame,
            pose=self.make(
                "geometry_msgs/msg/PoseWithCovariance",
                pose=self.pose(hand[:3], hand[3:7]),
                covariance=np.zeros(36),
            ),
            twist=self.make(
                "geometry_msgs/msg/TwistWithCovariance", twist=twist, covariance=np.zeros(36)
            ),
        )

    def path(self, path: m.Path) -> Any:
        columns = (path.t, path.position, path.velocity, path.acceleration)
        points = [
            self.make(
                "trajectory_msgs/msg/MultiDOFJointTrajectoryPoint",
                transforms=[self.transform(position)],
                velocities=[self.twist(velocity)],
                accelerations=[self.twist(acceleration)],
                time_from_start=self.time(t, "builtin_interfaces/msg/Duration"),
            )
            for t, position, velocity, acceleration in zip(
                *(column.tolist() for column in columns), strict=True
            )
        ]
        return self.make(
            "trajectory_msgs/msg/MultiDOFJointTrajectory",
            header=self.header(path.stamp),
            joint_names=[self.arm.tip_frame],
            points=points,
        )

    def command(self, command: m.Command) -> Any:
        """The rest pose as the transform and the stiffness as the wrench, then the support."""
        return self.make(
            "sensor_msgs/msg/MultiDOFJointState",
            header=self.header(command.stamp),
            joint_names=[self.arm.tip_frame, "support"],
            transforms=[
                self.transform(command.position, command.orientation),
                self.transform(ZERO),
            ],
            twist=[],
            wrench=[self.wrench(x[:3], x[3:]) for x in (command.stiffness, command.support)],
        )

    def wrench_stamped(self, stamp: float, force: Numbers, torque: Numbers) -> Any:
        header, wrench = self.header(stamp), self.wrench(force, torque)
        return self.make("geometry_msgs/msg/WrenchStamped", header=header, wrench=wrench)

    def wrench_sample(self, sample: m.WrenchSample) -> Any:
        """As Franka reports it: the push of the robot on its surroundings."""
        return self.wrench_stamped(sample.stamp, -sample.force, -sample.torque)

    def person_force(self, message: m.PersonForce) -> Any:
        return self.wrench_sample(m.WrenchSample(message.stamp, message.force, m.ZERO))


def describe_hand(state: m.State) -> Array:
    """The pose, then the twist as Odometry wants it: in the hand's own frame."""
    rotation = _rotation(state.orientation)
    twist = state.velocity @ rotation, state.angular_velocity @ rotation
    return np.concatenate((state.position, state.orientation, *twist))


def decode_joint_sample(ros: Any) -> m.JointSample:
    position, velocity = np.array(ros.position, dtype=float), np.array(ros.velocity, dtype=float)
    return m.JointSample(read_stamp(ros.header.stamp), tuple(ros.name), position, velocity)


def decode_wrench_sample(ros: Any) -> m.WrenchSample:
    force, torque = read_vector(ros.wrench.force), read_vector(ros.wrench.torque)
    return m.WrenchSample(read_stamp(ros.header.stamp), -force, -torque)


def decode_state(ros: Any, arm: "Arm | None") -> m.State:
    layout = read_layout(m.State, tuple(ros.name))
    if len(ros.position) != len(ros.name):
        raise ValueError(f"it has {len(ros.position)} numbers for {len(ros.name)} names")
    state = layout.build(read_stamp(ros.header.stamp), ros.position.tolist())
    if arm:
        _require_joints(arm, state.q)
    return state


def decode_joints(ros: Any, arm: "Arm") -> m.State:
    q, dq = np.array(ros.position, dtype=float), np.array(ros.velocity, dtype=float)
    _require_joints(arm, q, dq)
    return compute_state(arm, read_stamp(ros.header.stamp), q, dq)


def decode_point(ros: Any) -> tuple[float, Array]:
    return read_stamp(ros.header.stamp), read_vector(ros.point)


def decode_uncertain_point(ros: Any) -> tuple[float, Array, Array]:
    covariance = np.reshape(ros.pose.covariance, (6, 6))[:3, :3].copy()
    position = read_vector(ros.pose.pose.position)
    return read_stamp(ros.header.stamp), position, covariance


def decode_known_goals(ros: Any) -> m.KnownGoals:
    values = np.array(ros.data, dtype=float)
    if values.size % 4:
        raise ValueError("each goal needs four numbers: x, y, z and a width above zero")
    rows = values.reshape(-1, 4)
    label = ros.layout.dim[0].label if len(ros.layout.dim) else ""
    more = json.loads(label) if label.startswith("{") else {}
    names = tuple(map(str, more.get("names", ())))
    turns = np.array([turn or [math.nan] * 4 for turn in more.get("orientations", ())], float)
    if len(names) not in (0, len(rows)) or turns.shape not in ((0,), (len(rows), 4)):
        raise ValueError("its label must have one name and one orientation for each goal")
    if (abs(np.linalg.norm(turns.reshape(-1, 4), axis=1) - 1) > 1e-3).any():
        raise ValueError("an orientation is not a unit quaternion")
    return m.KnownGoals(rows[:, :3], rows[:, 3], names, turns)


def decode_path(ros: Any) -> m.Path:
    t = np.array([read_stamp(point.time_from_start) for point in ros.points])
    vectors = [
        (vector.x, vector.y, vector.z)
        for p in ros.points
        for vector in (
            p.transforms[0].translation,
            p.velocities[0].linear,
            p.accelerations[0].linear,
        )
    ]
    position, velocity, acceleration = np.reshape(vectors, (-1, 3, 3)).swapaxes(0, 1)
    return m.Path(read_stamp(ros.header.stamp), t, position, velocity, acceleration)


def decode_command(ros: Any) -> m.Command:
    """The first release's bags have no support."""
    pose = ros.transforms[0]
    return m.Command(
        read_stamp(ros.header.stamp),
        read_vector(pose.translation),
        read_quaternion(pose.rotation),
        *(np.concatenate((read_vector(x.force), read_vector(x.torque))) for x in ros.wrench),
    )


def decode_person_force(ros: Any) -> m.PersonForce:
    return m.PersonForce(read_stamp(ros.header.stamp), -read_vector(ros.wrench.force))


def _require_joints(arm: "Arm", *series: Array) -> None:
    for values in series:
        if len(values) != len(arm.joint_names):
            raise ValueError(f"it has {len(values)} joints, and the arm has {len(arm.joint_names)}")


def _rotation(xyzw: Array) -> Array:
    import pinocchio

    return pinocchio.Quaternion(xyzw).matrix()
