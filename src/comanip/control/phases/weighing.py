"""Taking up a load and finding its weight: at arming, after a grasp, and when it has changed."""

import math
from collections import deque
from dataclasses import replace

import numpy as np

from comanip.arrays import Array
from comanip.control.load.scale import Scale
from comanip.control.load.weight import blend, compute_weight, identify_load
from comanip.control.phases.base import Context, Done, Ending, Outcome, PhaseState
from comanip.control.safety.hold import Hold
from comanip.control.safety.limiter import LONGEST_LEVER
from comanip.control.spring import Spring
from comanip.messages import Load, Phase, Reason, State
from comanip.model import GRAVITY

PERIOD, SLOW_PERIOD = 0.25, 0.4  # s, of the shaking; the second for a controller that filters
SHAKING_FORCE, SHAKING_TORQUE = 7.0, 1.3  # N, N·m: enough to make a stiff arm's joints slide
SPARE_SHARE = 0.8  # of limits.max_force
AGREEMENT = 0.5  # N between two readings in a row
FINE_SPREAD = 1.5  # N; a wider estimate of the force comes from no tared wrench
RESOLUTION = 0.025  # kg; a smaller change of the load is none
PULL, SURE = 3.5, 2.5  # N sideways, and standard deviations of its estimate: somebody pulls
WANDERING = 0.006  # m sideways within a period: so they do
PATIENCE = 5.0  # s
QUIET_TIME = 0.15  # s without a pull before the shaking begins
SAG = 0.01  # m
STILL, LONGEST_SETTLING = 0.004, 0.5  # m/s, s

LIFTING_RATE, RISING = 70.0, 0.015  # N/s, for as long as the hand is slower than this many m/s
LIFT_OFF, LIFT_HEIGHT = 0.004, 0.008  # m
LEVELLING_TIME = 0.08  # s in which the load's moment is taken up
CATCHING_TIME = 0.02  # s in which its weight is, if nothing is under it
BREAKAWAY = 8.0  # N beyond the heaviest load's weight, to overcome friction


class Weighing(PhaseState):
    """Holds the hand, and shakes it by a millimetre or two until two readings agree.

    While somebody pulls it only holds, and slips as a disarmed arm does.
    """

    phase = Phase.WEIGHING
    holds = True
    follows_grasp = False

    def __init__(self, context: Context, state: State, place: State | None = None) -> None:
        """`place` is where the hand is brought back to, if not where it is now."""
        super().__init__(context, state)
        # What the last hold bore is the first guess.
        carried = 0.0 if place else context.limiter.carried_force
        left = carried - context.carrier.add_force(carried)
        self._hold = Hold(context.config.limits, place or state, left)
        self._scale = Scale(context.arm, context.config)
        self._shaking_from = state.stamp
        self._period = SLOW_PERIOD if context.config.controller.description.filter_time else PERIOD
        self._periods = 0
        self._period_began = state
        self._readings: list[Array] = []
        self._felt: deque[Array] = deque(maxlen=round(2 * self._period * context.config.task.rate))
        self._sideways = np.zeros(2)
        self._weighed: State | None = None

    def advance(self, state: State) -> Outcome:
        self.spring, self.wrist_torque = self._hold.pull(state), None
        if self._weighed:
            return self._settle(state, self._weighed)
        if command := self.context.carrier.last_command:
            self._scale.note(state, command)
        if self._is_pulled(state, self.count_time(state)):
            self._start_over(state, state.stamp + QUIET_TIME)
        periods = (state.stamp - self._shaking_from) / self._period
        if periods > 0:
            self._shake(state, periods)
        if periods < self._periods + 1:
            return None
        self._periods += 1
        return self._read_scale(state)

    def _start_over(self, state: State, stamp: float) -> None:
        self._shaking_from, self._periods, self._period_began = stamp, 0, state
        self._readings.clear()

    def _is_pulled(self, state: State, dt: float) -> bool:
        moved = math.dist(state.position[:2], self._period_began.position[:2])
        # The shaking of a load that is not yet known averages out.
        self._sideways += dt / (dt + QUIET_TIME) * (state.force[:2] - self._sideways)
        sideways = math.hypot(*self._sideways.tolist())
        # A small one may be the wrench's bias, untared or tared wrongly. A weighing mends both.
        is_tared = state.force_spread < FINE_SPREAD and state.stamp - self.began < PATIENCE
        least = PULL if is_tared else 2 * PULL
        return moved > 2 * WANDERING or sideways > max(least, SURE * state.force_spread)

    def _shake(self, state: State, periods: float) -> None:
        share, angle = min(2 * periods, 1.0), 2 * math.pi * periods
        self.spring = _push_up(self.spring, share * self._find_shaking_force() * math.cos(angle))
        self.wrist_torque = share * SHAKING_TORQUE * np.array([math.cos(angle), math.sin(angle)])
        self._felt.append(np.concatenate((state.force, state.torque)))

    def _find_shaking_force(self) -> float:
        """A controller that filters must be driven harder, and has only so much room for that."""
        config = self.context.config
        lag = config.controller.description.filter_time
        if not lag:
            return SHAKING_FORCE
        room = SPARE_SHARE * config.limits.max_force - GRAVITY * abs(self.context.carrier.load.mass)
        return min(max(room, 0.0) / math.hypot(1, 2 * math.pi * lag / self._period), SHAKING_FORCE)

    def _read_scale(self, state: State) -> Outcome:
        reading, carrier = self._scale.read(), self.context.carrier
        began, self._period_began = self._period_began, state
        if self._periods == 1 or reading is None:  # The first holds what went before the shaking.
            return None
        self._readings = [*self._readings[-1:], reading]
        wandered = math.dist(state.position[:2], began.position[:2]) > WANDERING
        if len(self._readings) < 2 or wandered:
            return None
        if abs(self._readings[0][2] - reading[2]) > AGREEMENT:
            return None
        load = self._limit_moment(self._identify(np.mean(self._readings, axis=0), state))
        if load.mass < carrier.lightest:  # Somebody lifts the hand, or it rests on something.
            return None
        if load.mass > carrier.heaviest:
            return self._refuse(f"about {load.mass:.1f}")
        known = carrier.announced
        change = max(
            abs(load.mass - known.mass), math.dist(load.moment, known.moment) / LONGEST_LEVER
        )
        carrier.load, self._weighed = load if change > RESOLUTION else known, state
        self._hold = Hold(self.context.config.limits, state, 0.0)
        self.spring = self._hold.pull(state)
        return None

    def _identify(self, weight: Array, state: State) -> Load:
        """The robot's wrench, if it was tared before, is finer than a scale that hardly shakes.

        After a grasp, it is also finer for the moment.
        """
        weighed = identify_load(weight, state.orientation)
        if state.force_spread > FINE_SPREAD:
            return weighed
        felt = self._feel_load(np.mean(self._felt, axis=0), state)
        if self._find_shaking_force() < SHAKING_FORCE / 2:
            return felt
        return Load(weighed.mass, felt.moment) if self.follows_grasp else weighed

    def _feel_load(self, external: Array, state: State) -> Load:
        known = compute_weight(self.context.carrier.announced, state.orientation)
        return identify_load(known + external, state.orientation)

    def _limit_moment(self, load: Load) -> Load:
        most = LONGEST_LEVER * (abs(load.mass) + self.context.config.robot.payload_mass)
        size = math.hypot(*load.moment)
        return load if size <= most else Load(load.mass, load.moment * most / size)

    def _settle(self, state: State, weighed: State) -> Outcome:
        """An arm that goes limp while it moves would coast."""
        if abs(state.position[2] - weighed.position[2]) > SAG:  # The weight has changed again.
            self._weighed = None
            self._start_over(state, state.stamp + QUIET_TIME)
            return None
        waited = state.stamp - weighed.stamp
        is_still = waited > PERIOD / 2 and math.hypot(*state.velocity.tolist()) < STILL
        if not ((is_still and not self.context.motion.under_way) or waited > LONGEST_SETTLING):
            return None
        carrier = self.context.carrier
        carrier.announce(replace(carrier.load, weighed_at=state.stamp))
        return Done()

    def _refuse(self, mass: str) -> Outcome:
        carrier = self.context.carrier
        return Ending(
            Reason.LOAD,
            f"The load weighs {mass} kg beyond robot.payload_mass, and {carrier.bound} allows "
            f"{carrier.heaviest:.1f} kg. Take a lighter one.",
        )


class Arming(Weighing):
    phase = Phase.ARMING


class Lifting(Weighing):
    """After a grasp the load may stand on a table: pull harder until it rises, then weigh it."""

    follows_grasp = True

    def __init__(self, context: Context, state: State) -> None:
        super().__init__(context, state)
        self._grasped = state
        self._is_off = False
        self._surplus = 0.0  # N that the spring adds, once the support is at its limit

    def advance(self, state: State) -> Outcome:
        if self._is_off:
            return super().advance(state)
        carrier, dt = self.context.carrier, self.count_time(state)
        is_pulled = self._is_pulled(state, dt)
        self._start_over(state, state.stamp)
        # Unless the moment is borne too, the load tilts and keeps a corner on the table.
        felt = self._limit_moment(self._feel_load(np.r_[state.force, state.torque], state))
        level = blend(carrier.load, felt, dt / (dt + LEVELLING_TIME))
        carrier.load = Load(carrier.load.mass, level.moment)
        if state.position[2] > self._grasped.position[2] + LIFT_OFF:
            carrier.add_force(GRAVITY * min(felt.mass - carrier.load.mass, 0.0))
            limits = self.context.config.limits
            self._hold = Hold(limits, self._grasped, LIFT_HEIGHT * limits.max_stiffness)
            self._is_off, self._surplus = True, 0.0
        elif self._surplus > BREAKAWAY:
            return self._refuse(f"over {carrier.heaviest:.1f}")
        elif state.velocity[2] < -RISING and felt.mass > carrier.load.mass:  # It hangs already.
            carrier.add_force(GRAVITY * (felt.mass - carrier.load.mass) * dt / (dt + CATCHING_TIME))
        elif state.velocity[2] < RISING and not is_pulled:
            self._surplus += LIFTING_RATE * dt - carrier.add_force(LIFTING_RATE * dt)
        self.spring = _push_up(self._hold.pull(state), self._surplus)
        return None


def _push_up(spring: Spring, force: float) -> Spring:
    return Spring(spring.rest + np.array([0.0, 0.0, force]) / spring.stiffness, spring.stiffness)
