"""The `experiment` node: labels, taught goals, discarded trials and the last trial's figures."""

import functools
import json
import math
import time
from collections.abc import Callable
from typing import Any

import numpy as np
from rcl_interfaces.msg import ParameterDescriptor, SetParametersResult
from std_srvs.srv import Trigger

from comanip import messages as m
from comanip.analysis.figures import Figures, compute_figures
from comanip.analysis.trials import TrialCutter
from comanip.control.goals.goal_teacher import LEAST_WIDTH, MOST_WIDTH, NO_GOALS, GoalTeacher
from comanip.errors import RefusedError
from comanip.ros.runtime.node import ComanipNode
from comanip.tables.goal_files import read_goal_file

PERIOD = 0.05  # s between readings of the topics
STATE_SILENCE = 0.5  # s after which the hand's position counts as unknown
LONGEST_LABEL = 200  # characters
TRIAL_INPUTS = (
    *(m.State, m.Command, m.PersonForce, m.Phase, m.Onset, m.Start, m.Rest, m.Goal, m.Transition),
    *(m.Solve, m.Release, m.Fault, m.KnownGoals, m.Guess, m.TrueGoal, m.StrategyChoice),
)
DESCRIPTIONS = {
    "participant": "Whose trials follow.",
    "condition": "The condition of the trials that follow.",
    "goal_width": "The full width of the goals that are taught next [m].",
}


class ExperimentNode(ComanipNode):
    """Text and numbers are set as its parameters, since standard services take none."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        settings = self.config.inference
        goals = NO_GOALS
        if settings.goals_file:
            goals = m.KnownGoals(*read_goal_file(settings.goals_file, settings.width))
        self._teacher = GoalTeacher(self.arm, self.config, goals)
        self._cutter = TrialCutter(self.config.task.strategy)
        self._labels, self._width = m.Labels("", ""), settings.width
        self._latest: dict[type, Any] = {}
        self._state_heard = -math.inf
        self._trials = 0
        self._last_trial: Figures | None = None

        self.offer(m.Labels, m.KnownGoals, m.Discard)
        for kind in TRIAL_INPUTS:
            self.listen(kind, self._note, lazy=True)
        self.create_timer(PERIOD, lambda: None)  # Any timer has the lazy topics read.
        for key, value in {"participant": "", "condition": "", "goal_width": self._width}.items():
            # `ros2 param set` makes a number of participant 7.
            descriptor = ParameterDescriptor(description=DESCRIPTIONS[key], dynamic_typing=True)
            self.declare_parameter(key, value, descriptor)
        self.add_on_set_parameters_callback(self._set)
        actions: dict[str, Callable[[], str]] = {
            "teach_goal": lambda: self._teach(self._teacher.teach_goal, self._state, self._width),
            "teach_width": lambda: self._teach(self._teacher.teach_width, self._state),
            "clear_goals": lambda: self._teach(self._teacher.clear_goals),
            "discard_trial": self._discard,
            "status": self._describe,
        }
        for service, action in actions.items():
            self.create_service(Trigger, f"comanip/{service}", functools.partial(_answer, action))

    @property
    def _state(self) -> m.State | None:
        fresh = time.monotonic() - self._state_heard < STATE_SILENCE
        return self._latest[m.State] if fresh else None

    def _note(self, message: object) -> None:
        self._latest[type(message)] = message
        if isinstance(message, m.State):
            self._state_heard = time.monotonic()
        elif isinstance(message, m.KnownGoals):
            self._teacher.goals = message
        if trial := self._cutter.add(message):
            self._trials += 1
            self._last_trial = {"trial": self._trials, **compute_figures(trial)}

    def _teach(self, lesson: Callable[..., str], *arguments: Any) -> str:
        said = lesson(self._latest.get(m.Phase), *arguments)
        self.say(self._teacher.goals)
        return said

    def _discard(self) -> str:
        if self._latest.get(m.Phase) in m.TRIAL_PHASES:
            raise RefusedError("A trial is under way: stop it or let it end, then discard it.")
        if self._last_trial is None:
            raise RefusedError("There has been no trial yet.")
        self.say(m.Discard(self._last_trial["stamp"]))
        self._last_trial |= {"status": "discarded", "reason": "discarded by the operator"}
        return f"Trial {self._trials} is marked as discarded. The bag keeps its data."

    def _describe(self) -> str:
        phase, strategy = self._latest.get(m.Phase), self._latest.get(m.StrategyChoice)
        goals = self._teacher.goals
        return json.dumps(
            {
                "phase": phase and phase.value,
                "task": self.config.task.name,
                "strategy": strategy and strategy.name,
                "participant": self._labels.participant,
                "condition": self._labels.condition,
                "goals": np.column_stack((goals.positions, goals.widths)).tolist(),
                "last_trial": self._last_trial,
            }
        )

    def _set(self, parameters: list[Any]) -> SetParametersResult:
        values = {p.name: p.value for p in parameters if p.name in DESCRIPTIONS}
        for key, value in values.items():
            if problem := _find_problem(key, value):
                return SetParametersResult(successful=False, reason=problem)
        self._width = float(values.pop("goal_width", self._width))
        if values:
            self._labels = m.Labels(
                str(values.get("participant", self._labels.participant)),
                str(values.get("condition", self._labels.condition)),
            )
            self._cutter.add(self._labels)
            self.say(self._labels)
        return SetParametersResult(successful=True)


def _find_problem(key: str, value: Any) -> str:
    if key == "goal_width":
        if type(value) in (int, float) and LEAST_WIDTH <= value <= MOST_WIDTH:
            return ""
        return f"A width is {LEAST_WIDTH} to {MOST_WIDTH} m, as in 0.02 for 20 mm, not {value!r}."
    if type(value) not in (str, int):
        return f"The {key} must be text, not {value!r}: put it in quotes."
    if len(str(value)) > LONGEST_LABEL or not str(value).isprintable():
        return f"The {key} must be one line of at most {LONGEST_LABEL} printable characters."
    return ""


def _answer(action: Callable[[], str], _: Any, reply: Any) -> Any:
    try:
        reply.success, reply.message = True, action()
    except RefusedError as error:
        reply.success, reply.message = False, str(error)
    return reply
