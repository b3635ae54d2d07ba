"""The strategy that estimates and plans once."""

from comanip.control.spring import Spring
from comanip.control.strategies.planned import Planned
from comanip.control.trial import TrialContext, sample_path
from comanip.messages import Path, State

FADE_TIME = 0.2  # s, after a plan that is played by the clock


class OneShot(Planned):
    """Limp until t_o. Then one estimate, and one plan.

    With `task.follow` at `clock` it is the paper's: the plan's positions become the rest pose.
    """

    unled_share = 0.25  # More, begun in mid-reach, throws the hand past a goal that is not known.

    def assist(self, trial: TrialContext, state: State) -> Spring | None:
        if self.config.task.follow == "progress" or trial.path is None:
            return super().assist(trial, state)
        self.leads = True
        rest = sample_path(trial.path, trial.path.position, state.stamp)
        return Spring(rest, self.stiffness * self._compute_fade(trial.path, state))

    def is_finished(self, trial: TrialContext, state: State) -> bool:
        if self.config.task.follow == "progress" or trial.path is None:
            return super().is_finished(trial, state)
        return self._compute_fade(trial.path, state) == 0

    def _compute_fade(self, path: Path, state: State) -> float:
        """1 along the path, then down to 0, so that the person feels no step."""
        overtime = state.stamp - path.stamp - float(path.t[-1])
        return min(max(1 - overtime / FADE_TIME, 0.0), 1.0)
