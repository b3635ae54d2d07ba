"""What the `experiment` node keeps: labels, goals, the cue, and the last trial's figures."""

import json
from collections.abc import Callable
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from comanip import messages as m
from comanip.analysis.figures import Figures, compute_figures
from comanip.analysis.trials import DISCARDED, TrialCutter
from comanip.config import Config
from comanip.control.goals.goal_teacher import (
    LEAST_WIDTH,
    MOST_WIDTH,
    NO_GOALS,
    GoalTeacher,
    find_goal,
    guess_exactly,
)
from comanip.errors import RefusedError
from comanip.messages.checks import check, read_record
from comanip.model.arm import Arm
from comanip.tables.goal_files import read_goal_file

LONGEST_LABEL = 200  # characters
SETTINGS = {
    "participant": "Whose trials follow.",
    "condition": "The condition of the trials that follow.",
    "goal_width": "The full width of the goals that are taught next [m].",
    "goal_name": "The name of the goal that is taught next.",
    "goals": "Replaces the known goals. JSON: positions, widths, names, orientations.",
    "chosen_goal": "Where the next hand-over leads: a known goal's name or number.",
    "lead_to": "Likewise for any place, as JSON: [x, y, z]. Empty takes either choice back.",
    "home": "Where the arm returns to, until it is armed again. JSON: position.",
    "cue": "What the participant is to do. JSON, as on comanip/cue.",
    "discard_attempt": "A protocol's trial that does not count. JSON: participant, trial, attempt.",
}
RECORDS: dict[str, type] = {"home": m.Home, "cue": m.Cue, "discard_attempt": m.DiscardAttempt}


def write_record(message: Any) -> str:
    """A message as the JSON that a setting takes."""
    return json.dumps(asdict(message), default=lambda array: array.tolist())


class Bookkeeper:
    """It answers with text, or raises RefusedError. What it has to announce goes to `say`."""

    inputs = (
        *(m.State, m.Command, m.Phase, m.Onset, m.Start, m.Rest, m.Goal),
        *(m.Transition, m.Solve, m.Release, m.Fault, m.KnownGoals, m.Guess, m.TrueGoal),
        *(m.StrategyChoice, m.TaskChoice, m.NextGoal, m.Load, m.Readiness),
    )
    outputs = (m.Labels, m.KnownGoals, m.Guess, m.Discard, *RECORDS.values())

    def __init__(self, arm: Arm, config: Config, say: Callable[[Any], object]) -> None:
        settings, goals = config.inference, NO_GOALS
        if settings.goals_file:
            goals = m.KnownGoals(*read_goal_file(settings.goals_file, settings.width))
        self.state: m.State | None = None
        self.goal_width = settings.width
        self._publish = say
        self._teacher = GoalTeacher(arm, config, goals)
        self._cutter = TrialCutter(config.task.strategy)
        self._latest: dict[type, Any] = {
            m.Labels: m.Labels("", ""),
            m.TaskChoice: m.TaskChoice(config.task.name),
        }
        self._goal_name = ""
        self._phases_heard = self._trials_ended = 0
        self._last_trial: Figures | None = None
        self.services: dict[str, Callable[[], str]] = {
            "teach_goal": self._teach_goal,
            "teach_width": lambda: self._teach(self._teacher.teach_width, self.state),
            "clear_goals": lambda: self._teach(self._teacher.replace_goals, NO_GOALS),
            "discard_trial": self._discard,
            "status": lambda: json.dumps(self.describe()),
        }

    def hear(self, message: object) -> None:
        self._latest[type(message)] = message
        if isinstance(message, m.State):
            self.state = message
        elif isinstance(message, m.KnownGoals):
            self._teacher.goals = message
        elif isinstance(message, m.Phase):
            self._phases_heard += 1
        if trial := self._cutter.add(message):
            self._trials_ended += 1
            self._last_trial = {"trial": self._trials_ended, **compute_figures(trial)}
            if trial.cue and trial.cue is self._latest[m.Cue]:  # A cue serves one trial.
                self._say(m.Cue("wait"))

    def set(self, name: str, value: Any) -> None:
        """Take one of the `SETTINGS`."""
        if name == "goal_width":
            self.goal_width = _check_width(value)
        elif name in ("participant", "condition"):
            self._say(replace(self._latest[m.Labels], **{name: _check_label(name, value)}))
        elif name == "goal_name":
            self._goal_name = _check_label("goal's name", value)
        elif name == "chosen_goal":
            goals = self._teacher.goals
            self._say(guess_exactly(goals.positions[find_goal(goals, str(value))]))
        elif name == "lead_to" and not value:
            goals = self._teacher.goals
            self._say(NO_GOALS)  # The stages drop a guess with the goals.
            self._say(goals)
        elif name == "lead_to":
            self._say(_parse(name, lambda: guess_exactly(json.loads(value))))
        elif name == "goals":
            goals = _parse(name, lambda: _read_goals(value))
            self._teach(self._teacher.replace_goals, goals)
        else:
            self._say(_parse(name, lambda: read_record(RECORDS[name], value)))

    def describe(self) -> dict[str, Any]:
        latest, goals = self._latest, self._teacher.goals
        phase, strategy = latest.get(m.Phase), latest.get(m.StrategyChoice)
        records = {"next_goal": m.NextGoal, "cue": m.Cue, "release": m.Release}
        return {
            "phase": phase and phase.value,
            "task": latest[m.TaskChoice].name,
            "strategy": strategy and strategy.name,
            **asdict(latest[m.Labels]),
            "hand": self.state and self.state.position.tolist(),
            "goals": np.column_stack((goals.positions, goals.widths)).tolist(),
            "goal_width": self.goal_width,
            "goal_names": goals.names,
            "goal_orientations": [
                turn.tolist() if np.isfinite(turn).all() else None for turn in goals.orientations
            ],
            **{
                key: asdict(latest[kind]) if kind in latest else None
                for key, kind in records.items()
            },
            "weighed_mass": latest[m.Load].mass if m.Load in latest else None,
            "can_arm": m.Readiness not in latest or latest[m.Readiness].can_arm,
            "phases_heard": self._phases_heard,
            "trials_begun": self._trials_ended + bool(self._cutter.trial),
            "trials_ended": self._trials_ended,
            "last_trial": self._last_trial,
        }

    def _say(self, message: object) -> None:
        self._publish(message)
        self.hear(message)
        if self._last_trial and self._trials_ended in self._cutter.discarded:
            self._last_trial["status"], self._last_trial["reason"] = DISCARDED

    def _teach_goal(self) -> str:
        name, self._goal_name = self._goal_name, ""
        return self._teach(self._teacher.teach_goal, self.state, self.goal_width, name)

    def _teach(self, lesson: Callable[..., str], *arguments: Any) -> str:
        said = lesson(self._latest.get(m.Phase), *arguments)
        self._say(self._teacher.goals)
        return said

    def _discard(self) -> str:
        if self._cutter.trial or self._latest.get(m.Phase) in m.TRIAL_PHASES:
            raise RefusedError("A trial is under way: stop it or let it end, then discard it.")
        if self._last_trial is None:
            raise RefusedError("There has been no trial yet.")
        self._say(m.Discard(self._last_trial["stamp"]))
        return f"Trial {self._trials_ended} is marked as discarded. The bag keeps its data."


def _read_goals(text: str) -> m.KnownGoals:
    goals = read_record(m.KnownGoals, text)
    return goals if len(goals.widths) else NO_GOALS


def _parse(name: str, read: Callable[[], Any]) -> Any:
    try:
        return check(read())
    except (ValueError, TypeError) as error:
        raise RefusedError(f"Cannot use this {name}: {error}. {SETTINGS[name]}") from error


def _check_width(value: Any) -> float:
    if type(value) in (int, float) and LEAST_WIDTH <= value <= MOST_WIDTH:
        return float(value)
    raise RefusedError(
        f"A width is {LEAST_WIDTH} to {MOST_WIDTH} m, as in 0.02 for 20 mm, not {value!r}."
    )


def _check_label(what: str, value: Any) -> str:
    if type(value) not in (str, int):
        raise RefusedError(f"The {what} must be text, not {value!r}: put it in quotes.")
    if len(str(value)) > LONGEST_LABEL or not str(value).isprintable():
        raise RefusedError(
            f"The {what} must be one line of at most {LONGEST_LABEL} printable characters."
        )
    return str(value)
