"""The phases after a trial: released, in which a led motion lands, and returning."""

import math

from comanip.control.goals.assent import is_urged_on
from comanip.control.guided_move import NEAR_GOAL, GuidedMove
from comanip.control.phases.base import Context, Done, Ending, Outcome, PhaseState
from comanip.control.safety.conflict import YIELDED, ConflictWatch, StallWatch, explain_stall
from comanip.control.safety.wrist import Pose
from comanip.control.spring import LIMP
from comanip.messages import ZERO, Phase, Reason, State

RECOIL_TIME = 0.25  # s; the hand's recoil after a release is not a new reach
TAKING_OVER = 0.4  # of what makes a leading arm yield


class Guided(PhaseState):
    """Plays a guided move until it arrives, stalls or is resisted. Then waits, limp, for rest."""

    def __init__(
        self,
        context: Context,
        state: State,
        move: GuidedMove | None,
        goal_pose: Pose | None,
        firmness: float = 1.0,
    ) -> None:
        super().__init__(context, state)
        self.pulls = move is not None and move.pulls
        self.goal_pose = goal_pose if self.pulls else None
        self._move = move
        self._conflict = ConflictWatch(context.config.limits, state, firmness)
        self._stall = StallWatch(state)

    def advance(self, state: State) -> Outcome:
        move, limiter = self._move, self.context.limiter
        if move is None:
            waited = state.stamp - self.began > RECOIL_TIME
            return Done() if waited and not self.context.motion.under_way else None
        self.spring = move.pull(state)
        pull = ZERO if move.is_exact and is_urged_on(state, move.goal) else limiter.pull
        if self._conflict.should_yield(state, pull):
            self._let_go()
            return self._yield()
        if move.has_arrived(state) and self._has_turned():
            self._let_go()
        elif self._stall.has_stalled(state):
            self._let_go()
            if math.dist(state.position, move.goal) > NEAR_GOAL:
                return Ending(
                    Reason.STALLED, explain_stall(state, limiter, self.context.config.limits)
                )
        return None

    def _let_go(self) -> None:
        self._move, self.spring, self.pulls, self.goal_pose = None, LIMP, False, None

    def _has_turned(self) -> bool:
        return self.goal_pose is None or not self.context.limiter.is_turning

    def _yield(self) -> Outcome:
        return Ending(Reason.YIELDED, YIELDED)


class Released(Guided):
    """The person has the hand. If they leave it to the robot, a led motion lands on its goal."""

    phase = Phase.RELEASED
    is_turnable = True

    def __init__(
        self,
        context: Context,
        state: State,
        landing: GuidedMove | None,
        goal_pose: Pose | None = None,
    ) -> None:
        super().__init__(context, state, landing, goal_pose, TAKING_OVER)

    def prepare_landing(self, state: State, reason: Reason) -> GuidedMove | None:
        if self._move is None:
            return None
        return GuidedMove.land(self.context.arm, self.context.config, state, self._move.goal, False)

    def _yield(self) -> Outcome:
        return None  # A person who takes over is what a hand-over is for.


class Returning(Guided):
    phase = Phase.RETURNING

    def __init__(self, context: Context, state: State, start: Pose) -> None:
        super().__init__(
            context,
            state,
            GuidedMove.travel(context.arm, context.config, state, start.position),
            start,
        )
