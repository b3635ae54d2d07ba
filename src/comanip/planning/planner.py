"""Plans a human-like reach."""

import math
import time
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from comanip.arrays import Array
from comanip.errors import PlanningError
from comanip.model.arm import Arm
from comanip.model.symbolic import SymbolicArm, inertia_values
from comanip.planning import kernels
from comanip.planning.compiler import load_functions
from comanip.planning.ilqr import Ilqr
from comanip.planning.problem import ProblemWriter, Reach
from comanip.planning.settings import MotorModel, PlannerSettings
from comanip.planning.step import Form, Step
from comanip.planning.sweep import Sweep


@dataclass(frozen=True)
class Plan:
    """One row per step. `position`, `velocity` and `acceleration` are the hand's."""

    t: Array
    position: Array
    velocity: Array
    acceleration: Array
    q: Array
    dq: Array
    tau: Array
    objective: float
    solve_ms: float


class Planner:
    """Plans reaches for one arm and motor model."""

    def __init__(
        self, arm: Arm, motor: MotorModel, settings: PlannerSettings, solver: str = "fast"
    ) -> None:
        self._arm, self._settings = arm, settings
        symbolic = SymbolicArm(arm)
        builders = {
            name: lambda name=name: getattr(kernels, f"{name}_kernel")(
                Step(symbolic, Form(motor.space))
            )
            for name in ("backward", "rollout", "follow", "torque")
        }
        self._kernels = load_functions(builders, symbolic.fingerprint() + motor.space, arm.name)
        self._writer = ProblemWriter(arm, motor, settings)
        self._bodies = np.tile(inertia_values(arm), (settings.steps + 1, 1))
        self._ilqr = Ilqr(self._kernels, settings.steps, inertia_values(arm))

    def plan(
        self,
        q: ArrayLike,
        dq: ArrayLike,
        goal: ArrayLike,
        width: ArrayLike,
        warm: Plan | None = None,
        elapsed: float = 0.0,
        deadline: float | None = None,
    ) -> Plan:
        began = time.perf_counter()
        q, dq, goal = (np.array(x, float) for x in (q, dq, goal))
        reach = Reach.of(self._arm, q, dq, goal, np.ones(3) * width / 2)
        d, n = reach.distance, len(q)
        duration = 0.3 + 0.13 * math.log2(1 + d / reach.radii.min()) + 0.3 * reach.speed
        duration = max(duration, 1.6 * d / self._settings.max_speed)
        problem = self._writer.write(reach, self._settings.horizon or 1.8 * duration)
        s = np.minimum(problem.t / duration, 1)[:, None]
        a, b = goal - reach.position, reach.velocity * duration
        hand = np.hstack([
            reach.position + a * (3 * s**2 - 2 * s**3) + b * s * (1 - s) ** 2,
            (a * 6 * s * (1 - s) + b * (1 - s) * (1 - 3 * s)) / duration,
            (a * (6 - 12 * s) + b * (6 * s - 4)) * (s < 1) / duration**2,
        ])  # fmt: skip
        count = len(s)
        joints, states = np.zeros((count, 3 * n)), np.zeros((count + 1, 2 * n))
        joints[:, :n], states[0] = q, np.concatenate([q, dq])
        controls, tau = np.zeros((count, n)), np.zeros((count, n))
        given = [problem.rows.view(float).reshape(count, -1), self._bodies]
        inputs = [states[:-1], hand, joints, *given]
        follow = Sweep(self._kernels["follow"], inputs, [states[1:], controls])
        follow.run()
        ilqr = self._ilqr
        cost = ilqr.solve(problem.rows, states[0], controls, began + (deadline or math.inf))
        torque = Sweep(self._kernels["torque"], [ilqr.states, ilqr.controls, *given], [tau])
        torque.run()
        x, path = ilqr.states.copy(), ilqr.hand.copy()
        if not np.linalg.norm((path[-1, :3] - goal) / reach.radii) < 1:
            raise PlanningError(f"The goal {goal.round(3).tolist()} is out of the arm's reach.")
        solve_ms = 1e3 * (time.perf_counter() - began)
        return Plan(
            problem.t, path[:, :3], path[:, 3:6], path[:, 6:9], x[:, :n], x[:, n:], tau,
            cost * problem.cost_scale, solve_ms,
        )  # fmt: skip
