"""The goal estimator of whoever holds the arm now, fed from the arm's recent states."""

import math

from comanip.arrays import Array
from comanip.control.estimation.recent_states import RecentStates
from comanip.inference.goal.estimator import GoalEstimate, MeasuredForce
from comanip.inference.goal.posterior import make_estimator
from comanip.inference.goal.priors import Prior
from comanip.inference.profile import Profile
from comanip.settings.inference import InferenceSettings
from comanip.tables.reach import STAMP_TOLERANCE

LEAD_IN = 0.5  # s before the onset that an estimator sees


class OperatorModel:
    """A lab's own estimator may raise `InputError` from any of these."""

    def __init__(self, profile: Profile, settings: InferenceSettings, recent: RecentStates) -> None:
        self._estimator = make_estimator(profile, settings)
        self._recent = recent
        self._participant = ""

    def meet(self, participant: str) -> None:
        """Start afresh if this is someone else."""
        if participant != self._participant:
            self._participant = participant
            self._estimator = make_estimator(self._estimator.profile, self._estimator.settings)

    def estimate(self, onset_stamp: float, prior: Prior) -> GoalEstimate | None:
        """None while no state has come since the onset."""
        if (seen := self._observe(onset_stamp)) is None:
            return None
        return self._estimator.estimate(*seen[:2], onset_stamp, prior, seen[2])

    def learn(self, onset_stamp: float, rest_stamp: float) -> None:
        """From the reach that has just come to rest."""
        seen = self._observe(onset_stamp, rest_stamp)
        if seen and self._estimator.settings.prior == "learned":
            self._estimator.learn(*seen[:2], onset_stamp, seen[2])

    def _observe(
        self, onset_stamp: float, until: float = math.inf
    ) -> tuple[Array, Array, MeasuredForce] | None:
        t, positions = self._recent.get_path(onset_stamp - LEAD_IN)
        count = int(t.searchsorted(until + STAMP_TOLERANCE))
        if count < 2 or t[count - 1] < onset_stamp:
            return None
        forces, spread = self._recent.get_forces(len(t))
        return t[:count], positions[:count], MeasuredForce(forces[:count], spread)
