"""Fitting a style, so that it gives the true remaining distance the highest probability."""

from collections.abc import Callable

import numpy as np

from comanip.arrays import Array
from comanip.inference.goal.hypotheses import Hypotheses, log_density, log_evidence
from comanip.inference.goal.model import PHASES, GoalModel, Style
from comanip.inference.goal.styles import tabulate_fitted

ITERATIONS = 12
CONVERGED = 0.5  # a step's squared length, in standard errors
# A style must also be recognised by its paths, so their own likelihood counts a little.
PATH_WEIGHT = 0.15
# For each parameter: how far one person's lies from another's, and its bounds. Those that must be
# positive are fitted, and spread, as logarithms.
FITTED = {
    "pace": (0.4, 0.05, 20.0),
    "pace_spread": (0.3, 0.08, 1.0),
    "slowing": (0.1, -1.0, 1.0),
    "onset_phase": (0.4, 0.01, 0.4),
    "wander": (0.3, 0.02, 1.0),
    "wander_growth": (0.3, -1.0, 3.0),
    "wander_memory": (0.2, 0.15, 3.0),
    "jitter": (0.5, 0.004, 0.5),
    "late_spread": (0.3, 0.05, 2.0),
    "end_spread": (0.3, 0.005, 0.3),
    "tails": (0.2, 3.0, 12.0),
}
CORRECTION = (0.25, -12.0, 12.0)

_TABLE = np.array([*FITTED.values(), *[CORRECTION] * len(PHASES)])
_IS_LOG = _TABLE[:, 1] > 0


def fit_style(
    model: GoalModel,
    start: Style,
    rivals: Hypotheses,
    examples: Array,
    weight: float,
    freedom: float,
    on_step: Callable[[], object],
) -> Style:
    """The likeliest style near `start`, or `freedom` times as far from it as people differ.

    Each row of `examples` holds a path's features and the log distance to go, and counts as
    `weight` independent ones. What the `rivals` explain better, the style need not.
    """
    rows = np.column_stack([examples, np.ones(len(examples))])
    products = (rows[:, :, None] * rows[:, None]).reshape(len(rows), -1)

    def densities(hypotheses: Hypotheses) -> Array:
        features, last = hypotheses.whitening[:, :-1], hypotheses.whitening[:, -1]
        forms = features.transpose(0, 2, 1) @ features
        squares = products @ forms.reshape(len(forms), -1).T
        joint = log_density(
            hypotheses.log_weights, hypotheses.tails, squares + (rows @ last.T) ** 2
        )
        return np.array(
            [np.exp(logs).sum(axis=1) for logs in (joint, log_evidence(hypotheses, squares))]
        )

    others = densities(rivals)

    def losses(values: Array) -> Array:
        joint, evidence = np.log(densities(tabulate_fitted(model, _to_style(values))) + others)
        return (1 - PATH_WEIGHT) * evidence - joint

    values = _to_values(start)
    centre, stiffness = values.copy(), 1 / (freedom * _TABLE[:, 0]) ** 2 / weight
    low, high = (_warp(_TABLE[:, column]) for column in (1, 2))

    def cost(trial: Array) -> float:
        trial = np.clip(trial, low, high)
        return float(losses(trial).sum() + stiffness @ (trial - centre) ** 2 / 2)

    # Someone far faster or slower is out of a gradient's sight, so the pace is searched first.
    values = min(
        (values + np.eye(len(values))[0] * shift for shift in np.arange(-6, 7) / 4), key=cost
    )
    for _ in range(ITERATIONS):
        # Newton steps, with the examples' gradients standing in for the Hessian (BHHH).
        values = np.clip(values, low, high)
        present = losses(values)
        slopes = (
            np.array([losses(values + 1e-5 * axis) - present for axis in np.eye(len(values))])
            / 1e-5
        )
        gradient = slopes.sum(axis=1) + stiffness * (values - centre)
        free = ~((values <= low) & (gradient > 0) | (values >= high) & (gradient < 0))
        step = np.zeros(len(values))
        hessian = slopes[free] @ slopes[free].T + np.diag(stiffness[free])
        step[free] = np.linalg.solve(hessian, gradient[free])
        values = min((values - share * step for share in (2, 1, 0.4, 0.1, 0)), key=cost)
        on_step()
        if weight * gradient @ step < CONVERGED:
            break
    return _to_style(np.clip(values, low, high))


def _warp(natural: Array) -> Array:
    return np.log(natural, out=natural.copy(), where=_IS_LOG)


def _to_values(style: Style) -> Array:
    return _warp(np.array([*(getattr(style, name) for name in FITTED), *style.correction]))


def _to_style(values: Array) -> Style:
    natural = np.exp(values, out=values.copy(), where=_IS_LOG).tolist()
    return Style(correction=natural[len(FITTED) :], **dict(zip(FITTED, natural, strict=False)))
