"""A second guess, straight in joint space, for a goal whose straight hand path is blocked."""

import math

import numpy as np

from comanip.arrays import Array
from comanip.model.arm import Arm
from comanip.planning.problem import Problem

_STARTS = (0.2, 0.5, 0.8)  # shares of each joint's range, from which to search
_NEWTON_STEPS = 30
_SOFTNESS = 0.01  # m
_CLOSE = 1e-4  # m


def find_end_pose(arm: Arm, q: Array, goal: Array) -> Array | None:
    """The nearest joint positions found that put the hand at the goal.

    An arm that holds its orientation gets none: it would have to change its whole posture, which a
    controller that is told only where the hand should be does not follow.
    """
    if len(q) >= 6:
        return None
    lower, upper = np.maximum(arm.lower, q - 2 * math.pi), np.minimum(arm.upper, q + 2 * math.pi)
    found = []
    for share in _STARTS:
        pose = lower + share * (upper - lower)
        for _ in range(_NEWTON_STEPS):
            miss, jacobian = goal - arm.hand_pose(pose)[0], arm.jacobian(pose)[:3]
            if math.hypot(*miss) < _CLOSE:
                found.append(pose)
                break
            move = np.linalg.solve(jacobian @ jacobian.T + _SOFTNESS**2 * np.eye(3), miss)
            pose = (pose + (jacobian.T @ move).clip(-0.5, 0.5)).clip(lower, upper)
    return min(found, key=lambda pose: math.dist(pose, q), default=None)


def write_detour(problem: Problem, end: Array, duration: float) -> None:
    """Write the problem's knots: a quartic in each joint, from the start to rest at `end`."""
    counts = np.arange(2, len(problem.knots)) - problem.start_index
    s = np.minimum(counts * problem.given.after / duration, 1)[:, None]
    arriving, coasting = 1 - (1 - s) ** 3 * (1 + 3 * s), s * (1 - s) ** 3
    problem.knots[2:] = problem.q + (end - problem.q) * arriving + problem.dq * duration * coasting
