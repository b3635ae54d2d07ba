"""What the force on the hand says of the load: that it has changed, or that the person taps."""

import math
from collections import deque

from comanip.messages import State

RISE_TIME = 0.04  # s in which a load's weight appears or goes. No person pushes that abruptly.
LEAST_STEP, STEP_SPREADS = 1.8, 0.6  # N, and standard deviations of the force's estimate
LARGE_STEP = 5.0  # N; a smaller one counts only on a hand that nobody touched
ABRUPT = 0.7  # of the force that is there after the step
FADING, GROWING, SIDEWAYS = 0.6, 1.3, 0.35  # of the step: how the force may change, and lean
SUSPICION, CONFIRMATION = 0.15, 0.8  # N·s
LONGEST_TAP = 0.09  # s; nothing shorter is confirmed
STUCK_TIME = 0.8  # s after which a small step counts, although friction holds the arm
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
        self._before: State | None = None
        self._began = self._size = 0.0

    def find_step(self, state: State) -> State | None:
        """The state before a step that has just been confirmed. `state.force` is its size."""
        self._follow(state)
        before, self.suspected = self._before, 0.0
        if before is None:
            return None
        force, waited = float(state.force[2]), state.stamp - self._began
        along = math.copysign(1, force)
        gained = along * (state.velocity[2] - before.velocity[2])
        moves = gained > SETTING_OFF and along * state.velocity[2] > -gained
        sticks = abs(force) < LARGE_STEP and waited > STUCK_TIME
        if not (moves or sticks):
            return None
        if waited < max(LONGEST_TAP, CONFIRMATION / abs(force)):
            self.suspected = force if waited * abs(force) > SUSPICION else 0.0
            return None
        self._before = None
        self._recent.clear()
        return before

    def _follow(self, state: State) -> None:
        """Note a step as it begins, and forget it when the force no longer is one."""
        recent = self._recent
        recent.append(state)
        while not 0 <= state.stamp - recent[0].stamp <= RISE_TIME:
            recent.popleft()
        x, y, z = state.force.tolist()
        doubt = STEP_SPREADS * state.force_spread
        if abs(z) < max(LEAST_STEP, doubt) or math.hypot(x, y) > SIDEWAYS * abs(z) + doubt:
            self._before = None
        elif self._before is None:
            before = recent[0]
            # Not from a larger force the other way: that is the end of a tap.
            is_abrupt = ABRUPT < (z - before.force[2]) / z < 2 and before.force_spread < math.inf
            if is_abrupt and (abs(z) > LARGE_STEP or _is_left_alone(before)):
                self._before, self._began, self._size = before, state.stamp, z
        elif state.stamp - self._began < RISE_TIME and z / self._size > 1:
            self._size = z
        elif not FADING - doubt / abs(z) < z / self._size < GROWING + doubt / abs(z):
            self._before = None


def _is_left_alone(state: State) -> bool:
    return math.hypot(*state.force.tolist()) < LEAST_STEP and math.hypot(*state.velocity) < CALM / 2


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
