"""Which phase follows from a grasp, a release, or a load that has changed by itself."""

import math
from dataclasses import dataclass, replace

from comanip.control.load.carrier import MASS_ERROR
from comanip.control.load.cues import DoubleTapWatch, LoadStepWatch
from comanip.control.phases.base import Context, Done, Ending, Outcome, PhaseState
from comanip.control.phases.gripping import Gripping, Lowering
from comanip.control.phases.weighing import Lifting, Weighing
from comanip.control.safety.hold import BRAKING
from comanip.errors import RefusedError
from comanip.messages import Grip, Phase, Reason, State
from comanip.model import GRAVITY

OVERLOADED = "The load is too heavy, and nothing takes its weight. Take it out of the gripper."
SECOND_REQUEST_TIME = 5.0  # s
AT_HAND = frozenset({Phase.READY, Phase.OBSERVING, Phase.ASSISTING, Phase.RELEASED})
IDLE = frozenset({Phase.READY, Phase.DISARMED, Phase.OPENING})
UNWATCHED = frozenset({Phase.ARMING, Phase.WEIGHING, Phase.LOWERING, Phase.GRASPING})
STEP_EXCESS = 1.9  # A load's loss reads as up to this much of its weight, as the hand speeds up.


@dataclass(frozen=True)
class Change:
    """The phase to enter, None for `ready`, and what the operator is told of it."""

    entered: PhaseState | None
    notice: Ending | None = None


class Handling:
    """Each method returns the change that follows, if there is one."""

    def __init__(self) -> None:
        self._steps = LoadStepWatch()
        self._taps = DoubleTapWatch()
        self._refused_at = -math.inf  # a release in mid-air
        self._insists = False  # The release under way was asked for again, after such a refusal.

    def watch(self, context: Context, state: State, phase: Phase) -> Change | None:
        """Call this with each state."""
        carrier = context.carrier
        carrier.may_have_changed, carrier.relief = False, 0.0
        if self._taps.is_complete(state) and phase in AT_HAND and context.config.robot.double_tap:
            toggle = self.release if carrier.holding else self.grasp
            return toggle(context, state)
        if phase in UNWATCHED:
            self._steps.forget()
            return None
        return self._watch_load(context, state, phase)

    def _watch_load(self, context: Context, state: State, phase: Phase) -> Change | None:
        carrier, steps = context.carrier, self._steps
        borne = carrier.load.mass - carrier.lightest - MASS_ERROR  # kg, with the payload
        held = carrier.load.mass - carrier.empty.mass
        before = steps.find_step(state, GRAVITY * (held if held > MASS_ERROR else borne))
        if not (before or steps.suspected) or not (steps.is_loss or phase in IDLE):
            return None
        gone = steps.size / GRAVITY
        if gone > STEP_EXCESS * (borne + MASS_ERROR):
            return None
        if before is None:
            carrier.may_have_changed = True
            if steps.is_loss:  # A heavy load that has gone cannot wait for confirmation.
                braking = BRAKING[2] * max(state.velocity[2], 0.0)
                carrier.relief = GRAVITY * min(gone, borne) + braking
            return None
        if held / 2 < gone < STEP_EXCESS * held:
            carrier.load = carrier.empty
        elif phase is not Phase.DISARMED:
            carrier.add_force(-GRAVITY * gone)
        if phase in (Phase.DISARMED, Phase.OPENING):
            return None
        cause = (
            f"The load became about {abs(gone):.1f} kg {'lighter' if gone > 0 else 'heavier'}, so "
            "the arm holds it and weighs it. If it stays, declare it as robot.payload_mass."
        )
        return Change(Weighing(context, state, before), Ending(Reason.LOAD, cause))

    def grasp(self, context: Context, state: State) -> Change:
        if context.carrier.holding:
            raise RefusedError("Cannot grasp: the gripper holds a load. Release that first.")
        return Change(Gripping(context, state, close=True))

    def release(self, context: Context, state: State) -> Change:
        carrier = context.carrier
        is_empty = not carrier.holding and carrier.load.mass < carrier.empty.mass + MASS_ERROR
        self._insists = 0 <= state.stamp - self._refused_at < SECOND_REQUEST_TIME
        self._refused_at = -math.inf
        return Change(
            Gripping(context, state, close=False) if is_empty else Lowering(context, state)
        )

    def hear(self, context: Context, state: State, phase: Phase, grip: Grip) -> Change | None:
        carrier = context.carrier
        was_holding, carrier.holding = carrier.holding, grip.holding
        notice = Ending(Reason.LOAD, grip.problem) if grip.problem else None
        was_borne = abs(carrier.load.mass - carrier.empty.mass) < 1e-6
        lets_go = not grip.holding and (was_holding or phase is Phase.OPENING)
        if lets_go:
            carrier.announce(carrier.empty)
        elif grip.holding and not was_holding:
            carrier.empty = replace(carrier.announced, weighed_at=-1.0)
        if phase is Phase.DISARMED:
            return None
        if grip.holding and (not was_holding or phase is Phase.OPENING):
            return Change(Lifting(context, state), notice)
        if lets_go and not (was_borne and _is_still(state)):
            return Change(Weighing(context, state), notice)
        return Change(None, notice) if phase in (Phase.GRASPING, Phase.OPENING) else None

    def conclude(
        self, context: Context, state: State, ended: PhaseState, outcome: Outcome
    ) -> Change | None:
        """What follows a phase of ours, where that is not what follows any other."""
        if isinstance(ended, Lowering) and isinstance(outcome, Done):
            context.carrier.load = context.carrier.empty
            return Change(Gripping(context, state, close=False))
        if not isinstance(outcome, Ending) or outcome.reason not in (Reason.LOAD, Reason.MID_AIR):
            return None
        if isinstance(ended, Lifting):  # It is too heavy.
            return Change(Lowering(context, state), outcome)
        if isinstance(ended, Weighing):
            return Change(None, Ending(Reason.FAULT, outcome.cause))
        is_weighed = context.carrier.load is context.carrier.announced
        if outcome.reason is Reason.LOAD:  # The gripper did not answer.
            return Change(None if is_weighed else Lifting(context, state), outcome)
        if not is_weighed:
            return Change(None, Ending(Reason.FAULT, OVERLOADED))
        if self._insists:
            return Change(Gripping(context, state, close=False))
        self._refused_at = state.stamp
        return Change(None, outcome)


def _is_still(state: State) -> bool:
    return math.hypot(*state.velocity.tolist()) < 0.01
