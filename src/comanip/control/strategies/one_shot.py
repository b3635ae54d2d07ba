"""The paper's strategy."""

from comanip.control.spring import Spring
from comanip.control.strategies.base import Strategy
from comanip.control.trial import TrialContext, sample_path
from comanip.messages import State

FADE_TIME = 0.2  # s


class OneShot(Strategy):
    """One estimate at t_o and one plan, whose positions become the rest pose."""

    plans = True

    def assist(self, trial: TrialContext, state: State) -> Spring | None:
        if trial.path is None:
            return None
        rest = sample_path(trial.path, trial.path.position, state.stamp)
        return Spring(rest, self.stiffness * self._compute_fade(trial, state))

    def is_finished(self, trial: TrialContext, state: State) -> bool:
        return self._compute_fade(trial, state) == 0

    def _compute_fade(self, trial: TrialContext, state: State) -> float:
        """1 along the path, then down to 0, so that the person feels no step."""
        if trial.path is None:
            return 1.0
        overtime = state.stamp - trial.path.stamp - float(trial.path.t[-1])
        return min(max(1 - overtime / FADE_TIME, 0.0), 1.0)
