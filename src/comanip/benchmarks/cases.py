"""Seeded random reaches that are known to be possible, without asking the planner."""

from typing import NamedTuple

import numpy as np
import pinocchio as pin

from comanip.arrays import Array
from comanip.benchmarks.rows import Run, with_progress
from comanip.control.safety.workspace import Workspace
from comanip.errors import SetupError
from comanip.model.arm import Arm
from comanip.model.joint_limits import JointLimits
from comanip.planning.planner import Planner

DISTANCES = (0.02, 0.5)  # m
WIDTHS = (0.005, 0.04)  # m
POSE_SPREAD = 1.0  # rad, of each joint about the ready pose
BRAKING_TIME = 0.15  # s of coasting that a moving start has before a joint's limit
MAX_DRAWS = 2000  # for one case


class Case(NamedTuple):
    """The first arguments of `Planner.plan`."""

    q: Array
    dq: Array
    goal: Array
    width: float


class Cases:
    """Starts and goals in the working space. Every second start is moving, at up to top speed."""

    def __init__(self, run: Run) -> None:
        self.config, self.arm = run.config, run.config.load_arm()
        self.motor = run.config.load_profile().motor
        self.limits = JointLimits(self.arm)
        self._workspace = Workspace(self.arm, run.config.limits)
        self._random = np.random.default_rng(run.seed)

    def make_planner(self, solver: str = "fast", **settings: float) -> Planner:
        """The planner that users get, but for the given settings."""
        chosen = self.config.planner.model_copy(update=settings)
        return Planner(self.arm, self.motor, chosen, solver)

    def draw(self, count: int, from_rest: bool = False) -> list[Case]:
        """The next cases of the seed's sequence."""
        numbers = with_progress(range(count), "Drawing")
        return [self._draw(moving=i % 2 == 1 and not from_rest) for i in numbers]

    def move_goal(self, case: Case, distance: float) -> Array:
        """Another possible goal, so far (m) from the case's own."""
        for _ in range(MAX_DRAWS):
            goal = case.goal + distance * self._draw_direction()
            if can_follow_line(self.arm, case.q, goal):
                return goal
        raise SetupError(f"{self.arm.name} cannot move its hand freely. Use robot.name=fr3.")

    def _draw(self, moving: bool) -> Case:
        arm, random = self.arm, self._random
        lower = np.maximum(arm.ready - POSE_SPREAD, arm.lower)
        upper = np.minimum(arm.ready + POSE_SPREAD, arm.upper)
        for _ in range(MAX_DRAWS):
            q = random.uniform(lower, upper)
            start = arm.hand_pose(q, check=False)[0]
            goal = start + random.uniform(*DISTANCES) * self._draw_direction()
            if not (self._workspace.contains(start) and self._workspace.contains(goal)):
                continue
            speed = moving * random.uniform(0, self.config.planner.max_speed)
            dq = np.linalg.pinv(arm.jacobian(q, check=False))[:, :3] @ (
                speed * self._draw_direction()
            )
            ahead = q + BRAKING_TIME * dq
            lowest, highest = self.limits.compute_speed_range(q)
            allowed = (lowest <= dq) & (dq <= highest) & (arm.lower < ahead) & (ahead < arm.upper)
            if allowed.all() and can_follow_line(arm, q, goal):
                return Case(q, dq, goal, float(np.exp(random.uniform(*np.log(WIDTHS)))))
        raise SetupError(f"{arm.name} reaches too little of the working space. Use robot.name=fr3.")

    def _draw_direction(self) -> Array:
        direction = self._random.normal(size=3)
        return direction / np.linalg.norm(direction)


def can_follow_line(arm: Arm, q: Array, goal: Array) -> bool:
    """Whether inverse kinematics gets straight to the goal, with orientation and ranges kept."""
    first = arm.hand_placement(q)
    for share in (*np.linspace(0.05, 1, 20), 1, 1, 1):
        pose, jacobian = arm.hand_placement(q), arm.jacobian(q, check=False)
        wanted = first.translation + share * (goal - first.translation)
        turn = pin.log3(first.rotation @ pose.rotation.T)
        error = np.concatenate([wanted - pose.translation, turn])
        move = jacobian.T @ np.linalg.solve(jacobian @ jacobian.T + 1e-4 * np.eye(6), error)
        q = (q + move).clip(arm.lower, arm.upper)
    return bool(np.linalg.norm(error) < 1e-4)
