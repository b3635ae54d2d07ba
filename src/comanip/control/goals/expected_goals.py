"""What the stages have been told about the goal before the hand moves."""

import numpy as np

from comanip.arrays import Array
from comanip.config import Config
from comanip.inference.goal.priors import PriorSource
from comanip.inference.profile import Profile
from comanip.messages import Guess, KnownGoals


class ExpectedGoals(PriorSource):
    """The configured goals and guess, updated from their topics."""

    def __init__(self, config: Config, profile: Profile) -> None:
        super().__init__(profile, config.inference)
        self._usual_width = config.inference.width

    def note(self, message: Guess | KnownGoals) -> None:
        """Take a message in. Anyone can publish these, so one that makes no sense is ignored."""
        if isinstance(message, KnownGoals):
            if np.isfinite(message.positions).all() and np.isfinite(message.widths).all():
                widths = np.where(message.widths > 0, message.widths, self._usual_width)
                self.set_known_goals(message.positions, widths)
        elif np.isfinite(message.position).all() and np.isfinite(message.covariance).all():
            self.set_guess(message.position, message.covariance)

    def find_only_goal(self, start: Array) -> Guess | None:
        """Where a reach from `start` must be going, if there is just one such place."""
        prior = self.choose(start)
        elsewhere = np.linalg.norm(prior.positions - start, axis=1) > self._usual_width
        if elsewhere.sum() != 1:
            return None
        return Guess(prior.positions[elsewhere][0], prior.covariances[elsewhere][0])

    def find_width(self, start: Array, goal: Array) -> float:
        """The width of the known goal that an estimate means, or else the usual width."""
        prior = self.choose(start)
        if prior.widths is not None:
            distances = np.linalg.norm(prior.positions - goal, axis=1)
            if distances.min() < max(prior.widths[distances.argmin()], 2 * self._usual_width):
                return float(prior.widths[distances.argmin()])
        return self._usual_width
