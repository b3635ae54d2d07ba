"""The phases in which the robot moves nothing: disarmed and ready."""

import math

from comanip.control.phases.base import Context, Outcome, PhaseState
from comanip.control.safety.hold import Hold
from comanip.messages import Onset, Phase, Rest, State

LEAST_PUSH = 1.2  # N; a hand that sets off with less than this on it is drifting
PUSH_LEAD = 0.3  # s by which the push may precede the onset


class Disarmed(PhaseState):
    phase = Phase.DISARMED
    holds = True

    def __init__(self, context: Context, state: State) -> None:
        super().__init__(context, state)
        self._hold = Hold(context.config.limits, state, context.limiter.carried_force)

    def advance(self, state: State) -> Outcome:
        self.spring = self._hold.pull(state)
        return None


class Ready(PhaseState):
    """Limp. A motion begins a trial only if somebody pushes the hand."""

    phase = Phase.READY
    is_turnable = True

    def __init__(self, context: Context, state: State) -> None:
        super().__init__(context, state)
        self._onset: Onset | None = None
        self._pushed = -math.inf

    def advance(self, state: State) -> Outcome:
        if state.force_spread == math.inf or math.hypot(*state.force.tolist()) > LEAST_PUSH:
            self._pushed = state.stamp
        return self._find_reach()

    def hear(self, message: object, now: float) -> Outcome:
        if isinstance(message, Onset | Rest):
            self._onset = message if isinstance(message, Onset) else None
        return self._find_reach()

    def _find_reach(self) -> Onset | None:
        onset = None if self.context.carrier.may_have_changed else self._onset
        return onset if onset and self._pushed > onset.stamp - PUSH_LEAD else None
