"""Help that comes from knowing the goal."""

import math
from typing import ClassVar

import numpy as np

from comanip.arrays import Array
from comanip.config import Config
from comanip.control.dynamics import HandDynamics
from comanip.control.goals.assent import Assent
from comanip.control.spring import Spring
from comanip.control.strategies.admittance import Amplifier
from comanip.control.strategies.base import Strategy
from comanip.control.strategies.following import Follower
from comanip.control.strategies.lead import find_lag, lead_by
from comanip.control.strategies.route import Route
from comanip.control.trial import TrialContext
from comanip.inference.profile import Profile
from comanip.messages import ZERO, Goal, Path, State
from comanip.model.arm import Arm

JOIN_TIME = 0.008  # s in which the force moves from one plan's to the next
LEANING_TIME = 0.06  # s; the same for an uncertain goal, which jumps about
LEADING_PATIENCE = 2.0  # A refusal ends a hand-over for good, so it has to be plainer.


class Planned(Strategy):
    """Supplies the force that the latest plan takes, and adds to whatever the person still does.

    It leads all the way to a known goal, and in a hand-over, for as long as the person goes
    along. Towards any other goal it leans on each direction as far as that is certain.
    """

    plans = True
    eases_corrections = True

    waits: ClassVar[bool] = True  # whether it stays limp until there is a plan
    gain: ClassVar[float] = 3.0  # of the person's force, as in `admittance`
    unled_share: ClassVar[float] = 1.0  # of that gain, while it only accompanies the hand
    half_trust: ClassVar[float] = 0.03  # m of spread in the goal at which it leans by half

    def __init__(self, arm: Arm, config: Config, profile: Profile) -> None:
        super().__init__(arm, config, profile)
        self._is_handover = config.task.name == "handover"
        self._patience = LEADING_PATIENCE if self._is_handover else 1.0
        self._firmest = float(self.stiffness.max())
        self._follower = Follower(HandDynamics(arm, config), config, self._firmest)
        self._amplifier = Amplifier(self.gain)
        self._lag = find_lag(config)
        self._route: Route | None = None
        self._assent: Assent | None = None
        self._goal: Goal | None = None
        self._trust, self._is_known = np.zeros((3, 3)), False
        self._force = self._leaning = ZERO
        self._stamp = math.inf

    def assist(self, trial: TrialContext, state: State) -> Spring | None:
        dt, self._stamp = max(state.stamp - self._stamp, 0.0), state.stamp
        force = self._amplifier.compute_force(state)
        if trial.path is None:
            waits = self.waits or not trial.has_set_off(state.position)
            self._force = ZERO if waits else force
            return None if waits else lead_by(force, state, 0.0, self.stiffness, self._lag)
        route = self._find_agreed_route(trial, trial.path, state)
        self._follower.held, leaning = trial.orientation, ZERO
        if route and self.leads:
            force = self._follower.lead(route, state, dt, force)
        elif route:
            leaning = self._find_trust(trial.goal).dot(self._follower.accompany(route, state, dt))
        force = force if self.leads or self._is_handover else self.unled_share * force
        self._leaning = self._leaning + dt / (dt + LEANING_TIME) * (leaning - self._leaning)
        force = force + self._leaning
        self._force = self._force + dt / (dt + JOIN_TIME) * (force - self._force)
        return lead_by(self._force, state, self.leads * self._firmest, self.stiffness, self._lag)

    def is_finished(self, trial: TrialContext, state: State) -> bool:
        """A refused hand-over is over, unless there is another goal to change to."""
        if not self._is_handover or self._assent is None or self._assent.is_given:
            return False
        has_choice = trial.known_goals is not None and len(trial.known_goals.widths) > 1
        return not (self.replans and has_choice and self._assent.has_strayed)

    def _find_agreed_route(self, trial: TrialContext, path: Path, state: State) -> Route | None:
        if self._route is None or path is not self._route.path:
            known = trial.find_known_goal(path.position[-1])
            self._is_known = known is not None
            self._route = Route(path, *(known or (path.position[-1], self.config.inference.width)))
            self._assent = Assent.renew(self._assent, self._route.end, state, self._patience)
        agrees = self._assent is not None and self._assent.update(state)
        self.leads = agrees and (self._is_known or self._is_handover)
        return self._route if agrees else None

    def _find_trust(self, goal: Goal | None) -> Array:
        """From 0 to 1 along each axis of the goal's covariance."""
        if goal is not None and goal is not self._goal:
            self._goal = goal
            variances, axes = np.linalg.eigh(goal.covariance)
            self._trust = (axes / (1 + np.abs(variances) / self.half_trust**2)).dot(axes.T)
        return self._trust
