"""What the stages have been told about the goal before the hand moves."""

import numpy as np

from comanip.arrays import Array
from comanip.config import Config
from comanip.inference.goal.priors import PriorSource, guess_prior, known_goals_prior
from comanip.inference.profile import Profile
from comanip.messages import PLANNING_PHASES, Guess, KnownGoals, Phase
from comanip.model.arm import Arm
from comanip.tables.goal_files import read_goal_file


class ExpectedGoals(PriorSource):
    """The configured goals and guess, updated from their topics.

    A published guess serves one trial. `problem` says why the last one was refused.
    """

    def __init__(self, arm: Arm, config: Config, profile: Profile) -> None:
        super().__init__(config.inference)
        self.problem = ""
        self._arm = arm
        self._usual_width = config.inference.width
        self._published: Guess | None = None
        self._in_use: Guess | None = None
        file = config.inference.goals_file
        self._known_goals = KnownGoals(*read_goal_file(file, self._usual_width)) if file else None

    @property
    def has_guess(self) -> bool:
        return self._published is not None

    def note(self, message: Guess | KnownGoals | Phase) -> None:
        match message:
            case Guess():
                self._take_guess(message)
            case KnownGoals():
                self._known_goals = message
                self.known = known_goals_prior(message.positions, message.widths, self._settings)
                if not len(message.widths):
                    self._drop_guess()
            case Phase.OBSERVING:
                self._in_use = self._published
            case Phase() if message not in PLANNING_PHASES:
                if self._in_use is not None and self._in_use is self._published:
                    self._drop_guess()

    def find_known_goals(self) -> KnownGoals | None:
        return self._known_goals if self._known_goals and len(self._known_goals.widths) else None

    def find_only_goal(self, start: Array) -> Guess | None:
        """Where a reach from `start` must be going, if there is just one such place."""
        if self._published:
            is_elsewhere = np.linalg.norm(self._published.position - start) > self._usual_width
            return self._published if is_elsewhere else None
        prior = self.choose(start) if self.known.widths is None else self.known
        elsewhere = np.linalg.norm(prior.positions - start, axis=1) > self._usual_width
        if elsewhere.sum() != 1:
            return None
        return Guess(prior.positions[elsewhere][0], prior.covariances[elsewhere][0])

    def find_width(self, start: Array, goal: Array) -> float:
        """The width of the known goal that an estimate means, or else the usual width."""
        prior = self.known
        if prior.widths is not None:
            distances = np.linalg.norm(prior.positions - goal, axis=1)
            if distances.min() < max(prior.widths[distances.argmin()], 2 * self._usual_width):
                return float(prior.widths[distances.argmin()])
        return self._usual_width

    def _take_guess(self, guess: Guess) -> None:
        self._drop_guess()
        placement = _locate_frame(self._arm, guess.frame)
        if placement is None:
            self.problem = (
                f"The guess is in the frame {guess.frame!r}, which is not fixed to the robot's "
                f"base: publish it in {self._arm.root_frame}."
            )
            return
        turn, origin = placement[:3, :3], placement[:3, 3]
        # The topic's check has read the lower half alone.
        given = np.tril(guess.covariance) + np.tril(guess.covariance, -1).T
        position, covariance = origin + turn @ guess.position, turn @ given @ turn.T
        self._published = Guess(position, covariance)
        self.guess = guess_prior(position, covariance, self._settings)

    def _drop_guess(self) -> None:
        self._published, self.guess, self.problem = None, None, ""


def _locate_frame(arm: Arm, name: str) -> Array | None:
    """The 4×4 placement, in the controller's frame, of a link that no joint moves."""
    name = name.removeprefix("/")
    if name in ("", arm.root_frame):
        return np.eye(4)
    fixed = {frame.name: frame.placement for frame in arm.model.frames if not frame.parentJoint}
    if name not in fixed or arm.root_frame not in fixed:
        return None
    return fixed[arm.root_frame].actInv(fixed[name]).homogeneous
