"""One estimate of what people and contacts put on the hand."""

import math
from dataclasses import replace

import numpy as np
import pinocchio as pin

from comanip.arrays import Array
from comanip.config import Config
from comanip.control.estimation.commanded_wrench import CommandedWrench
from comanip.control.estimation.momentum_observer import MomentumObserver
from comanip.control.estimation.tare import Tare
from comanip.control.load.weight import compute_weight
from comanip.messages import NO_WRENCH, ZERO, Command, Load, State, WrenchSample
from comanip.model.arm import Arm

REVIEW_PERIOD = 0.03  # s between looks at what changes slowly: the posture, the bias, the sign
WRENCH_AGE = 0.05  # s without a new wrench, after which there is none
WRENCH_LAG = 0.01  # s, of the robot's own filter
WRENCH_NOISE = 0.3  # N
FADE_TIME = 0.05  # s in which the estimate changes over between wrench and observer
CONTRADICTION = 3.0  # N by which the wrench must go against the motion …
REVERSED_REVIEWS = 3  # … in this many looks in a row, to be taken for reversed


class ExternalForce:
    """The robot's own wrench, tared, where that is sound. Elsewhere a momentum observer's.

    The weight and the inertia of a weighed load are taken out of both.
    """

    def __init__(self, arm: Arm, config: Config) -> None:
        self._bare_arm = arm
        self._base = pin.SE3(arm.base_placement)
        self._singular = config.limits.singularity_margin / 2
        self._commanded = CommandedWrench(config, config.robot.command_delay)
        self._observer = MomentumObserver(arm)
        self._tare = Tare()
        self._load = Load()
        self._is_load_new = False
        self._sample: WrenchSample | None = None
        self._is_new = False
        self._is_informed = False  # Joint states alone, as in a replay, tell of no force.
        self._heard = self._reviewed = -math.inf
        self._reading = NO_WRENCH
        self._sign, self._contradictions = 1.0, 0
        self._is_regular = True
        self._trust: float | None = None  # in the wrench, from 0 to 1
        self._wrench_spread = math.inf
        self._acceleration = np.zeros(3)
        self._last: State | None = None

    def note(self, message: WrenchSample | Command | Load) -> None:
        self._is_informed = True
        if isinstance(message, WrenchSample):
            self._sample, self._is_new = message, True
        elif isinstance(message, Command):
            self._commanded.note(message)
        else:
            self._load, self._is_load_new = message, True
            self._observer = MomentumObserver(self._bare_arm.carrying(message.mass, message.moment))
            self._reviewed = -math.inf

    def restart(self) -> None:
        """Forget the motion, after a break in it."""
        self._last, self._heard, self._reviewed = None, -math.inf, -math.inf

    def add_to(self, state: State, jacobian: Array) -> State:
        """The state with its force, its torque about the hand, and their spread."""
        last, self._last = self._last, state
        if last is None or not self._is_informed:
            return state
        dt = state.stamp - last.stamp
        reviews = state.stamp - self._reviewed >= REVIEW_PERIOD
        if reviews:
            self._reviewed = state.stamp
            self._observer.weigh_joints(jacobian, state.dq)
            self._is_regular = np.linalg.svd(jacobian, compute_uv=False)[-1] > self._singular

        weight = compute_weight(self._load, state.orientation)
        commanded = self._commanded.compute(state)
        observed, observer_spread = NO_WRENCH, math.inf
        if commanded is not None:
            known, ddq = (commanded + weight).dot(jacobian), (state.dq - last.dq) / dt
            observed = self._observer.update(dt, state.q, state.dq, ddq, known)
            observer_spread = self._observer.spread

        has_wrench = self._read_wrench(state, weight, (state.velocity - last.velocity) / dt, dt)
        if has_wrench and reviews:
            self._review_wrench(state, None if commanded is None else observed[:3])
        wrench, spread = self._blend(has_wrench, dt, observed, observer_spread)
        return replace(state, force=wrench[:3], torque=wrench[3:], force_spread=spread)

    def _read_wrench(self, state: State, weight: Array, acceleration: Array, dt: float) -> bool:
        """Bring the newest sample to the hand, take the load out of it, and say if it is sound."""
        if self._load.mass:
            self._acceleration += dt / (dt + WRENCH_LAG) * (acceleration - self._acceleration)
        if self._is_new and (sample := self._sample):
            self._is_new = False
            if not 0 < math.hypot(*sample.force.tolist(), *sample.torque.tolist()) < math.inf:
                self._heard = -math.inf
                return False
            to_hand = pin.SE3(self._base.rotation, self._base.translation - state.position)
            reading = self._sign * to_hand.act(pin.Force(sample.force, sample.torque)).vector
            if self._load.mass:
                reading[:3] += self._load.mass * self._acceleration
            self._reading, self._heard = reading - weight, state.stamp
            if self._is_load_new and abs(state.stamp - self._load.weighed_at) < WRENCH_AGE:
                self._tare.set(self._reading, state.q)
            self._is_load_new = False
        return self._is_regular and state.stamp - self._heard < WRENCH_AGE

    def _review_wrench(self, state: State, observed: Array | None) -> None:
        borne = ZERO if observed is None else observed
        self._tare.note(state.stamp, state.q, state.dq, self._reading, borne)
        self._wrench_spread = WRENCH_NOISE + self._tare.estimate_error(state.q) / 3
        if observed is None:
            return
        measured = self._reading[:3] - self._tare.bias[:3]
        weight = compute_weight(self._load, state.orientation)
        reversed_ = -measured - 2 * weight[:3]
        misfit = self._measure_misfit(measured - observed, state.velocity)
        fits_reversed = self._measure_misfit(reversed_ - observed, state.velocity) < misfit / 3
        contradicts = misfit > CONTRADICTION and fits_reversed
        self._contradictions = self._contradictions + 1 if contradicts else 0
        if self._contradictions >= REVERSED_REVIEWS:
            self._sign, self._contradictions = -self._sign, 0
            self._reading = -self._reading - 2 * weight
            self._tare.set(-self._tare.bias, state.q)

    def _measure_misfit(self, surplus: Array, velocity: Array) -> float:
        """How much of the wrench's surplus over the observer no friction can explain, in N."""
        beyond_spread = math.hypot(*surplus.tolist()) - 2 * self._observer.spread
        speed = math.hypot(*velocity.tolist())
        # Friction that the observer does not know of can only brake.
        driving = -float(surplus.dot(velocity)) / (speed + 0.01)
        return max(beyond_spread, driving, 0.0)

    def _blend(
        self, has_wrench: bool, dt: float, observed: Array, observer_spread: float
    ) -> tuple[Array, float]:
        doubted = self._contradictions > 1
        aim = float(has_wrench and not doubted)
        if self._trust is None or math.isinf(observer_spread):
            self._trust = aim
        self._trust += max(min(aim - self._trust, dt / FADE_TIME), -dt / FADE_TIME)
        if self._trust == 0:
            return observed, observer_spread
        measured = self._reading - self._tare.bias
        if self._trust == 1:
            return measured, self._wrench_spread
        return observed + self._trust * (measured - observed), observer_spread
