"""A baseline that expects the hand to go on as it goes now."""

import math
from typing import ClassVar

from comanip.control.spring import Spring
from comanip.control.strategies.base import Strategy
from comanip.control.trial import TrialContext
from comanip.messages import State


class ConstantVelocity(Strategy):
    """The rest position leads the hand along its velocity. It needs no goal.

    A constant lead only cancels damping. This one starts long and ends behind the hand, because
    reaches speed up first and slow down later; tuned so, it saves several times as much work.
    """

    lead_time: ClassVar[float] = 0.375  # s, at the onset
    fading_time: ClassVar[float] = 0.225  # s in which the lead shrinks by a factor of e
    last_lead_time: ClassVar[float] = -0.045  # s, towards which it shrinks

    def assist(self, trial: TrialContext, state: State) -> Spring | None:
        if not trial.has_set_off(state.position):
            return None
        fresh = math.exp((trial.stamp - state.stamp) / self.fading_time)
        lead = fresh * self.lead_time + (1 - fresh) * self.last_lead_time
        return Spring(state.position + lead * state.velocity, self.stiffness)
