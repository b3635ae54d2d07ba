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
from comanip.sim.experimenter import LONGEST_TRIAL
from comanip.sim.lockstep import Lockstep
from comanip.sim.people.intent import STEP
from comanip.sim.scripts import Script

SETTLING_TIME = 3.0  # s after the person's last move, by which the hand must rest
NEARLY_THERE = 0.1  # of the distance


def play_trial(lockstep: Lockstep, config: Config, script: Script) -> tuple[Trial, float]:
    """Play the script from the arm's start. Returns the trial, and the stamp at which it ends.

    It opens where the person means to set off, whenever the stages notice it. It ends with its
    recording, or when a subject who aims has settled or given up, or else when the hand rests.
    """
    lockstep.start_over([script])
    experimenter = lockstep.experimenter
    heard: dict[type, list[Any]] = defaultdict(list)
    phases, stopped = [], math.inf
    for message in lockstep.stream():
        heard[type(message)].append(message)
        if isinstance(message, m.Phase):
            phases.append((lockstep.rig.stamp, message))
        elif isinstance(message, m.Command) and heard[m.TrueGoal] and not experimenter.reaching:
            stopped = min(stopped, message.stamp)
            has_rested = heard[m.Rest] and heard[m.Rest][-1].stamp > stopped
            if has_rested or message.stamp > stopped + SETTLING_TIME:
                lockstep.send(m.Request.STOP)
                break
    if not heard[m.TrueGoal]:
        raise InputError(f"The trial cannot begin. {experimenter.status.problem}")
    trial = _assemble(config, script, heard, phases)
    if config.sim.person != "path" and script.lets_go == math.inf:
        return trial, min(stopped, trial.t[-1])
    return trial, min(heard[m.TrueGoal][0].until, trial.end)


def score_trial(trial: Trial, end: float) -> Figures:
    """The trial's figures, with `time`: from its opening until the hand is nearly at the goal.

    A hand that never settles counts as if it did when the person would give up.
    """
    assert trial.true_goal is not None
    goal = trial.true_goal
    t = np.arange(trial.stamp, max(end, trial.stamp) + STEP, STEP)
    away = np.linalg.norm(resample(t, trial.t, trial.position) - goal.position, axis=1)
    is_near = away <= max(NEARLY_THERE * away[0], goal.width / 2)
    arrival = t[is_near.argmax()] if is_near.any() else end
    figures = compute_figures(trial, end) | {"time": float(arrival - trial.stamp)}
    settled = figures["settle_time"] is not None
    figures["settle_time"] = figures["settle_time"] if settled else max(LONGEST_TRIAL, t[-1] - t[0])
    return figures | {"settled": settled, "aborted": bool(trial.release and trial.release.aborted)}


def _assemble(
    config: Config,
    script: Script,
    heard: dict[type, list[Any]],
    phases: list[tuple[float, m.Phase]],
) -> Trial:
    goal, states = heard[m.TrueGoal][0], heard[m.State]
    onset = script.intent.onset_time if goal.until < math.inf else 0.0
    rests = [rest for rest in heard[m.Rest] if rest.stamp > goal.stamp + script.intent.duration]
    releases = sorted(
        heard[m.Release], key=lambda release: (not release.fault, not release.aborted)
    )
    faults = [release for release in releases if release.fault]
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
        transitions=heard[m.Transition],
        solves=heard[m.Solve],
        release=next(iter(releases), None),
        status="dropped" if faults else "ok",
        reason=faults[0].cause if faults else "",
    )
