"""A trial, from its onset or request until the pull ends: observing, then assisting or leading."""

import math
from dataclasses import replace

import numpy as np

from comanip.arrays import Array
from comanip.config import Config
from comanip.control.goals.assent import is_pushed, is_urged_on
from comanip.control.guided_move import NEAR_GOAL, GuidedMove
from comanip.control.load.contact import is_stopped_from_below
from comanip.control.phases.base import Context, Ending, Outcome, PhaseState
from comanip.control.safety.allowance import Allowance
from comanip.control.safety.conflict import YIELDED, ConflictWatch, StallWatch, explain_stall
from comanip.control.safety.wrist import Pose
from comanip.control.spring import LIMP, Spring
from comanip.control.strategies.base import Strategy
from comanip.control.strategies.lead import split
from comanip.control.trial import TrialContext
from comanip.messages import (
    ZERO,
    Goal,
    KnownGoals,
    Onset,
    Path,
    Phase,
    Reason,
    Rest,
    Solve,
    Start,
    State,
    Transition,
)

RESTED = Ending(Reason.RESTED, "The hand came to rest.")
LONGEST_DRAG = 0.01  # m behind the start of a hand-over
START_TIMEOUT = 1.0  # s for a requested hand-over to get a plan


class InTrial(PhaseState):
    """Runs the strategy. The messages that it sees are immutable, and what it returns is copied."""

    is_turnable = True

    def __init__(
        self,
        context: Context,
        state: State,
        beginning: Onset | Start,
        config: Config,
        strategy: type[Strategy],
        known_goals: KnownGoals | None,
    ) -> None:
        """`config` has this trial's task and strategy."""
        super().__init__(context, state)
        self.phase = Phase.OBSERVING
        self._config = config
        self._is_handover = config.task.name == "handover"
        self._is_requested = isinstance(beginning, Start)
        self._trial = TrialContext(
            beginning.stamp,
            beginning.position,
            known_goals=known_goals,
            orientation=context.limiter.orientation,
        )
        self.allowance = Allowance(context.arm, config, state, beginning.stamp)
        self._strategy_class = strategy
        self._strategy: Strategy | None = None
        self._conflict = ConflictWatch(config.limits, state)
        self._stall = StallWatch(state)
        self._first_heading: Array | None = None
        self._goal_pose: Pose | None = None

    def hear(self, message: object, now: float) -> Outcome:
        if not isinstance(message, Goal | Path | Transition | Solve | Rest):
            return None
        if message.stamp < self._trial.stamp:
            return None
        age = now - message.stamp
        in_time = abs(age) <= self._config.task.plan_deadline
        plans_once = not self._strategy_class.replans
        match message:
            case Goal() if in_time:
                self._trial = replace(self._trial, goal=message)
            case Transition() if in_time:
                self._trial = replace(self._trial, transition=message)
            case Path() if in_time:
                self._trial = replace(self._trial, path=message)
                self._goal_pose = self._trial.find_goal_pose()
            case Path() if plans_once:
                return Ending(
                    Reason.NO_PLAN, f"The plan was dropped: it is {1e3 * age:.0f} ms late."
                )
            case Solve() if message.error and plans_once:
                return Ending(Reason.NO_PLAN, f"There is no plan. {message.error}")
            # A robot that was asked to lead may stick for a moment, and go on.
            case Rest() if message.stamp > self._trial.stamp and not self._is_led_on_request:
                return RESTED
        return None

    def advance(self, state: State) -> Outcome:
        limiter = self.context.limiter
        if limiter.orientation is not self._trial.orientation:
            self._trial = replace(self._trial, orientation=limiter.orientation)
        if self._conflict.should_yield(state, ZERO if self._is_urged_on(state) else limiter.pull):
            return Ending(Reason.YIELDED, YIELDED)
        if self._is_led_on_request and self._is_dragged_back(state):
            return Ending(Reason.YIELDED, YIELDED)
        try:
            spring, finished = self._ask_strategy(state)
        except Exception as error:  # A lab's own class must not take the command stream down.
            name = self._config.task.strategy
            return Ending(Reason.FAULT, f"The strategy {name} failed: {error!r}.")
        if self._is_handover and finished and is_pushed(state):
            if self.context.carrier.holding and is_stopped_from_below(state):
                return Ending(Reason.COMPLETE, "The load has met something under it.")
            return Ending(Reason.YIELDED, YIELDED)
        if self._is_handover and self._trial.is_past_transition(state.position):
            return Ending(Reason.TRANSITION, "The hand passed the transition point.")
        if self._has_stalled(state, finished):
            return Ending(Reason.STALLED, explain_stall(state, limiter, self._config.limits))
        if not (self.context.motion.under_way or self._is_requested):  # Its message was missed.
            return RESTED
        if finished:
            return Ending(Reason.COMPLETE, "The motion is complete.")
        self.spring = self.allowance.limit(state, spring or LIMP, limiter.pull, self._is_led)
        if self.allowance.is_shaken:
            reason = Reason.YIELDED if self._is_led_on_request else Reason.COMPLETE
            return Ending(reason, "The hand went back and forth, so the robot let go.")
        self.goal_pose = self._goal_pose if spring else None
        if spring:
            self.phase, self.pulls = Phase.LEADING if self._is_handover else Phase.ASSISTING, True
        elif not self.context.motion.under_way and state.stamp - self.began > START_TIMEOUT:
            return Ending(Reason.NO_PLAN, "No plan arrived.")
        return None

    def prepare_landing(self, state: State, reason: Reason) -> GuidedMove | None:
        path = self._trial.path
        if self.phase is not Phase.LEADING or path is None or reason is Reason.YIELDED:
            return None
        place, width = self._trial.find_known_goal(path.position[-1]) or (path.position[-1], None)
        goal = self.context.limiter.workspace.pull_inside(place)
        pulls = reason is Reason.TRANSITION and self._config.task.landing
        return GuidedMove.land(self.context.arm, self._config, state, goal, pulls, width)

    @property
    def _is_led(self) -> bool:
        if self._is_handover and self._trial.path is not None:
            return True
        return self._strategy is not None and self._strategy.leads is True

    @property
    def _is_led_on_request(self) -> bool:
        return self._is_requested and self.phase is Phase.LEADING and self._trial.path is not None

    def _is_urged_on(self, state: State) -> bool:
        path = self._trial.path
        return path is not None and self._is_led and is_urged_on(state, path.position[-1])

    def _is_dragged_back(self, state: State) -> bool:
        """A strategy may go along with a person, who then needs too little force for a conflict."""
        assert self._trial.path is not None
        points, origin = self._trial.path.position, self._trial.origin
        if self._first_heading is None:  # A carry sets off upwards, maybe away from its goal.
            has_left = np.linalg.norm(points - origin, axis=1) > LONGEST_DRAG
            _, self._first_heading = split(points[has_left.argmax()] - origin)
        is_behind = (origin - state.position).dot(self._first_heading) > LONGEST_DRAG
        return is_behind and math.dist(state.position, points[-1]) > math.dist(origin, points[-1])

    def _ask_strategy(self, state: State) -> tuple[Spring | None, bool]:
        if self._strategy is None:
            context = self.context
            self._strategy = self._strategy_class(context.arm, self._config, context.profile)
        asked = self._strategy.assist(self._trial, state)
        finished = bool(self._strategy.is_finished(self._trial, state))
        if asked is None:
            return None, finished
        rest, stiffness = np.empty((2, 3))
        rest[:], stiffness[:] = np.reshape(asked.rest, 3), asked.stiffness
        return Spring(rest, stiffness), finished

    def _has_stalled(self, state: State, finished: bool) -> bool:
        path = self._trial.path
        if self.phase is not Phase.LEADING or path is None:
            return False
        gave_up = finished and math.hypot(*state.velocity) < self._config.onset.rest_speed
        is_short = math.dist(state.position, path.position[-1]) > NEAR_GOAL
        return self._stall.has_stalled(state) or (gave_up and is_short)
