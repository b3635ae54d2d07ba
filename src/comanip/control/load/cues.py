"""What the force on the hand says of the load: that it has changed, or that the person taps."""

import math
from collections import deque

from comanip.messages import State

RISE_TIME = 0.04  # s in which a load's weight appears or goes. No person pushes that abruptly.
LEAST_STEP, STEP_SPREADS = 1.8, 0.6  # N, and standard deviations of the force's estimate
ABRUPT = 0.7  # of the force that is there after the step
FADING, GROWING, SIDEWAYS = 0.55, 1.25, 0.35  # of the step: how the force may change, and lean
SUSPICION = 0.2  # N·s
LONGEST_TAP = 0.09  # s; a step that holds for longer is confirmed
SETTING_OFF = 0.008  # m/s that the step must add to the hand's speed, along itself

KNOCK, KNOCK_TIME = 6.0, 0.15  # at least this many N, for at most this many s
TAP_GAP = (0.16, 0.6)  # s from one knock to the next
CALM, CALM_TIME = 0.05, 0.3  # the hand is slower than this many m/s for this many s before them
BASELINE_TIME = 0.3  # s


class LoadStepWatch:
    """A load that comes or goes is a vertical step of force, which then stays as the hand moves."""

    def __init__(self) -> None:
        self.suspected = 0.0  # N upwards, of a step that is not confirmed yet
        self._recent: deque[State] = deque()
        self._step: tuple[State, State] | None = None  # before and after it

    def find_step(self, state: State) -> State | None:
        """The state before a step that has just been confirmed. `state.force` is its size."""
        recent, self.suspected = self._recent, 0.0
        recent.append(state)
        while not 0 <= state.stamp - recent[0].stamp <= RISE_TIME:
            recent.popleft()
        x, y, z = state.force.tolist()
        doubt = STEP_SPREADS * state.force_spread
        if abs(z) < max(LEAST_STEP, doubt) or math.hypot(x, y) > SIDEWAYS * abs(z) + doubt:
            self._step = None
            return None
        if self._step:
            size = float(self._step[1].force[2])
            if not FADING < z / size < GROWING + doubt / (2 * abs(size)):
                self._step = None
        if self._step is None:
            if (z - recent[0].force[2]) / z > ABRUPT and recent[0].force_spread < math.inf:
                self._step = recent[0], state
            return None
        before, after = self._step
        waited, along = state.stamp - after.stamp, math.copysign(1, z)
        gained = along * (state.velocity[2] - before.velocity[2])
        if gained < SETTING_OFF or along * state.velocity[2] < -gained:
            return None
        if waited < LONGEST_TAP:
            self.suspected = z if waited * abs(z) > SUSPICION else 0.0
            return None
        self._step = None
        recent.clear()
        return before


class DoubleTapWatch:
    """Two short knocks on a hand that rests."""

    def __init__(self) -> None:
        self._baseline = [0.0, 0.0, 0.0]
        self._stamp = self._moved = -math.inf
        self._knock_began: float | None = None
        self._first = -math.inf

    def is_complete(self, state: State) -> bool:
        dt, self._stamp = state.stamp - self._stamp, state.stamp
        force = state.force.tolist()
        size, began = math.dist(force, self._baseline), self._knock_began
        gain = min(max(dt, 0.0) / BASELINE_TIME, 1.0)
        self._baseline = [b + gain * (f - b) for f, b in zip(force, self._baseline, strict=True)]
        if began is None:
            if size > KNOCK:
                self._knock_began = state.stamp
            elif math.hypot(*state.velocity.tolist()) > CALM:
                self._moved = state.stamp
            return False
        if size > KNOCK / 2:
            return False
        self._knock_began = None
        is_short = state.stamp - began < KNOCK_TIME
        if is_short and began - self._first < TAP_GAP[0]:  # the first knock's rebound
            return False
        is_second = is_short and began - self._first < TAP_GAP[1]
        is_first = is_short and not is_second and began - self._moved > CALM_TIME
        self._first = began if is_first else -math.inf
        return is_second
