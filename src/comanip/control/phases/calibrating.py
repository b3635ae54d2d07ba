"""The slow motion from which `comanip calibrate` finds the arm's friction and inertia."""

import math

import numpy as np

from comanip.control.phases.base import Context, Done, Ending, Outcome, PhaseState
from comanip.control.spring import Spring
from comanip.messages import Phase, Reason, State
from comanip.model.minimum_jerk import minimum_jerk_progress

DURATION, FADE_TIME, SETTLING_TIME = 18.0, 1.5, 0.5  # s
# On each axis a wide, slow wave makes every joint slide, and a short one shows its inertia.
SPANS = np.array([[0.08, 0.10, 0.08], [0.016, 0.016, 0.016]])  # m
RATES = 2 * math.pi * np.array([[0.21, 0.16, 0.26], [0.97, 0.83, 1.13]])  # rad/s
TOP_SPEED = 0.3  # m/s of these waves together
WRIST_TORQUE, WRIST_RATES = 1.5, 2 * math.pi * np.array([1.3, 0.7])  # N·m, rad/s
STIFFENING_RATE = 1.1  # rad/s; a stiffness that changes tells a delay from friction
TRACKING_STIFFNESS, TRACKING_DAMPING = 200.0, 25.0  # N/m, N·s/m
TOUCH, TOUCH_TIME = 4.0, 0.15  # N, s
SURE = 3.0  # standard deviations of the force's estimate


class Calibrating(PhaseState):
    """Sways around the hand's place, or as near to it as the walls allow, and comes back."""

    phase = Phase.CALIBRATING
    pulls = True

    def __init__(self, context: Context, state: State) -> None:
        super().__init__(context, state)
        limits, inside = context.config.limits, context.limiter.workspace.pull_inside
        self._start = inside(state.position)
        reach = SPANS.sum(axis=0)
        highest, lowest = inside(self._start + 2 * reach), inside(self._start - 2 * reach)
        room = np.minimum((highest - lowest) / 2, reach)
        self._shift = self._start.clip(lowest + room, highest - room) - self._start
        self._spans = SPANS * room / reach * min(limits.max_speed / (2 * TOP_SPEED), 1.0)
        self._stiffness = np.full(3, min(limits.assist_stiffness, TRACKING_STIFFNESS))
        self._untouched = state.stamp

    def advance(self, state: State) -> Outcome:
        if math.hypot(*state.force.tolist()) < max(TOUCH, SURE * state.force_spread):
            self._untouched = state.stamp
        elif state.stamp - self._untouched > TOUCH_TIME:
            return Ending(Reason.YIELDED, "Something touched the arm while it calibrated.")
        t = state.stamp - self.began
        if t > DURATION + SETTLING_TIME:
            return Done()
        share = minimum_jerk_progress(max(min(t / FADE_TIME, (DURATION - t) / FADE_TIME, 1), 0))
        place = self._start + share * (self._shift + (self._spans * np.sin(RATES * t)).sum(axis=0))
        velocity = share * (self._spans * RATES * np.cos(RATES * t)).sum(axis=0)
        stiffness = self._stiffness * (0.6 + 0.4 * math.cos(STIFFENING_RATE * t))
        force = TRACKING_STIFFNESS * (place - state.position)
        force += TRACKING_DAMPING * (velocity - state.velocity)
        self.spring = Spring(state.position + force / stiffness, stiffness)
        self.wrist_torque = share * WRIST_TORQUE * np.sin(WRIST_RATES * t)
        return None
