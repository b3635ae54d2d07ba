"""The words that `comanip operate` understands, and what it answers."""

import difflib
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from comanip.errors import InputError
from comanip.messages import Request
from comanip.tables.writing import write_csv

if TYPE_CHECKING:
    from comanip.ros.clients.experiment import ExperimentClient

WIDTH = re.compile(r"(\d+(?:[.,]\d*)?|[.,]\d+)\s*(mm|cm|m)?", re.IGNORECASE)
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
    def __init__(self, client: "ExperimentClient") -> None:
        self._client = client

        def calls(service: str, meaning: str) -> Word:
            return Word("", meaning, lambda: client.call(service))

        def sets(node: str, name: str, meaning: str) -> Word:
            return Word("NAME", meaning, lambda value: self._set(node, name, value))

        self.words = {
            "arm": Word("", "Check the system, then go limp. Hands off.", client.arm),
            "disarm": calls(Request.DISARM.value, "Hold softly, for dragging. Also Ctrl-C."),
            "stop": calls(Request.STOP.value, "End the motion, and stay armed. Also Enter alone."),
            "handover": calls(Request.START_HANDOVER.value, "Start a hand-over."),
            "return": calls(Request.RETURN_TO_START.value, "Go slowly to where it was armed."),
            "teach": Word("[WIDTH]", "Add a goal at the hand, as in `teach 20mm`.", self._teach),
            "edge": calls("teach_width", "Put the last goal's edge at the hand."),
            "forget": calls("clear_goals", "Forget all goals."),
            "save": Word("FILE", "Write the goals, for inference.goals_file.", self._save),
            "participant": sets("experiment", "participant", "Label the trials that follow."),
            "condition": sets("experiment", "condition", "Label the trials that follow."),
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

    def _set(self, node: str, name: str, value: str) -> str:
        self._client.set(node, name, value)
        return f"The {name.removeprefix('task.')} is {value!r} from the next trial on."

    def _teach(self, width: str = "") -> str:
        if width:
            if not (match := WIDTH.fullmatch(width)):
                raise InputError(f"{width!r} is not a width. Write 20mm, 2cm or 0.02.")
            metres = float(match[1].replace(",", ".")) * METRES[(match[2] or "m").lower()]
            self._client.set("experiment", "goal_width", metres)
        return self._client.call("teach_goal")

    def _save(self, name: str) -> str:
        path, goals = Path(name).expanduser(), self._client.read_status()["goals"]
        if not goals:
            raise InputError("There are no goals to save: `teach` one first.")
        write_csv(path, [dict(zip(("x", "y", "z", "width"), goal, strict=True)) for goal in goals])
        return f"Saved. To start with these goals, set inference.goals_file to {path.resolve()}."

    def _status(self) -> str:
        status = self._client.read_status()
        lines = [f"{status['phase']} | {describe_setting(status)}"]
        lines += [
            f"Goal {number}: ({x:.3f}, {y:.3f}, {z:.3f}) m, {1e3 * width:.0f} mm wide"
            for number, (x, y, z, width) in enumerate(status["goals"], start=1)
        ]
        trial = status["last_trial"]
        return "\n".join([*lines, describe_trial(trial) if trial else "There has been no trial."])

    def _help(self) -> str:
        return "\n".join(
            f"  {f'{name} {word.argument}':18}{word.meaning}" for name, word in self.words.items()
        )


def describe_setting(status: dict[str, Any]) -> str:
    return (
        f"{status['task']}, {status['strategy']} | participant {status['participant'] or '-'} | "
        f"condition {status['condition'] or '-'} | goals: {len(status['goals'])}"
    )


def describe_trial(trial: dict[str, Any]) -> str:
    figures = [
        wording.format(factor * trial[key])
        for key, wording, factor in FIGURES
        if trial[key] is not None
    ]
    status = "" if trial["status"] == "ok" else f" ({trial['status']})"
    return f"Trial {trial['trial']}{status}: {', '.join(figures)}. {trial['release']}".rstrip()


def _unquote(text: str) -> str:
    quoted = len(text) > 1 and text[0] == text[-1] and text[0] in "'\""
    return text[1:-1] if quoted else text
