"""One trial of a study: a script played against a strategy, in lockstep, and its figures."""

import math
from collections import defaultdict
from typing import Any

import numpy as np

from comanip import messages as m
from comanip.analysis.figures import Figures, compute_figures, resample
from comanip.analysis.trials import Trial
from comanip.config import Config
from comanip.errors import InputError
from comanip.inference.profile import Profile
from comanip.sim.disturbances import Disturbance
from comanip.sim.lockstep import Lockstep
from comanip.sim.people.intent import STEP
from comanip.sim.scripts import Script
from comanip.tables.reach import find_onset

RESTING_TIME = 1.3  # s that arming takes, with some to spare
SETTLING_TIME = 3.0  # s after the person's last move, by which the hand must rest
NEARLY_THERE = 0.1  # of the distance


def play_trial(config: Config, profile: Profile, script: Script) -> Trial:
    """Play the script on a fresh arm, until its recording ends or else until the hand rests.

    The trial opens where the person means to set off, whenever the stages notice it.
    """
    with Lockstep(config.with_values({"sim.load_error": 0.0}), profile, [script]) as lockstep:
        # With a wrong load from the start, the stages would rightly refuse to arm.
        late_load = Disturbance(load_error=config.sim.load_error, when=m.Phase.OBSERVING)
        lockstep.rig.disturb(late_load)
        _arm_at_once(lockstep, 1.8 * config.limits.max_state_age)
        heard: dict[type, list[Any]] = defaultdict(list)
        phases, end = [], math.inf
        for message in lockstep.stream():
            heard[type(message)].append(message)
            if isinstance(message, m.TrueGoal):
                end = min(message.until, message.stamp + script.intent.duration + SETTLING_TIME)
            elif isinstance(message, m.Phase):
                phases.append((lockstep.rig.stamp, message))
            elif isinstance(message, m.State) and message.stamp > end:
                break
    if not heard[m.TrueGoal]:
        raise InputError(f"The trial cannot begin. {lockstep.experimenter.status.problem}")
    return _assemble(config, script, heard, phases)


def score_trial(trial: Trial) -> Figures:
    """The trial's figures, with `time`: from its opening until the hand is nearly at the goal."""
    assert trial.true_goal is not None
    goal = trial.true_goal
    end = min(goal.until, trial.end)
    t = np.arange(trial.stamp, end + STEP, STEP)
    away = np.linalg.norm(resample(t, trial.t, trial.position) - goal.position, axis=1)
    is_near = away <= max(NEARLY_THERE * away[0], goal.width / 2)
    arrival = t[is_near.argmax()] if is_near.any() else end
    return compute_figures(trial, end) | {"time": float(arrival - trial.stamp)}


def _arm_at_once(lockstep: Lockstep, step: float) -> None:
    """Show the stages a few samples of a resting arm, in place of simulating it for seconds."""
    arm = lockstep.rig.arm
    for index, stamp in enumerate((step * np.arange(-RESTING_TIME // step, 1)).tolist()):
        lockstep.send(m.JointSample(stamp, arm.joint_names, arm.ready))
        lockstep.send(m.Tick(stamp))
        if index == 1:
            lockstep.send(m.Request.ARM)


def _assemble(
    config: Config,
    script: Script,
    heard: dict[type, list[Any]],
    phases: list[tuple[float, m.Phase]],
) -> Trial:
    goal, states = heard[m.TrueGoal][0], heard[m.State]
    path = script.intent.position
    onset = (find_onset(np.arange(len(path), dtype=np.float64) * STEP, path) or 0) * STEP
    rests = [rest for rest in heard[m.Rest] if rest.stamp > goal.stamp + script.intent.duration]
    faults = [release for release in heard[m.Release] if release.fault]
    return Trial(
        1,
        m.Onset(min(goal.stamp + onset, states[-1].stamp), goal.position - script.goal),
        m.Labels(script.subject, config.sim.behaviour),
        config.task.strategy,
        goal,
        guess=None,
        known_goals=next(iter(heard[m.KnownGoals]), None),
        states=states,
        forces=heard[m.PersonForce],
        commands=heard[m.Command],
        onset=next(iter(heard[m.Onset]), None),
        rest=next(iter(rests), None),
        phases=phases,
        goals=heard[m.Goal],
        paths=heard[m.Path],
        solves=heard[m.Solve],
        release=next(iter(faults + heard[m.Release]), None),
        status="dropped" if faults else "ok",
        reason=faults[0].cause if faults else "",
    )
