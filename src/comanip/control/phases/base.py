"""What the phases share, and how one of them ends."""

import math
from dataclasses import dataclass

from comanip.arrays import Array
from comanip.config import Config
from comanip.control.guided_move import GuidedMove
from comanip.control.load.carrier import Carrier
from comanip.control.safety.limiter import Limiter
from comanip.control.safety.wrist import Pose
from comanip.control.spring import LIMP, Spring
from comanip.inference.profile import Profile
from comanip.messages import Onset, Phase, Reason, Rest, State
from comanip.model.arm import Arm

LONGEST_STEP = 0.01  # s
MISSED_REST = 1.0  # s; a restarted state_estimator may report rest before we can hear it


class Motion:
    """Whether the hand is between an onset and its rest."""

    def __init__(self, config: Config) -> None:
        self.under_way = False
        self._settings = config.onset
        self._last_seen = -math.inf

    def note(self, message: State | Onset | Rest) -> None:
        if not isinstance(message, State):
            self.under_way, self._last_seen = isinstance(message, Onset), message.stamp
        elif math.hypot(*message.velocity.tolist()) > self._settings.rest_speed:
            self._last_seen = message.stamp
        elif abs(message.stamp - self._last_seen) > self._settings.rest_time + MISSED_REST:
            self.under_way = False


@dataclass(frozen=True)
class Context:
    """What outlasts a phase."""

    arm: Arm  # with the weighed load
    config: Config
    profile: Profile
    limiter: Limiter
    motion: Motion
    carrier: Carrier


@dataclass(frozen=True)
class Done:
    """The phase has run its course, and the arm is ready."""


@dataclass(frozen=True)
class Ending:
    """The pull must end. A fault disarms the arm, and any other reason releases it."""

    reason: Reason
    cause: str


# An onset begins a trial. None means that the phase goes on.
Outcome = Done | Ending | Onset | None


class PhaseState:
    """One stay in a phase. It never enters another itself: `Authority` acts on its outcome."""

    phase: Phase
    pulls = False  # The robot moves the hand: `stop` ends that, and no node may be late.
    holds = False  # Its spring is a protection, and the hand may be dragged through the walls.
    is_turnable = False  # A person may turn the hand, as far as `task.turning` allows.

    def __init__(self, context: Context, state: State) -> None:
        self.context = context
        self.began = state.stamp
        self.spring: Spring = LIMP
        self.wrist_torque: Array | None = None  # N·m about x and y, beside the load's support
        self.goal_pose: Pose | None = None  # The robot turns the hand to it on the way there.
        self._counted = state.stamp

    def count_time(self, state: State) -> float:
        """The seconds since the last call. A gap in the state counts as a short one."""
        elapsed, self._counted = state.stamp - self._counted, state.stamp
        return min(max(elapsed, 0.0), LONGEST_STEP)

    def advance(self, state: State) -> Outcome:
        """Called for each command, with a fresh state. It leaves what it wants in `spring`."""
        return None

    def hear(self, message: object, now: float) -> Outcome:
        """Take a message from another stage. `now` is on the robot's clock."""
        return None

    def prepare_landing(self, state: State, reason: Reason) -> GuidedMove | None:
        """How a motion that the robot has begun comes to rest, if it is released now."""
        return None
