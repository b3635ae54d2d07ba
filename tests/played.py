"""Whole simulated experiments in lockstep, and how far two runs of a trial lie apart."""

import numpy as np

from comanip.analysis.trials import cut_trials
from comanip.config import load_config
from comanip.sim.lockstep import Lockstep
from comanip.sim.scripts import write_scripts


def play(values):
    """The trials of an experiment that has met no problem. One trial by default."""
    config = load_config(overrides={"sim.trials": 1, **values})
    with Lockstep(config, config.load_profile(), write_scripts(config)) as lockstep:
        messages = lockstep.run()
    assert lockstep.experimenter.status.finished, lockstep.experimenter.status.problem
    return cut_trials(messages)


def measure_gap(first, second):
    """The farthest that the hands are apart at the same time since the person set off, in m."""
    times = [trial.t - trial.true_goal.stamp for trial in (first, second)]
    shared = (times[0] >= 0) & (times[0] <= times[1][-1])
    other = np.column_stack([np.interp(times[0], times[1], axis) for axis in second.position.T])
    return np.linalg.norm(first.position - other, axis=1)[shared].max()


def measure_miss(trial):
    return np.linalg.norm(trial.position[-1] - trial.true_goal.position)
