"""The words that `comanip operate` understands, and what it answers."""

import difflib
import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from comanip.control.goals.goal_teacher import describe_goal, find_goal
from comanip.errors import InputError, RefusedError
from comanip.experiment.controls import Controls, Status, describe_release
from comanip.messages import KnownGoals, Phase, Request
from comanip.tables.goal_files import GoalTable, read_goal_file, write_goal_file

NUMBER = r"(\d+(?:[.,]\d*)?|[.,]\d+)"
LESSON = re.compile(
    rf"([^\W\d].*?|\".+\"|'.+')??(?:(?:^|\s+){NUMBER}\s*(mm|cm|m)?)?", re.IGNORECASE
)
ARMING_PATIENCE = 6.0  # s at a keyboard; untouched, it takes a few
METRES = {"mm": 1e-3, "cm": 1e-2, "m": 1.0}
# Each figure's key, its wording, and the factor from the key's unit.
FIGURES = (
    ("duration", "{:.2f} s", 1),
    ("distance", "{:.0f} mm far", 1e3),
    ("final_error", "ended {:.0f} mm off", 1e3),
    ("estimate_error", "estimate {:.0f} mm off", 1e3),
    ("peak_force", "peak {:.1f} N", 1),
    ("work", "work {:.2f} J", 1),
    ("solve_ms", "solve {:.1f} ms", 1),
)


@dataclass(frozen=True)
class Word:
    argument: str  # how it is written in the help; in brackets if optional
    meaning: str
    act: Callable[..., str]


class Console:
    """In a `script`, words wait for the arm. At a keyboard none does, so that Enter can stop it."""

    def __init__(self, controls: Controls, script: bool) -> None:
        self._controls, self._script = controls, script
        self._awaited = 0  # `wait` is for a trial after the one with this number
        if script:
            self._awaited = controls.read_status()["trials_ended"]

        def calls(service: str, meaning: str) -> Word:
            return Word("", meaning, lambda: controls.call(service))

        def sets(node: str, name: str, meaning: str) -> Word:
            return Word("NAME", meaning, lambda value: self._set(node, name, value))

        self.words = {
            "arm": Word(
                "",
                "Check the system, then go limp. Hands off.",
                lambda: controls.arm(math.inf if script else ARMING_PATIENCE),
            ),
            "disarm": calls(Request.DISARM.value, "Hold softly, for dragging. Also Ctrl-C."),
            "stop": calls(Request.STOP.value, "End the motion, and stay armed. Also Enter alone."),
            "handover": Word("[GOAL]", "Lead to the goal of this name or number.", self._hand_over),
            "return": Word("", "Go slowly to where it was armed.", self._return),
            "grasp": Word(
                "", "Close the gripper, and weigh the load.", lambda: self._handle(Request.GRASP)
            ),
            "release": Word(
                "", "Set the load down, and open.", lambda: self._handle(Request.RELEASE)
            ),
            "wait": Word("[SECONDS]", "In a script: for a trial's end, or this long.", self._wait),
            "teach": Word(
                "[NAME] [WIDTH]", "Add a goal at the hand: `teach bin 20mm`.", self._teach
            ),
            "edge": calls("teach_width", "Put the last goal's edge at the hand."),
            "forget": calls("clear_goals", "Forget all goals."),
            "save": Word("FILE", "Write the goals to a new file.", self._save),
            "load": Word("FILE", "Replace the goals with a file's.", self._load),
            "participant": sets("experiment", "participant", "Label the trials that follow."),
            "condition": sets("experiment", "condition", "Label the trials that follow."),
            "task": sets("authority", "task.name", "Choose sync or handover."),
            "strategy": sets("authority", "task.strategy", "Choose how the robot assists."),
            "discard": calls("discard_trial", "Mark the last trial as one that does not count."),
            "status": Word("", "Show the phase, the goals and the last trial.", self._status),
            "help": Word("", "Show these words. `quit` or Ctrl-D leaves.", self._help),
        }

    def obey(self, line: str) -> str:
        """Carry out one line, and return the answer. Raises a ComanipError if it cannot be done."""
        name, *rest = line.strip().split(maxsplit=1)
        name = name.lower()
        if name not in self.words:
            nearest = difflib.get_close_matches(name, self.words, n=1)
            hint = f"Did you mean `{nearest[0]}`?" if nearest else "`help` lists them."
            raise InputError(f"There is no word {name!r}. {hint}")
        word = self.words[name]
        if bool(rest) != bool(word.argument) and not word.argument.startswith("["):
            raise InputError(f"Write it as `{f'{name} {word.argument}'.strip()}`.")
        return word.act(*map(_unquote, rest))

    def describe_setting(self, status: Status) -> str:
        return (
            f"{status['task']}, {status['strategy']} | participant {status['participant'] or '-'}"
            f" | condition {status['condition'] or '-'} | goals: {len(status['goals'])}"
        )

    def _set(self, node: str, name: str, value: str) -> str:
        self._controls.set(node, name, value)
        if self._script:  # A trial that has begun keeps its labels, so `wait` is not for that one.
            self._awaited = self._controls.read_status()["trials_begun"]
        what = "task" if name == "task.name" else name.removeprefix("task.")
        return f"The {what} is {value!r} from the next trial on."

    def _hand_over(self, goal: str = "") -> str:
        status = self._controls.read_status()
        self._awaited = status["trials_begun"]
        if not goal:
            self._controls.request(Request.START_HANDOVER)
            return "The hand-over has begun."
        goals = _list_goals(status)
        index = find_goal(goals, goal)
        self._controls.hand_over("chosen_goal", goals.names[index], goals.positions[index].tolist())
        return f"The hand-over to {goals.names[index]} has begun."

    def _return(self) -> str:
        before = self._controls.read_status()["release"]
        status = self._controls.request(Request.RETURN_TO_START)
        if not self._script:
            return f"The arm is {status['phase']}."
        status = self._controls.wait(lambda now: now["phase"] != Phase.RETURNING)
        if status["release"] != before:
            raise RefusedError(f"The arm did not get back. {describe_release(status)}")
        return "The arm is back at the start."

    def _handle(self, request: Request) -> str:
        if not self._script:
            return self._controls.call(request.value)
        before = self._controls.read_status()["release"]
        self._controls.request(request)
        status = self._controls.wait(lambda now: now["phase"] in (Phase.READY, Phase.DISARMED))
        if status["release"] != before:
            raise RefusedError(describe_release(status))
        return _describe_load(status)

    def _wait(self, seconds: str = "") -> str:
        if not self._script:
            raise InputError("`wait` is for piped scripts. Here each trial is shown as it ends.")
        if seconds:
            if not (match := re.fullmatch(rf"{NUMBER}\s*s?", seconds)):
                raise InputError(f"{seconds!r} is not a time. Write `wait 2.5`, in seconds.")
            status = self._controls.wait(lambda _: False, _read_number(match[1]))
            return f"The arm is {status['phase']}."
        status = self._controls.wait(
            lambda now: now["trials_ended"] > self._awaited or now["phase"] == Phase.DISARMED
        )
        if status["phase"] == Phase.DISARMED:
            raise RefusedError(f"The arm is disarmed, so no trial ends. {describe_release(status)}")
        self._awaited = status["trials_ended"]
        return describe_trial(status["last_trial"])

    def _teach(self, lesson: str = "") -> str:
        if not (match := LESSON.fullmatch(lesson)):
            raise InputError(
                f"Cannot read {lesson!r}. A name begins with a letter, and a width is 20mm, 2cm or "
                "0.02, as in `teach bin 20mm`."
            )
        name, width, unit = match.groups()
        if width:
            metres = _read_number(width) * METRES[(unit or "m").lower()]
            self._controls.set("experiment", "goal_width", metres)
        self._controls.set("experiment", "goal_name", _unquote(name or ""))
        return self._controls.call("teach_goal")

    def _save(self, name: str) -> str:
        path, goals = Path(name).expanduser(), _list_goals(self._controls.read_status())
        if not goals.names:
            raise InputError("There are no goals to save: `teach` one first.")
        write_goal_file(
            path, GoalTable(goals.positions, goals.widths, goals.names, goals.orientations)
        )
        return f"Saved as {path.resolve()}, for `load`, a protocol or inference.goals_file."

    def _load(self, name: str) -> str:
        width = self._controls.read_status()["goal_width"]
        goals = KnownGoals(*read_goal_file(Path(name).expanduser(), width))
        self._controls.announce("goals", goals)
        return "\n".join(describe_goal(goals, index) for index in range(len(goals.names)))

    def _status(self) -> str:
        status = self._controls.read_status()
        goals, trial = _list_goals(status), status["last_trial"]
        lines = [f"{status['phase']} | {self.describe_setting(status)}"]
        lines += [_describe_load(status)] if status["weighed_mass"] else []
        lines += [describe_goal(goals, index) for index in range(len(goals.names))]
        if status["next_goal"] and (
            status["task"] == "handover" or status["next_goal"]["position"]
        ):
            lines.append(_describe_next_goal(goals, **status["next_goal"]))
        return "\n".join([*lines, describe_trial(trial) if trial else "There has been no trial."])

    def _help(self) -> str:
        return "\n".join(
            f"  {f'{name} {word.argument}':22}{word.meaning}" for name, word in self.words.items()
        )


def describe_trial(trial: dict[str, Any]) -> str:
    figures = [
        wording.format(factor * trial[key])
        for key, wording, factor in FIGURES
        if trial[key] is not None
    ]
    if trial["goal"] and trial["hit"] is not None:
        figures.insert(0, f"{'hit' if trial['hit'] else 'missed'} {trial['goal']}")
    status = "" if trial["status"] == "ok" else f" ({trial['status']})"
    number = trial["protocol_trial"] or trial["trial"]
    return f"Trial {number}{status}: {', '.join(figures)}. {trial['release']}".rstrip()


def _describe_load(status: Status) -> str:
    return f"The hand carries {status['weighed_mass'] or 0:.2f} kg beyond the declared payload."


def _describe_next_goal(goals: KnownGoals, position: list[float], problem: str) -> str:
    if not position:
        return f"`handover` alone would be refused. {problem}"
    there = np.linalg.norm(goals.positions - position, axis=1) <= goals.widths / 2
    name = f"goal {goals.names[there.argmax()]}" if there.any() else "a guess"
    place = ", ".join(f"{value:.3f}" for value in position)
    outcome = "would be refused for" if problem else "would lead to"
    return f"`handover` {outcome} {name}, at ({place}) m. {problem}".rstrip()


def _list_goals(status: Status) -> KnownGoals:
    rows = np.reshape(status["goals"], (-1, 4))
    turns = np.array([turn or [np.nan] * 4 for turn in status["goal_orientations"]])
    return KnownGoals(rows[:, :3], rows[:, 3], tuple(status["goal_names"]), turns)


def _read_number(text: str) -> float:
    return float(text.replace(",", "."))


def _unquote(text: str) -> str:
    quoted = len(text) > 1 and text[0] == text[-1] and text[0] in "'\""
    return text[1:-1] if quoted else text
