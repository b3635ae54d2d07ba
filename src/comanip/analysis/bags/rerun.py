"""Runs the live nodes' goal inference and planner over trials that were recorded."""

import dataclasses
import math

import numpy as np

from comanip import messages as m
from comanip.analysis.bag_setup import Setup
from comanip.analysis.trials import Trial
from comanip.control.goals import outside_evidence
from comanip.control.stages.goal_inference import GoalInference
from comanip.control.stages.pipeline import Bus
from comanip.control.stages.trajectory_planner import TrajectoryPlanner
from comanip.control.strategies.registry import BUILT_IN, find_strategy

NO_GOALS = m.KnownGoals(np.empty((0, 3)), np.empty(0))
ROUNDING = 1e-6  # s


class Rerun:
    """Give it a run's trials in order, since a learned prior remembers them.

    Only a trial's first estimate is planned for: the recorded hand would not follow later plans.
    """

    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        config = setup.config.with_values({"task.strategy": self._choose_strategy("")})
        self._inference = GoalInference(setup.arm, config, setup.profile)
        self._planner = TrajectoryPlanner(setup.arm, config, setup.profile, timed=False)
        self._bus = Bus(self._inference, self._planner)

    def run(self, trial: Trial, as_live: bool) -> Trial:
        """Return the same motion with our estimates and plan in the place of the recorded ones.

        `as_live` estimates at the sample at which the live node did, however late that was.
        """
        result = dataclasses.replace(trial, goals=[], paths=[], transitions=[], solves=[])
        self._tell(result)
        begin, end = trial.stamp, math.inf
        if isinstance(trial.opening, m.Onset):
            begin = min([trial.onset_known, *(goal.stamp for goal in trial.goals[:1])])
        if as_live and trial.goals:
            begin, end = trial.goals[0].stamp, trial.goals[-1].stamp
        events: list[tuple[float, object]] = [(begin, trial.opening), (begin, m.Phase.OBSERVING)]
        if trial.onset and trial.onset is not trial.opening:
            events += [(trial.onset_known, m.Phase.LEADING), (trial.onset_known, trial.onset)]
        # Evidence came after the sample that dates it.
        events += [
            (max(stamp, trial.t[0]) + 2 * ROUNDING, evidence)
            for stamp, evidence in result.likelihoods
            if trial.stamp - stamp <= outside_evidence.LIFE
        ]
        events.append(
            (end + 2 * ROUNDING, m.Phase.RELEASED)
        )  # The rest of the path is learned from.
        events.sort(key=lambda event: event[0])
        for state in trial.states:
            if state.stamp > trial.end + ROUNDING:
                break
            while events and events[0][0] <= state.stamp + ROUNDING:
                self._bus.send(events.pop(0)[1])
            self._step(state, result)
        if not trial.rest:
            self._bus.send(m.Phase.DISARMED)
        self._bus.send(trial.rest or m.Rest(trial.end, trial.position[-1]))
        self._bus.send(m.Phase.READY)
        return result

    def _tell(self, trial: Trial) -> None:
        """Say what was known before the trial."""
        if not self.setup.told:
            trial.known_goals, trial.guess, trial.likelihoods = None, None, []
        trial.known_goals = trial.known_goals or self.setup.goals
        self._bus.send(trial.labels)
        self._bus.send(m.StrategyChoice(self._choose_strategy(trial.strategy)))
        if trial.task and "task.name" not in self.setup.changes:
            self._bus.send(m.TaskChoice(trial.task))
        self._bus.send(trial.known_goals or NO_GOALS)
        if trial.guess:
            self._bus.send(trial.guess)

    def _step(self, state: m.State, result: Trial) -> None:
        planning = not result.goals
        if planning:
            self._planner.handle(state)
        estimated = self._inference.handle(state)
        planned = [out for message in estimated if planning for out in self._plan(message)]
        for message in estimated + planned:
            match message:
                case m.Goal():
                    result.goals.append(message)
                case m.Path():
                    result.paths.append(message)
                case m.Transition():
                    result.transitions.append(message)
                case m.Solve():
                    result.solves.append(message)

    def _plan(self, message: object) -> list[object]:
        return self._planner.handle(message) if type(message) in self._planner.inputs else []

    def _choose_strategy(self, recorded: str) -> str:
        """A class that only the bag names is never imported. Baselines get an estimate too."""
        configured = self.setup.config.task.strategy
        asked = "task.strategy" in self.setup.changes
        name = configured if asked or not recorded else recorded
        return name if (asked or name in BUILT_IN) and find_strategy(name).plans else "one_shot"
