"""A protocol played by simulated participants, in lockstep and without the ways back."""

from collections.abc import Iterator
from dataclasses import replace

import joblib
from threadpoolctl import threadpool_limits

from comanip import messages as m
from comanip.analysis.figures import compute_figures
from comanip.analysis.outcome import Events, Outcome
from comanip.analysis.series import sample_series
from comanip.analysis.study.trial import play_trial
from comanip.config import Config
from comanip.control.goals.goal_teacher import guess_exactly
from comanip.control.safety.clearance import explain_unreachable, follow_line
from comanip.errors import InputError
from comanip.experiment.protocol import PlannedTrial, Protocol
from comanip.inference.profile import Profile
from comanip.sim.lockstep import Lockstep
from comanip.sim.scripts import answer_cue


def stage(protocol: Protocol, config: Config) -> Config:
    """The settings with the arm at the protocol's start. Refuses goals that it cannot reach."""
    arm = config.load_arm()
    q = arm.ready
    if protocol.start is not None:
        if problem := explain_unreachable(arm, config.limits, q, protocol.start):
            raise InputError(f"{protocol.path}: the start is not usable. {problem}")
        moved = follow_line(arm, config.limits, q, protocol.start)
        q = q if moved is None else moved
    protocol.check_start(arm.hand_pose(q)[0])
    for name, position in zip(protocol.goals.names, protocol.goals.positions, strict=True):
        if problem := explain_unreachable(arm, config.limits, q, position):
            raise InputError(f"{protocol.path}: the goal {name} is not usable. {problem}")
    return config.with_values({"robot.ready": q.tolist()})


def rehearse(
    protocol: Protocol, config: Config, profile: Profile, participants: int, jobs: int = 1
) -> Iterator[list[Outcome]]:
    """Each participant's trials in turn, whatever `jobs` is. `config` is from `stage`."""
    play = joblib.delayed(_play_participant)
    tasks = (play(protocol, config, profile, number + 1) for number in range(participants))
    return iter(joblib.Parallel(min(jobs, participants), return_as="generator")(tasks))


def _play_participant(
    protocol: Protocol, config: Config, profile: Profile, participant: int
) -> list[Outcome]:
    """One person and one set of stages, so that both learn over the session as they would live."""
    trials, outcomes = protocol.plan(participant), []
    with threadpool_limits(1), Lockstep(config, profile) as lockstep:
        start = lockstep.rig.hand.position
        for planned in trials:
            _announce(lockstep, protocol, planned)
            cue, labels = (
                replace(planned.cue, attempt=1),
                m.Labels(str(participant), planned.condition),
            )
            now = lockstep.pipeline.authority.config
            trial, end = play_trial(lockstep, now, answer_cue(cue, start, labels.participant))
            trial.labels, trial.cue, trial.task = labels, cue, now.task.name
            number = (participant - 1) * len(trials) + cue.trial
            figures = {"trial": number, **compute_figures(trial, end)}
            outcomes.append(Outcome(figures, sample_series(trial), Events.of(trial)))
    return outcomes


def _announce(lockstep: Lockstep, protocol: Protocol, planned: PlannedTrial) -> None:
    """Tell the stages what `Conductor` would have them told."""
    if lockstep.phase in m.TRIAL_PHASES:
        lockstep.send(m.Request.DISARM)
    settings = protocol.design.conditions[planned.condition].settings
    lockstep.send(m.TaskChoice(settings["task.name"]))
    lockstep.send(m.StrategyChoice(settings["task.strategy"]))
    lockstep.send(planned.known_goals)
    if planned.cue.prompt == "follow":
        lockstep.send(guess_exactly(planned.cue.position))
