"""The controller's own parameters: what they should be for a set-up, and which ones do harm."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

from comanip.config import Config
from comanip.control.safety.hold import compute_blind_stiffness
from comanip.model.arm import Arm
from comanip.settings.controller import CRISP_CEILING, load_controller_parameters

CLIP_UNDER_REFLEX = 0.9  # The clip bites before the robot's reflex does.
MOST_POSTURE = 0.2  # N·m/rad; more moves a limp hand, where the null space is not exact
TIP_PARAMETERS = {"crisp": "end_effector_frame", "mayr": "end_effector"}

Values = Mapping[str, Any]
Mending = tuple[str, Any, str]  # a parameter, the value that it needs, and the harm until then


def compute_error_clip(config: Config) -> float:
    """In m on each axis: the offset at which the greatest stiffness gives the greatest force."""
    force = min(config.limits.max_force, CLIP_UNDER_REFLEX * config.controller.reflex_force)
    return math.floor(1e4 * force / config.limits.max_stiffness) / 1e4


def compute_controller_parameters(config: Config, arm: Arm) -> dict[str, Any]:
    """The shipped parameters, with this arm's names and these limits.

    Until our first command, the controller holds the hand as we do when the state is lost.
    """
    values = load_controller_parameters(config.controller)
    name, limits = config.controller.name, config.limits
    if name in TIP_PARAMETERS:
        values |= {"joints": list(arm.joint_names), TIP_PARAMETERS[name]: arm.tip_frame}
    if name == "crisp":
        for axis, stiffness in zip("xyz", compute_blind_stiffness(limits).tolist(), strict=True):
            values[f"task.k_pos_{axis}"] = stiffness
            values[f"task.d_pos_{axis}"] = config.controller.damping
            values[f"task.error_clip.{axis}"] = compute_error_clip(config)
        values[CRISP_CEILING] = limits.max_stiffness
    elif name == "mayr":
        values["wrench_ee_frame"] = arm.tip_frame
        for axis, stiffness in zip("xyz", compute_blind_stiffness(limits).tolist(), strict=True):
            values[f"stiffness.translation.{axis}"] = stiffness
    else:
        values["translational_stiffness"] = float(compute_blind_stiffness(limits).max())
        # It puts `arm_id` alone before its joints' names, and `arm_prefix` before its pose's.
        values["arm_id"] = arm.joint_names[0].removesuffix("_joint1")
        values["arm_prefix"] = values["arm_id"].rpartition("_")[0]
    return values


def find_harmful_parameters(config: Config, wanted: Values, actual: Values) -> list[Mending]:
    """The running controller's parameters that must change. Those that it lacks are passed over."""
    rules = {"crisp": _crisp_rules, "mayr": _mayr_rules, "franka_example": _example_rules}
    return [
        (name, wanted[name], harm)
        for name, low, high, harm in rules[config.controller.name](config)
        if name in actual and not low <= actual[name] <= high
    ]


Rule = tuple[str, float, float, str]  # a parameter, its harmless range, and the harm outside it


def _crisp_rules(config: Config) -> Iterator[Rule]:
    damping, limits = config.controller.damping, config.limits
    clip = compute_error_clip(config)
    for axis, stiffness in zip("xyz", compute_blind_stiffness(limits).tolist(), strict=True):
        yield (
            f"task.k_pos_{axis}", 0.9 * stiffness, 1.001 * stiffness,
            "once activated, it drops the load or pulls past limits.max_force",
        )  # fmt: skip
        yield (
            f"task.d_pos_{axis}", 0.8 * damping, 1.25 * damping,
            "damping is not controller.damping (unless positive, it follows task.k_pos)",
        )  # fmt: skip
        yield (
            f"task.error_clip.{axis}", 0.9 * clip, clip + 1e-4,
            "its bound on the force is not limits.max_force",
        )  # fmt: skip
    yield "limit_error", True, True, "nothing bounds the force if our nodes die"
    yield CRISP_CEILING, limits.max_stiffness, math.inf, "it caps the stiffness that we stream"
    yield "filter.target_pose", 0.0, 0.9, "the target lags, or at 1.0 is frozen"
    for name in ("filter.q", "filter.dq"):
        yield name, 0.0, 0.9, "the spring or its damping lags, or at 1.0 is frozen"
    yield "filter.output_torque", 0.1, 1.0, "the torque lags, or at 0.0 is frozen"
    yield "max_delta_tau", 0.1, 1.0, "the torque lags, or changes faster than the robot allows"
    yield "stop_commands", False, False, "it sends no torque"
    yield "use_gravity_compensation", False, False, "the robot compensates gravity already"
    yield "use_local_jacobian", False, False, "the stiffness axes turn with the hand"
    yield "use_operational_space", False, False, "stiffness is not in N/m"
    yield "nullspace.stiffness", 0.0, 20.0, "the posture spring resists the person"


def _mayr_rules(config: Config) -> Iterator[Rule]:
    for name in ("filtering.pose", "filtering.stiffness"):
        yield name, 1.0, 1.0, "commands lag, by 9.5 s at the default of 0.1"
    for axis in "xyz":
        yield f"damping.translation.{axis}", 0.9, 1.0, "the limp arm has too little damping"
    yield "wrench.apply_wrench", False, False, "it pushes with a force that passes no limit of ours"
    yield (
        "stiffness.nullspace_stiffness",
        0.0,
        MOST_POSTURE,
        "the posture spring leaks into the free axes",
    )


def _example_rules(config: Config) -> Iterator[Rule]:
    yield "nullspace_stiffness", 0.0, MOST_POSTURE, "the posture spring leaks into the free axes"
