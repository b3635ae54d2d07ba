"""How near estimates came to the true goals."""

from collections.abc import Sequence

import numpy as np

from comanip.arrays import Array
from comanip.inference.goal.clouds import REGION_LIMIT
from comanip.inference.goal.methods import Answer
from comanip.tables.reach import Reach

SAME_GOAL = 0.03  # m: a listed goal this near the true one is that goal


def squared_distance(miss: Array, covariance: Array) -> float:
    """Mahalanobis's."""
    return float(miss @ np.linalg.solve(covariance, miss))


def score(
    reaches: Sequence[Reach], answers: Sequence[Answer], known_goals: Array | None = None
) -> dict[str, float]:
    """Errors (m) and shares, over the reaches that have both a goal and an estimate.

    `coverage` is the share of true goals inside the 90 % region. `right_goal` is the share of
    reaches given to the right known goal, or rightly to none.
    """
    errors, inside, right = [], [], []
    for reach, answer in zip(reaches, answers, strict=True):
        if reach.goal is None or answer.goal is None:
            continue
        miss = reach.goal - answer.goal
        errors.append(np.linalg.norm(miss))
        if answer.covariance is not None:
            inside.append(squared_distance(miss, answer.covariance) <= REGION_LIMIT)
        if known_goals is not None:
            apart = np.linalg.norm(known_goals - reach.goal, axis=1)
            truth = apart.argmin() if apart.min() <= SAME_GOAL else len(known_goals)
            right.append(choose_goal(answer, known_goals) == truth)
    if not errors:
        return {}
    median, high = np.percentile(errors, [50, 90]).tolist()
    shares = {"coverage": inside, "right_goal": right}
    return {"scored": len(errors), "median_error": median, "p90_error": high} | {
        name: float(np.mean(hits)) for name, hits in shares.items() if hits
    }


def choose_goal(answer: Answer, known_goals: Array) -> int:
    """The index of the likeliest known goal, or their number for a goal that is not listed."""
    if answer.probabilities is not None:
        return int(answer.probabilities.argmax())
    assert answer.goal is not None
    return int(np.linalg.norm(known_goals - answer.goal, axis=1).argmin())
