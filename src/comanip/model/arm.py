"""A serial arm with its hand and payload, on Pinocchio."""

import math
from dataclasses import dataclass, replace
from xml.etree import ElementTree

import numpy as np
import pinocchio as pin

from comanip.arrays import Array
from comanip.errors import ConfigError, InputError
from comanip.model.description import find_root_and_tip, parse_description, read_description
from comanip.settings.robot import RobotSettings

MAX_JOINTS = 12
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

    Cartesian values are in `root_frame`. The methods share one workspace, so an Arm serves one
    thread.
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

    def hand_placement(self, q: Array) -> pin.SE3:
        """The tip's frame."""
        pin.forwardKinematics(self.model, self.data, q)
        return pin.updateFramePlacement(self.model, self.data, self.tip_id)

    def hand_pose(self, q: Array) -> tuple[Array, Array]:
        """The tip's position (m) and orientation (x, y, z, w)."""
        pose = pin.SE3ToXYZQUAT(self.hand_placement(q))
        return pose[:3], pose[3:]

    def jacobian(self, q: Array) -> Array:
        """The 6×n map from joint speeds to the tip's linear, then angular, velocity."""
        aligned = pin.LOCAL_WORLD_ALIGNED
        jacobian = pin.computeFrameJacobian(self.model, self.data, q, self.tip_id, aligned)
        return jacobian.reshape(6, -1)

    def mass_matrix(self, q: Array) -> Array:
        """The joint-space inertia, with hand, payload and rotors."""
        return np.array(pin.crba(self.model, self.data, q), ndmin=2)


def load_arm(
    settings: RobotSettings, description: str | None = None, from_base: bool = False
) -> Arm:
    """Build the arm that the settings name, or the one in a robot's own URDF text.

    Cartesian values are in the URDF's root frame or, with `from_base`, in the arm's base link.
    """
    urdf = description or read_description(settings)
    robot = parse_description(urdf)
    whole = _build_model(robot)
    root, tip = find_root_and_tip(robot, settings)
    model = _reduce_to_chain(whole, tip)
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
        ready=_ready_pose(model, settings, is_franka=bool(flanges) and model.nv == 7),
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


def _reduce_to_chain(whole: pin.Model, tip: str) -> pin.Model:
    chain = list(whole.supports[whole.frames[whole.getFrameId(tip, pin.BODY)].parentJoint])[1:]
    if not 1 <= len(chain) <= MAX_JOINTS:
        raise InputError(
            f"{len(chain)} joints move '{tip}'; 1 to {MAX_JOINTS} may. Check robot.tip_frame."
        )
    for index in chain:
        joint, name = whole.joints[index], whole.names[index]
        if joint.nq != 1:
            raise InputError(f"Joint '{name}' is neither revolute nor prismatic. Make it fixed.")
        if whole.lowerPositionLimit[joint.idx_q] >= whole.upperPositionLimit[joint.idx_q]:
            raise InputError(f"Joint '{name}' has no range. Give its <limit> a lower and an upper.")
    locked = [index for index in range(1, whole.njoints) if index not in chain]
    return pin.buildReducedModel(whole, locked, pin.neutral(whole))


def _ready_pose(model: pin.Model, settings: RobotSettings, is_franka: bool) -> Array:
    lower, upper = model.lowerPositionLimit, model.upperPositionLimit
    if not settings.ready:
        if is_franka:
            return np.array(_FRANKA_READY)
        return np.array(_PLANAR_READY) if settings.name == "planar" else (lower + upper) / 2
    ready = np.array(settings.ready)
    if len(ready) != model.nq or np.any(ready < lower) or np.any(ready > upper):
        raise ConfigError(
            f"robot.ready is {list(settings.ready)}. It needs {model.nq} values, between "
            f"{lower.tolist()} and {upper.tolist()}."
        )
    return ready
