"""Likelihoods of the known goals that come from elsewhere than the hand, such as from gaze."""

import logging
import math

from comanip.errors import InputError
from comanip.inference.goal.priors import Prior
from comanip.messages import GoalLikelihoods

LIFE = 20.0  # s from a message to the onset of a reach that it still bears on


class OutsideEvidence:
    """The latest message holds until the end of a trial. One that is empty or all zero is none."""

    def __init__(self) -> None:
        self._latest: GoalLikelihoods | None = None
        self._stamp = -math.inf
        self._problem = ""

    def note(self, message: GoalLikelihoods, stamp: float) -> None:
        self._latest, self._stamp = message if message.values.any() else None, stamp

    def forget(self) -> None:
        self._latest = None

    def weigh(self, prior: Prior, onset_stamp: float) -> Prior:
        if self._latest is None or onset_stamp - self._stamp > LIFE:
            return prior
        try:
            return prior.with_likelihoods(self._latest.values)
        except InputError as error:
            if self._problem != str(error):
                self._problem = str(error)
                logging.getLogger(__name__).warning(
                    "comanip/goal_likelihoods is ignored. %s", error
                )
            return prior
