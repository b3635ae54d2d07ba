"""The interface that a strategy implements."""

from typing import ClassVar

import numpy as np

from comanip.config import Config
from comanip.control.spring import Spring
from comanip.control.trial import TrialContext
from comanip.inference.profile import Profile
from comanip.messages import State
from comanip.model.arm import Arm


class Strategy:
    """One instance serves one trial, in `authority`. As it stands, it leaves the arm limp.

    `stiffness` is the most that the task allows, in N/m along x, y and z. A strategy sets `leads`
    while it is taking the hand all the way to a goal: only then may it outrun the person's effort.
    """

    plans: ClassVar[bool] = False  # whether it needs a goal and a path at all
    replans: ClassVar[bool] = False  # whether it needs new ones all through the trial
    setting_off_gain: ClassVar[float] = 0.0  # of a sideways push, added before the trial begins
    eases_corrections: ClassVar[bool] = False  # whether the robot takes on friction after it

    def __init__(self, arm: Arm, config: Config, profile: Profile) -> None:
        self.arm, self.config, self.profile = arm, config, profile
        task = config.task
        self.leads = False
        plans_once = self.plans and not self.replans
        sync_stiffness = task.stiffness if plans_once else task.adaptive_stiffness
        handover = task.name == "handover"
        wanted = [task.handover_stiffness] * 3 if handover else sync_stiffness
        self.stiffness = np.minimum(wanted, config.limits.assist_stiffness)

    def assist(self, trial: TrialContext, state: State) -> Spring | None:
        """The spring for this command period, or None to stay limp."""
        return None

    def is_finished(self, trial: TrialContext, state: State) -> bool:
        """Whether to let go for the rest of the trial. It ends anyway when the hand rests."""
        return False
