"""One estimate of what people and contacts put on the hand."""

import math
from collections import deque

import numpy as np

from comanip.arrays import Array
from comanip.config import Config
from comanip.control.estimation.commanded_wrench import CommandedWrench, list_numbers
from comanip.control.estimation.hand_kernel import INPUTS, make_hand_kernel
from comanip.control.estimation.tare import Tare
from comanip.messages import NO_WRENCH, ZERO, Command, Load, State, WrenchSample
from comanip.model.arm import Arm
from comanip.model.symbolic import inertia_values

REVIEW_PERIOD = 0.03  # s between looks at what changes slowly: the posture, the bias, the sign
WRENCH_AGE = 0.05  # s without a new wrench, after which there is none
WRENCH_NOISE = 0.3  # N
FADE_TIME = 0.05  # s in which the estimate changes over between wrench and observer
CONTRADICTION = 3.0  # N by which the wrench must go against the motion …
REVERSED_REVIEWS = 3  # … in this many looks in a row, to be taken for reversed
TARED_REVIEWS = 5  # whose median is the bias after a weighing, so that no tap is
NO_COMMAND, NO_SAMPLE = [0.0] * 6 + [1.0] + [0.0] * 12, [0.0] * 6


class ExternalForce:
    """The robot's own wrench, tared, where that is sound. Elsewhere a momentum observer's.

    The weight and the inertia of a weighed load are taken out of both.
    """

    def __init__(self, arm: Arm, config: Config) -> None:
        self._bare_arm = arm
        self._commanded = CommandedWrench(config, config.robot.command_delay)
        self._kernel = kernel = make_hand_kernel(
            arm, self._commanded, config.limits.singularity_margin / 2
        )
        self._values, self._inputs = kernel.values, kernel.vector[: sum(INPUTS.values())]
        self._tare = Tare()
        self._readings: deque[Array] = deque(maxlen=TARED_REVIEWS)  # with the load's weight
        self._load = Load()
        self._is_load_new = False
        self._sample: WrenchSample | None = None  # until it is used
        self._stamp: float | None = None
        self._heard = self._reviewed = -math.inf
        self._sign, self._contradictions = 1.0, 0
        self._is_regular = True
        self._trust: float | None = None  # in the wrench, from 0 to 1
        self._wrench_spread = self._observer_spread = math.inf

    def note(self, message: WrenchSample | Command | Load) -> None:
        if isinstance(message, WrenchSample):
            self._sample = message
        elif isinstance(message, Command):
            self._commanded.note(message)
        else:
            self._load, self._is_load_new, self._reviewed = message, True, -math.inf
            inertias = inertia_values(self._bare_arm.carrying(message.mass, message.moment))
            self._kernel.set(load=(message.mass, *message.moment), inertias=inertias, torque=0.0)

    def restart(self) -> None:
        """Forget the motion, after a break in it."""
        self._stamp, self._heard, self._reviewed = None, -math.inf, -math.inf

    def follow(self, stamp: float, q: Array, dq: Array) -> State:
        """The state of these joints, with the force, the torque about the hand and their spread."""
        v, last, self._stamp = self._values, self._stamp, stamp
        v.q[:], v.dq[:] = q, dq
        if last is None:
            self._inputs[:] = [0.0] * 4 + NO_COMMAND + NO_SAMPLE
            self._kernel.run()
            return self._make_state(stamp, q, dq, NO_WRENCH, math.inf)
        dt, reviews = stamp - last, stamp - self._reviewed >= REVIEW_PERIOD
        command, sample = self._commanded.find_command(stamp), self._take_sample(stamp)
        self._inputs[:] = [
            *(dt, reviews, command is not None, self._sign if sample else 0.0),
            *(list_numbers(command) if command else NO_COMMAND),
            *(sample or NO_SAMPLE),
        ]
        self._kernel.run()
        if sample and reviews:
            self._readings.append(v.reading + v.weight)
        if sample and self._is_load_new:
            self._is_load_new = False
            if abs(stamp - self._load.weighed_at) < WRENCH_AGE and self._readings:
                self._tare.set(np.median(self._readings, axis=0) - v.weight, q)
        if reviews:
            self._reviewed, self._is_regular = stamp, bool(v.is_regular[0])
            self._observer_spread = float(v.spread[0])
        has_wrench = self._is_regular and stamp - self._heard < WRENCH_AGE
        if has_wrench and reviews:
            self._review_wrench(stamp, q, dq, v.observed[:3] if command else None)
        spread = self._observer_spread if command else math.inf
        return self._make_state(stamp, q, dq, *self._blend(has_wrench, dt, spread))

    def _take_sample(self, stamp: float) -> list[float] | None:
        """The newest wrench, if it is new and sound."""
        sample, self._sample = self._sample, None
        if sample is None:
            return None
        numbers = sample.force.tolist() + sample.torque.tolist()
        is_sound = 0 < math.hypot(*numbers) < math.inf
        self._heard = stamp if is_sound else -math.inf
        return numbers if is_sound else None

    def _make_state(self, stamp: float, q: Array, dq: Array, wrench: Array, spread: float) -> State:
        v = self._values
        twist = v.twist.copy()
        hand = v.position.copy(), v.orientation.copy(), twist[:3], twist[3:]
        return State(stamp, q, dq, *hand, wrench[:3], wrench[3:], spread)

    def _review_wrench(self, stamp: float, q: Array, dq: Array, observed: Array | None) -> None:
        v = self._values
        self._tare.note(stamp, q, dq, v.reading.copy(), ZERO if observed is None else observed)
        self._wrench_spread = WRENCH_NOISE + self._tare.estimate_error(q) / 3
        if observed is None:
            return
        measured, velocity = v.reading[:3] - self._tare.bias[:3], v.twist[:3]
        misfit = self._measure_misfit(measured - observed, velocity)
        contradicts = misfit > CONTRADICTION and (
            self._measure_misfit(-measured - 2 * v.weight[:3] - observed, velocity) < misfit / 3
        )
        self._contradictions = self._contradictions + 1 if contradicts else 0
        if self._contradictions >= REVERSED_REVIEWS:
            self._sign, self._contradictions = -self._sign, 0
            v.reading[:] = -v.reading - 2 * v.weight
            self._tare.set(-self._tare.bias, q)
            self._readings.clear()

    def _measure_misfit(self, surplus: Array, velocity: Array) -> float:
        """How much of the wrench's surplus over the observer no friction can explain, in N."""
        beyond_spread = math.hypot(*surplus.tolist()) - 2 * self._observer_spread
        speed = math.hypot(*velocity.tolist())
        # Friction that the observer does not know of can only brake.
        driving = -float(surplus.dot(velocity)) / (speed + 0.01)
        return max(beyond_spread, driving, 0.0)

    def _blend(self, has_wrench: bool, dt: float, observer_spread: float) -> tuple[Array, float]:
        doubted = self._contradictions > 1
        aim = float(has_wrench and not doubted)
        if self._trust is None or math.isinf(observer_spread):
            self._trust = aim
        self._trust += max(min(aim - self._trust, dt / FADE_TIME), -dt / FADE_TIME)
        observed = self._values.observed
        if self._trust == 0:
            return observed.copy(), observer_spread
        measured = self._values.reading - self._tare.bias
        if self._trust == 1:
            return measured, self._wrench_spread
        return observed + self._trust * (measured - observed), observer_spread
