"""The phases around the gripper: waiting for it to close, and giving a load back to the table."""

import numpy as np

from comanip.control.load.weight import blend
from comanip.control.phases.base import Context, Done, Ending, Outcome, PhaseState
from comanip.control.safety.hold import BRAKING, Hold
from comanip.control.spring import Spring
from comanip.messages import Phase, Reason, State
from comanip.model import GRAVITY

GRIPPER_TIMEOUT = 4.0  # s
LOWERING_RATE = 45.0  # N/s
PRESS = 6.0  # N beyond the weight, so that friction alone cannot pass for a table
SINKING, STILL = 0.02, 0.006  # m/s
DEEPEST = 0.016  # m that a load may sink before it must have met something
PROOF_TIME = 0.1  # s
CATCHING_TIME = 0.5  # s
MID_AIR = (
    "Nothing takes the load's weight, so the gripper stays closed. Set the load down, or ask "
    "again within 5 s to drop it."
)


class Gripping(PhaseState):
    """Holds the hand until the gripper has answered."""

    phase = Phase.GRASPING
    holds = True

    def __init__(self, context: Context, state: State, close: bool) -> None:
        super().__init__(context, state)
        self.phase = Phase.GRASPING if close else Phase.OPENING
        self._hold = Hold(context.config.limits, state, 0.0)
        context.carrier.ask_gripper(close)

    def advance(self, state: State) -> Outcome:
        self.spring = self._hold.pull(state)
        if state.stamp - self.began < GRIPPER_TIMEOUT:
            return None
        return Ending(
            Reason.LOAD,
            "No gripper answered on comanip/grip. Launch with the Franka Hand, or have your own "
            "gripper announce its grasps.",
        )


class Lowering(PhaseState):
    """Gives the weight up smoothly, and is done once something else bears it.

    If the hand sinks instead, it takes the weight back and comes to rest.
    """

    phase = Phase.LOWERING
    holds = True

    def __init__(self, context: Context, state: State) -> None:
        super().__init__(context, state)
        self._hold = Hold(context.config.limits, state, 0.0)
        self._top = state
        self._load = context.carrier.load
        self._weight = max(GRAVITY * (self._load.mass - context.carrier.empty.mass), 1e-3)
        self._given = 0.0  # N
        self._moved = state.stamp
        self._is_borne = False
        self._caught_at: float | None = None

    def advance(self, state: State) -> Outcome:
        dt = self.count_time(state)
        carrier, self.spring = self.context.carrier, self._hold.pull(state)
        if self._caught_at is not None:
            over = state.stamp - self._caught_at > CATCHING_TIME
            return Ending(Reason.MID_AIR, MID_AIR) if over else None
        if self._top.position[2] - state.position[2] > DEEPEST:
            carrier.load, self._caught_at = self._load, state.stamp
            return None
        sinking = -float(state.velocity[2])
        if self._is_borne:
            self._given -= 2 * LOWERING_RATE * dt
            if self._given <= self._weight:
                return Done()
        elif sinking < SINKING:
            self._given = min(self._given + LOWERING_RATE * dt, self._weight + PRESS)
        if self._given < self._weight + PRESS or abs(sinking) > STILL:
            self._moved = state.stamp
        self._is_borne |= state.stamp - self._moved > PROOF_TIME
        carrier.load = blend(self._load, carrier.empty, min(self._given / self._weight, 1.0))
        lift = BRAKING[2] * sinking - max(self._given - self._weight, 0.0)
        height = state.position[2] + lift / self.spring.stiffness[2]
        self.spring = Spring(np.r_[self.spring.rest[:2], height], self.spring.stiffness)
        return None
