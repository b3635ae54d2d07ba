"""The motor model's parameters, and the planner's."""

import math
from typing import Literal

from comanip.settings.declaration import Section, parameter


class MotorModel(Section):
    """How people trade time against effort and accuracy, in continuous time.

    The motor command is the hand's force per unit mass (m/s²) where `space` is `hand`, and the
    joint torque (N·m) where it is `joint`, as in the paper.
    """

    space: Literal["hand", "joint"] = parameter(
        "hand", "", "Where effort, noise and damping act: at the hand, per unit mass, or per joint."
    )
    effort: float = parameter(
        0.0035, "1/command^2", "The price of a squared command.", gt=0, le=1e3
    )
    noise: float = parameter(
        0.027, "s", "The intensity of the noise, over the squared command.", ge=0, le=10
    )
    sideways_noise: float = parameter(
        0.02,
        "",
        "The share of that variance that falls on each other axis of the hand.",
        ge=0,
        le=1,
    )
    damping: float = parameter(0.45, "1/s (hand), N m s/rad (joint)", "Viscosity.", ge=0, le=50)
    discount_time: float = parameter(
        7.8, "s", "The delay that shrinks a reward by a factor of e.", ge=0.1, le=1e3
    )
    feedback_rate: float = parameter(
        3.0,
        "1/s",
        "How fast feedback shrinks old errors. 0 is the paper's open loop.",
        ge=0,
        le=100,
    )
    rise_time: float = parameter(
        0.16, "s", "How long force takes to build up from rest. 0: at once.", ge=0, le=10
    )
    density_reward: bool = parameter(
        False, "", "Reward the probability density at the goal, unscaled, as the paper does."
    )


PAPER_STEP = 0.035  # s


def paper_motor_model() -> MotorModel:
    """The paper's γ = 0.97, ν = 1e-5 and D = 0.3 at its own step, with a κ of ours, 0.1."""
    return MotorModel(
        space="joint",
        effort=1e-5,
        noise=0.1 * PAPER_STEP,
        sideways_noise=0.0,
        damping=0.3,
        discount_time=-PAPER_STEP / math.log(0.97),
        feedback_rate=0.0,
        rise_time=0.0,
        density_reward=True,
    )


class PlannerSettings(Section):
    """How a reach is cut into steps, and what a plan may ask of the arm."""

    steps: int = parameter(50, "", "The number of steps in a plan.", ge=20, le=2000)
    horizon: float = parameter(0.0, "s", "A plan's duration. 0: fitted to each reach.", ge=0, le=60)
    max_speed: float = parameter(1.0, "m/s", "The hand's top speed in a plan.", ge=0.02, le=100)
    tolerance: float = parameter(
        2e-3, "", "A solve ends with this share of the cost left to gain.", ge=1e-9, le=0.01
    )
    clearance: float = parameter(
        0.08, "m", "How high a grasped load is carried over its start and its goal.", ge=0, le=0.5
    )
    max_tilt: float = parameter(
        0.2, "rad", "A goal that needs the hand to turn more than this is refused.", gt=0, le=1
    )
