"""The controller's own parameters: what they should be for a set-up, and which ones do harm."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

from comanip.config import Config
from comanip.model.arm import Arm
from comanip.settings.controller import CRISP_CEILING, load_controller_parameters

CLIP_OVER_SPRING = 1.2  # The clip leaves our own spring alone …
CLIP_UNDER_REFLEX = 0.9  # … and bites before the robot's reflex does.
TIP_PARAMETERS = {"crisp": "end_effector_frame", "mayr": "end_effector"}

Values = Mapping[str, Any]
Mending = tuple[str, Any, str]  # a parameter, the value that it needs, and the harm until then


def compute_controller_parameters(config: Config, arm: Arm) -> dict[str, Any]:
    """The shipped parameters, with this arm's names and these limits."""
    values = load_controller_parameters(config.controller)
    name, limits = config.controller.name, config.limits
    if name in TIP_PARAMETERS:
        values |= {"joints": list(arm.joint_names), TIP_PARAMETERS[name]: arm.tip_frame}
    if name == "crisp":
        force = min(
            CLIP_OVER_SPRING * limits.max_force, CLIP_UNDER_REFLEX * config.controller.reflex_force
        )
        clip = round(force / limits.max_stiffness, 4)
        values |= {f"task.error_clip.{axis}": clip for axis in "xyz"}
        values[CRISP_CEILING] = limits.max_stiffness
    elif name == "mayr":
        values["wrench_ee_frame"] = arm.tip_frame
    else:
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
    longest_clip = CLIP_UNDER_REFLEX * config.controller.reflex_force / limits.max_stiffness + 1e-4
    for axis in "xyz":
        yield (
            f"task.d_pos_{axis}", 0.8 * damping, 1.25 * damping,
            "damping is not controller.damping (unless positive, it follows task.k_pos)",
        )  # fmt: skip
        yield (
            f"task.error_clip.{axis}", 0.0, longest_clip,
            "a target that is left behind can pull up to the reflex",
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
    yield "stiffness.nullspace_stiffness", 0.0, 5.0, "the posture spring leaks into the free axes"


def _example_rules(config: Config) -> Iterator[Rule]:
    yield "nullspace_stiffness", 0.0, 5.0, "the posture spring leaks into the free axes"
