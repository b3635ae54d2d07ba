"""What the force on the hand says of the load: that it has changed, or that the person taps."""

import math
from collections import deque

from comanip.messages import ZERO, State

RISE_TIME = 0.04  # s in which a load's weight appears or goes. No person pushes that abruptly.
LEAST_STEP, STEP_SPREADS = 1.8, 0.6  # N, and standard deviations of the force's estimate
LARGE_STEP = 5.0  # N; a smaller loss is in no hurry
ABRUPT = 0.7  # of the force that is there after the step
LOSS_SHARE = 0.6  # of the weight that can be lost
# Of the step: how far the force may then change, and lean. A loss throws the hand about.
LOSS_SLACK, STEP_SLACK = 0.35, 0.15
SUSPICION, CONFIRMATION = 0.15, 0.8  # N·s
LONGEST_TAP = 0.08  # s; nothing shorter is confirmed
SETTING_OFF = 0.008  # m/s that a loss must add to the hand's speed
SINKING, STUCK_TIME = 0.008, 2.0  # m, s; any other step must move the hand so far, or last so long

KNOCK, KNOCK_TIME = 6.0, 0.15  # at least this many N, for at most this many s
KNOCK_RISE = 0.03  # s from a third of that force; a push is slower
TAP_TRAVEL = 0.04  # m that a limp hand goes from one knock to the next
TAP_GAP = (0.16, 0.6)  # s from one knock to the next
CALM, CALM_TIME = 0.05, 0.3  # the hand is slower than this many m/s for this many s before them
BASELINE_TIME = 0.3  # s


class LoadStepWatch:
    """A load that comes or goes is a vertical step of force, which then stays as the hand moves.

    A step that matches the loss of what is carried counts soon, and whoever holds the hand. Any
    other counts only on a hand that was left alone, and must be steadier than a person.
    """

    def __init__(self) -> None:
        self.suspected = False  # whether there is a step that is not confirmed yet
        self.is_loss = False
        self._recent: deque[State] = deque()
        self._before: State | None = None
        self.size = 0.0  # N upwards, of the last step
        self._began = 0.0
        self._touches = (-math.inf, -math.inf)  # the end of the last but one, the last one's start
        self._touched = -math.inf

    def forget(self) -> None:
        """For while the arm itself shakes the load, or shifts its weight."""
        self.suspected, self._before = False, None
        self._touches, self._touched = (-math.inf, -math.inf), -math.inf
        self._recent.clear()

    def find_step(self, state: State, losable: float) -> State | None:
        """The state before a step that has just been confirmed.

        `losable` is the weight, in N, that can fall off.
        """
        self._follow(state, losable)
        before, self.suspected = self._before, False
        if before is None:
            return None
        force, waited = self.size, state.stamp - self._began
        along = math.copysign(1, force)
        gained = along * (state.velocity[2] - before.velocity[2])
        moves = gained > SETTING_OFF and along * state.velocity[2] > -gained
        travel = along * (state.position[2] - before.position[2])
        # A load that is lowered onto something stops the hand. A lost one sends it up.
        has_landed = before.velocity[2] < -CALM and travel <= 0
        shows = (
            moves and not has_landed if self.is_loss else travel > SINKING or waited > STUCK_TIME
        )
        if not shows or waited < max(LONGEST_TAP, CONFIRMATION / abs(force)):
            self.suspected = bool(moves and waited * abs(force) > SUSPICION)
            return None
        self.forget()
        return before

    def _follow(self, state: State, losable: float) -> None:
        """Note a step as it begins, and forget it when the force no longer is one."""
        recent = self._recent
        recent.append(state)
        while not 0 <= state.stamp - recent[0].stamp <= RISE_TIME:
            recent.popleft()
        x, y, z = state.force.tolist()
        doubt = STEP_SPREADS * state.force_spread
        least = max(LEAST_STEP, doubt)
        if math.hypot(x, y, z) > least or math.hypot(*state.velocity.tolist()) > CALM:
            if state.stamp - self._touched > RISE_TIME:
                self._touches = self._touched, state.stamp
            self._touched = state.stamp
        if abs(z) < least:
            self._before = None
            return
        is_loss = z > max(LARGE_STEP, LOSS_SHARE * losable)
        if self._before is None:
            before, (ended, began) = recent[0], self._touches
            # Not from a larger force the other way: that is the end of a tap.
            is_abrupt = ABRUPT < (z - before.force[2]) / z < 2 and before.force_spread < math.inf
            was_alone = began >= before.stamp and began - ended > CALM_TIME
            if not (is_abrupt and (is_loss or was_alone)):
                return
            self._before, self._began, self.size = before, state.stamp, 0.0
        if state.stamp - self._began < RISE_TIME and abs(z) > abs(self.size):
            self.size, self.is_loss = z, is_loss
        slack = (LOSS_SLACK if self.is_loss else STEP_SLACK) * abs(self.size) + doubt
        # Braking the hand hides part of a loss, since the load's inertia is still counted on.
        shortfall = LOSS_SHARE * losable / 2 - z if self.is_loss else abs(z - self.size) - slack
        if shortfall > 0 or abs(z) > abs(self.size) + slack or math.hypot(x, y) > slack + doubt / 2:
            self._before = None


class DoubleTapWatch:
    """Two short knocks on a hand that rests."""

    def __init__(self) -> None:
        self._baseline = [0.0, 0.0, 0.0]
        self._stamp = self._moved = -math.inf
        self._knock_began: float | None = None
        self._first = self._quiet = -math.inf
        self._first_place = ZERO

    def is_complete(self, state: State) -> bool:
        dt, self._stamp = state.stamp - self._stamp, state.stamp
        force = state.force.tolist()
        size, began = math.dist(force, self._baseline), self._knock_began
        gain = min(max(dt, 0.0) / BASELINE_TIME, 1.0)
        self._baseline = [b + gain * (f - b) for f, b in zip(force, self._baseline, strict=True)]
        if began is None:
            if size < KNOCK / 3:
                self._quiet = state.stamp
            if size > KNOCK and state.stamp - self._quiet < KNOCK_RISE:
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
        has_stayed = math.dist(state.position, self._first_place) < TAP_TRAVEL
        is_second = is_short and has_stayed and began - self._first < TAP_GAP[1]
        is_first = is_short and not is_second and began - self._moved > CALM_TIME
        self._first, self._first_place = began if is_first else -math.inf, state.position
        return is_second
