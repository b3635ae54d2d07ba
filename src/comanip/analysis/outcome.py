"""What is kept of a trial once it is analysed: a small share of its messages."""

from dataclasses import dataclass

from comanip.analysis.figures import Figures, find_switch
from comanip.analysis.series import Series
from comanip.analysis.trials import Trial
from comanip.arrays import Array
from comanip.messages import Goal, Onset, Path


@dataclass(frozen=True)
class Events:
    """A trial's landmarks. The estimate and the plan are its first."""

    onset: Onset | None
    estimate: Goal | None
    plan: Path | None
    transition: Array | None
    switch: float | None  # the stamp of the hand-over or, without one, of passing the transition

    @classmethod
    def of(cls, trial: Trial) -> "Events":
        transition = trial.transitions[-1].position if trial.transitions else None
        switch = find_switch(trial)
        if switch is None and transition is not None:
            past = (trial.position - transition) @ (transition - trial.opening.position) >= 0
            switch = next(map(float, trial.t[past & (trial.t > trial.stamp)]), None)
        first_goal, first_path = next(iter(trial.goals), None), next(iter(trial.paths), None)
        return cls(trial.onset, first_goal, first_path, transition, switch)


@dataclass
class Outcome:
    """`other` holds the events of the same motion under other settings."""

    figures: Figures
    series: Series
    events: Events
    other: Events | None = None
