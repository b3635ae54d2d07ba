"""What the simulated arm really is, beyond its links. The stages are told none of it."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from comanip.arrays import Array
from comanip.errors import ConfigError
from comanip.model.arm import Arm
from comanip.model.description import parse_description
from comanip.settings.sim import SimSettings

GEARLESS = ("planar", "point")
USUAL_ROTOR_INERTIA = 0.1  # kg·m²


@dataclass(frozen=True)
class TrueArm:
    """Each joint's drive, and the timing and sensors of the whole."""

    rotor_inertia: Array  # kg·m²
    joint_friction: Array  # N·m
    joint_damping: Array  # N·m·s
    torque_lag: float = 0.005  # s
    delay: float = 0.008  # s
    joint_noise: float = 3e-6  # rad
    untidy: bool = True  # stamps jitter, samples repeat, and the speeds and the wrench are off

    def compute_mass_matrix(self, arm: Arm, q: Array) -> Array:
        """With the true rotors in place of those that the stages believe in."""
        return arm.mass_matrix(q, check=False) + np.diag(self.rotor_inertia - arm.armature)


def _per_joint(*values: Any) -> list[Array]:
    return [np.full(7, value, dtype=float) for value in values]


# MuJoCo Menagerie's FR3. The heavy arm has Franka's reflected inertias, as Drake gives them.
_FRICTION = [1.137] * 4 + [0.763, 0.44, 0.248]
FRANKA_DRIVES = {
    "ideal": _per_joint(USUAL_ROTOR_INERTIA, 0.2, 0.003),
    "identified": _per_joint([0.195] * 4 + [0.074] * 3, _FRICTION, 0.21),
    "smooth": _per_joint(0.03, 0.0, 0.0),
    "heavy": _per_joint([0.606] * 2 + [0.462] * 2 + [0.206] * 3, _FRICTION, 0.21),
}


def choose_true_arm(settings: SimSettings, arm: Arm) -> TrueArm:
    """The arm that `sim.arm` names, with the values that other parameters override."""
    rotor_inertia, friction, damping = _choose_drives(settings, arm)
    true_arm = TrueArm(rotor_inertia, friction, damping)
    if settings.arm == "ideal":
        true_arm = replace(true_arm, torque_lag=0.0, delay=0.0, joint_noise=1e-5, untidy=False)
    overrides: dict[str, Any] = {}
    for name in ("rotor_inertia", "joint_friction", "joint_damping"):
        if values := getattr(settings, name):
            if len(values) != len(arm.ready):
                raise ConfigError(
                    f"sim.{name} has {len(values)} values. Give one for each of the arm's "
                    f"{len(arm.ready)} joints, or none."
                )
            overrides[name] = np.array(values)
    for name in ("torque_lag", "delay", "joint_noise"):
        if (value := getattr(settings, name)) >= 0:
            overrides[name] = value
    return replace(true_arm, **overrides)


def _choose_drives(settings: SimSettings, arm: Arm) -> list[Array]:
    robot = parse_description(arm.urdf)
    has_flange = any(link.get("name", "").endswith("_link8") for link in robot.findall("link"))
    if not (has_flange and len(arm.ready) == 7):
        dynamics = {
            joint.get("name"): element.attrib
            for joint in robot.findall("joint")
            for element in joint.findall("dynamics")
        }
        return [np.full(len(arm.ready), 0.0 if arm.name in GEARLESS else USUAL_ROTOR_INERTIA)] + [
            np.array([float(dynamics.get(name, {}).get(key, 0)) for name in arm.joint_names])
            for key in ("friction", "damping")
        ]
    if settings.arm == "random":
        random = np.random.default_rng([settings.seed, 1])
        return list(random.uniform(FRANKA_DRIVES["smooth"], FRANKA_DRIVES["heavy"]))
    return FRANKA_DRIVES[settings.arm]
