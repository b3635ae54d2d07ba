"""A serial arm with its hand and payload, on Pinocchio."""

import math
import threading
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeVar
from xml.etree import ElementTree

import numpy as np
import pinocchio as pin
from numpy.typing import ArrayLike

from comanip.arrays import Array, check_array
from comanip.errors import ConfigError, InputError
from comanip.model.description import (
    find_root_and_tip,
    lock_side_joints,
    parse_description,
    read_description,
)
from comanip.model.ready_pose import find_bent_pose
from comanip.settings.robot import RobotSettings

T = TypeVar("T")

MAX_JOINTS = 12
RANGE_SLACK = 0.05  # rad or m, by which a real joint may read past its described range
_WORKSPACE = threading.Lock()
_FRANKA_READY = (0.0, -math.pi / 4, 0.0, -3 * math.pi / 4, 0.0, math.pi / 2, math.pi / 4)
_PLANAR_READY = (-1.294, 2.263)  # the hand 0.28 m ahead of the shoulder
_WEIGHTLESS = 0.05  # kg; a lighter load has no centre to speak of
_ENDLESS = 1e3  # stands for a limit that the description does not give


@dataclass(frozen=True)
class Payload:
    """Mass (kg), centre (m) and inertia about that centre (kg·m², 3×3), in the tip frame."""

    mass: float
    centre: Array
    inertia: Array


@dataclass(frozen=True, eq=False)
class Arm:
    """The joints from the root to the tip. All others, such as fingers, are locked at zero.

    Cartesian values are in `root_frame`. `check=False` is for a node's loop: it takes an array of
    measured joints as it is, and serves one thread, since the methods share one workspace.
    """

    name: str
    urdf: str  # with the hand, without the payload
    root_frame: str
    tip_frame: str
    base_placement: Array  # 4×4: the link that carries the first joint, in `root_frame`
    tip_in_flange: Array  # 4×4: the identity on an arm that has no Franka flange
    joint_names: tuple[str, ...]
    ready: Array
    lower: Array
    upper: Array
    max_speed: Array
    max_torque: Array
    armature: Array  # kg·m²
    friction: Array  # N·m, dry
    damping: Array  # N·m·s
    calibrated: bool  # if not, the armature is a guess, and no friction is assumed
    payload: Payload
    model: pin.Model  # with the payload and the armature
    data: pin.Data
    tip_id: int

    def carrying(self, mass: float, moment: Array) -> "Arm":
        """This arm with a load beside its payload: kg, and kg·m in the tip's frame."""
        model = pin.Model(self.model)
        if abs(mass) > _WEIGHTLESS:
            tip = model.frames[self.tip_id]
            load = pin.Inertia(mass, moment / mass, np.zeros((3, 3)))
            model.appendBodyToJoint(tip.parentJoint, load, tip.placement)
        return replace(self, model=model, data=model.createData())

    def hand_placement(self, q: ArrayLike) -> pin.SE3:
        """The tip's frame."""
        pin.forwardKinematics(self.model, self.data, q)
        return pin.updateFramePlacement(self.model, self.data, self.tip_id)

    def hand_pose(self, q: ArrayLike, check: bool = True) -> tuple[Array, Array]:
        """The tip's position (m) and orientation (x, y, z, w)."""
        if check:
            return self._call_checked(self.hand_pose, q)
        pose = pin.SE3ToXYZQUAT(self.hand_placement(q))
        return pose[:3], pose[3:]

    def jacobian(self, q: ArrayLike, check: bool = True) -> Array:
        """The 6×n map from joint speeds to the tip's linear, then angular, velocity."""
        if check:
            return self._call_checked(self.jacobian, q)
        aligned = pin.LOCAL_WORLD_ALIGNED
        jacobian = pin.computeFrameJacobian(self.model, self.data, q, self.tip_id, aligned)
        return jacobian.reshape(6, -1)

    def mass_matrix(self, q: ArrayLike, check: bool = True) -> Array:
        """The joint-space inertia, with hand, payload and rotors."""
        if check:
            return self._call_checked(self.mass_matrix, q)
        return np.array(pin.crba(self.model, self.data, q), ndmin=2)

    def check_joints(self, q: ArrayLike) -> Array:
        """Joint positions as an array, or InputError if this arm cannot have them."""
        q = check_array("q", q, self.ready.shape)
        beyond = np.maximum(self.lower - q, q - self.upper)
        if beyond[worst := beyond.argmax()] > RANGE_SLACK:
            raise InputError(
                f"{self.joint_names[worst]} is at {q[worst]:g}, outside its range of "
                f"{self.lower[worst]:g} to {self.upper[worst]:g}. Give radians, in the order of "
                "joint_names."
            )
        return q

    def _call_checked(self, method: Callable[[Array, bool], T], q: ArrayLike) -> T:
        with _WORKSPACE:
            return method(self.check_joints(q), False)


def load_arm(
    settings: RobotSettings, description: str | None = None, from_base: bool = False
) -> Arm:
    """Build the arm that the settings name, or the one in a robot's own URDF text.

    Cartesian values are in the URDF's root frame or, with `from_base`, in the arm's base link.
    """
    urdf = description or read_description(settings)
    robot = parse_description(urdf)
    _build_model(robot)  # to know that it is sound
    root, tip = find_root_and_tip(robot, settings)
    lock_side_joints(robot, tip)
    model = _build_model(robot)
    _check_chain(model, tip)
    tip_id = model.getFrameId(tip, pin.BODY)
    tip_frame = model.frames[tip_id]

    base = model.frames[model.frames[model.getFrameId(model.names[1], pin.JOINT)].parentFrame]
    base_placement = base.placement
    if from_base:
        model.jointPlacements[1] = base.placement.actInv(model.jointPlacements[1])
        root, base_placement = base.name, pin.SE3.Identity()
    flanges = [
        frame
        for frame in model.frames
        if frame.name.endswith("_link8") and frame.parentJoint == tip_frame.parentJoint
    ]
    flange = flanges[0] if flanges else tip_frame

    ball = 0.4 * settings.payload_mass * settings.payload_radius**2 * np.eye(3)
    payload = Payload(settings.payload_mass, np.array(settings.payload_centre), ball)
    load = pin.Inertia(payload.mass, payload.centre, payload.inertia)
    model.appendBodyToJoint(tip_frame.parentJoint, load, tip_frame.placement)
    geared = settings.name not in ("planar", "point")
    guess = settings.rotor_inertia if geared else 0.0
    model.armature = _read_per_joint(settings, "joint_inertia", model.nv, guess)

    return Arm(
        name=model.name,
        urdf=urdf,
        root_frame=root,
        tip_frame=tip,
        base_placement=base_placement.homogeneous,
        tip_in_flange=flange.placement.actInv(tip_frame.placement).homogeneous,
        joint_names=tuple(model.names[1:]),
        ready=_ready_pose(model, tip_id, settings, is_franka=bool(flanges) and model.nv == 7),
        lower=model.lowerPositionLimit.copy(),
        upper=model.upperPositionLimit.copy(),
        max_speed=np.where(model.velocityLimit > 0, model.velocityLimit, _ENDLESS),
        max_torque=np.where(model.effortLimit > 0, model.effortLimit, _ENDLESS),
        armature=model.armature.copy(),
        friction=_read_per_joint(settings, "joint_friction", model.nv),
        damping=_read_per_joint(settings, "joint_damping", model.nv),
        calibrated=bool(settings.joint_friction),
        payload=payload,
        model=model,
        data=model.createData(),
        tip_id=tip_id,
    )


def _read_per_joint(settings: RobotSettings, name: str, joints: int, unset: float = 0.0) -> Array:
    values = getattr(settings, name) or (unset,) * joints
    if len(values) != joints:
        raise ConfigError(
            f"robot.{name} has {len(values)} values, and the arm has {joints} joints. "
            "Run `comanip calibrate` on this arm."
        )
    return np.array(values, dtype=float)


def _build_model(robot: ElementTree.Element) -> pin.Model:
    # Pinocchio gives a continuous joint two coordinates; joint states give it one.
    for joint in robot.findall("joint[@type='continuous']"):
        joint.set("type", "revolute")
        if joint.find("limit") is None:
            ElementTree.SubElement(joint, "limit", velocity="0", effort="0")
        joint.findall("limit")[0].attrib.update(lower=str(-_ENDLESS), upper=str(_ENDLESS))
    try:
        return pin.buildModelFromXML(ElementTree.tostring(robot, encoding="unicode"))
    except ValueError as error:
        raise InputError(
            "The robot description is not a valid URDF. `check_urdf` says what is wrong with it."
        ) from error


def _check_chain(model: pin.Model, tip: str) -> None:
    if not 1 <= model.njoints - 1 <= MAX_JOINTS:
        raise InputError(
            f"{model.njoints - 1} joints move '{tip}'; 1 to {MAX_JOINTS} may. "
            "Check robot.tip_frame."
        )
    for joint, name in zip(model.joints[1:], model.names[1:], strict=True):
        if joint.nq != 1:
            raise InputError(f"Joint '{name}' is neither revolute nor prismatic. Make it fixed.")
        if model.lowerPositionLimit[joint.idx_q] >= model.upperPositionLimit[joint.idx_q]:
            raise InputError(f"Joint '{name}' has no range. Give its <limit> a lower and an upper.")


def _ready_pose(model: pin.Model, tip_id: int, settings: RobotSettings, is_franka: bool) -> Array:
    lower, upper = model.lowerPositionLimit, model.upperPositionLimit
    if not settings.ready:
        if is_franka:
            return np.array(_FRANKA_READY)
        return (
            np.array(_PLANAR_READY) if settings.name == "planar" else find_bent_pose(model, tip_id)
        )
    ready = np.array(settings.ready)
    if len(ready) != model.nq or np.any(ready < lower) or np.any(ready > upper):
        raise ConfigError(
            f"robot.ready is {list(settings.ready)}. It needs {model.nq} values, between "
            f"{lower.tolist()} and {upper.tolist()}."
        )
    return ready
