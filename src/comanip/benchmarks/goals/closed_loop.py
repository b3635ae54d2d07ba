"""What the measured force adds to the estimate, while simulated people drag the arm."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import product

import numpy as np

from comanip.analysis.study import CONDITIONS
from comanip.analysis.study.trial import play_trial
from comanip.analysis.trials import Trial
from comanip.arrays import Array
from comanip.benchmarks.rows import Row, Run, with_progress
from comanip.inference.goal.clouds import REGION_LIMIT
from comanip.inference.goal.estimator import GoalEstimate, MeasuredForce
from comanip.inference.goal.posterior import GoalEstimator
from comanip.inference.goal.priors import Prior, known_goals_prior
from comanip.inference.goal.scoring import squared_distance
from comanip.sim.lockstep import Lockstep
from comanip.sim.scripts import write_scripts

EARLY = 0.1  # s after onset


def measure(run: Run) -> Iterator[Row]:
    """Each trial is estimated afterwards, as a new operator's first, with and without the force."""
    estimator = GoalEstimator(run.config.load_profile(), run.config.inference)
    for person, strategy in with_progress(
        list(product(("goal", "path"), ("transparent", "adaptive"))), "Cases"
    ):
        chosen = {"sim.person": person, "task.strategy": strategy, "sim.seed": run.seed}
        config = run.config.with_values(CONDITIONS | chosen | {"sim.trials": run.count(24, 2)})
        listed = write_scripts(config.with_values({"sim.known_goals": 3}))
        with Lockstep(config, estimator.profile) as lockstep:
            # The robot is told no goals, so that it helps only as far as the estimate leads it.
            scripts = [replace(script, known_goals=np.empty((0, 3))) for script in listed]
            trials = [play_trial(lockstep, config, script)[0] for script in scripts]
        # Before t_o the robot has not yet helped.
        time = config.inference.observation_time * (1 if strategy == "transparent" else 2)
        for label, has_force in (("force", True), ("no force", False)):
            name = f"{person} person, {strategy}, {label}"
            errors, inside, chances = np.array(
                [
                    _judge(estimator, trial, script.known_goals - script.goal, time, has_force)
                    for trial, script in zip(trials, listed, strict=True)
                    if trial.onset
                ]
            ).T
            count = len(errors)
            yield Row(f"{name}: error at {time:g} s", "cm", 100 * np.median(errors), count=count)
            yield Row("… inside the 90 % region", "%", round(100 * inside.mean()), count=count)
            if strategy == "transparent":
                sure = round(100 * np.mean(chances > 0.9))
                yield Row(f"… right of 3 goals at over 90 %, at {EARLY} s", "%", sure, count=count)


def _judge(
    estimator: GoalEstimator, trial: Trial, offsets: Array, time: float, has_force: bool
) -> tuple[float, float, float]:
    """`offsets` are the listed goals', from the true one."""
    assert trial.onset and trial.true_goal
    onset, goal = trial.onset.stamp, trial.true_goal
    forces = np.array([state.force for state in trial.states])

    def estimate(elapsed: float, prior: Prior | None) -> GoalEstimate:
        seen = int(trial.t.searchsorted(onset + elapsed))
        spread = trial.states[seen - 1].force_spread if has_force else np.inf
        force = MeasuredForce(forces[:seen], spread)
        return estimator.estimate(trial.t[:seen], trial.position[:seen], onset, prior, force)

    free, widths = estimate(time, None), np.full(len(offsets), goal.width)
    known = estimate(EARLY, known_goals_prior(goal.position + offsets, widths, estimator.settings))
    assert known.probabilities is not None
    miss = goal.position - free.position
    is_inside = squared_distance(miss, free.covariance) <= REGION_LIMIT
    return math.hypot(*miss), is_inside, known.probabilities[np.abs(offsets).sum(axis=1).argmin()]
