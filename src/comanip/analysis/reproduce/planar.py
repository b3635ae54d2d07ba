"""The paper's planar arm, and the paper's model and ours on it."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from comanip.analysis.reproduce.likeness import Likeness, measure_likeness
from comanip.inference.motor.reacher import NO_SPEED_LIMIT, Reacher
from comanip.inference.motor.timing import Condition
from comanip.model.arm import Arm, load_arm
from comanip.settings.planner import PAPER_STEP, paper_motor_model
from comanip.settings.robot import RobotSettings

DISTANCES = (0.088, 0.219, 0.35)  # m: 15, 37.5 and 60 % of an arm's length
WIDTHS = (0.005, 0.01, 0.02, 0.04)  # m
KAPPAS = (1e-4, 1e-3, 1e-2, 3e-2, 0.1, 0.3, 1.0)
PAPER_STEPS = 50
_READY = (-1.451, 2.468)  # the hand 0.22 m ahead of the shoulder, so that 0.35 m more is in reach


@cache
def load_planar_arm() -> Arm:
    return load_arm(RobotSettings(name="planar", payload_mass=0, ready=_READY))


def build_paper_reacher(kappa: float) -> Reacher:
    """The paper's model at its own steps, with the noise per step κ, which we do not know."""
    motor = paper_motor_model().model_copy(update={"noise": kappa * PAPER_STEP})
    # Its cost is flat near the optimum, so the usual tolerance would stop short of it.
    settings = {"steps": PAPER_STEPS, "horizon": PAPER_STEPS * PAPER_STEP, "tolerance": 1e-7}
    return Reacher(load_planar_arm(), motor, NO_SPEED_LIMIT.model_copy(update=settings))


def try_kappas(conditions: Sequence[Condition]) -> dict[float, Likeness]:
    """The likeness of the paper's model at each of `KAPPAS`."""
    return {kappa: measure_likeness(build_paper_reacher(kappa), conditions) for kappa in KAPPAS}


def choose_kappa(tried: dict[float, Likeness], conditions: Sequence[Condition]) -> float:
    """The κ that plans the most conditions, and of those the nearest to people's landmarks."""
    people = np.array([condition.landmarks for condition in conditions])

    def misfit(kappa: float) -> tuple[int, float]:
        likeness = tried[kappa]
        return likeness.timings.count(None), np.nansum(np.abs(likeness.landmarks / people - 1))

    return min(tried, key=misfit)
