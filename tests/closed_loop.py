"""A lockstep run that keeps the simulator's own truth beside the messages."""

import functools
import math

import numpy as np
import pinocchio as pin

from comanip.config import load_config
from comanip.messages import Phase, Release
from comanip.sim.carry.layout import Layout
from comanip.sim.disturbances import Disturbance
from comanip.sim.lockstep import Lockstep
from comanip.sim.scripts import write_scripts

SHORT_SILENCE, DRIFT = 0.1, 0.01  # s, m: as the watchdog, which is quicker if the hand moves
WATCHDOG_LAG = 0.05  # s


@functools.cache
def find_joints_at_the_box():
    arm = load_config().load_arm()
    layout, q = Layout(arm), arm.ready
    aim = layout.pick * layout.grip
    for _ in range(30):
        hand = arm.hand_placement(q)
        error = np.r_[aim.translation - hand.translation, pin.log3(aim.rotation @ hand.rotation.T)]
        q = q + np.linalg.pinv(arm.jacobian(q)) @ error / 2
    return q.tolist()


class ClosedLoop(Lockstep):
    """One trial by default. `truth(name)` has a row per millisecond."""

    def __init__(self, values=None, *disturbances):
        self.config = load_config(overrides={"sim.trials": 1, **(values or {})})
        super().__init__(self.config, self.config.load_profile(), write_scripts(self.config))
        self.heard, self._rows = [], []
        self.death = np.inf  # when `authority` ended
        self._stop_at, self._left_at = np.inf, None
        for disturbance in disturbances:
            self.disturb(**disturbance)

    def step(self):
        messages = super().step()
        self.heard += messages
        hand, law = self.rig.hand, self.rig.law
        if self._stop_at < np.inf and math.dist(hand.position, self._left_at) > DRIFT:
            noticed = max(self.rig.time, self.death + SHORT_SILENCE)
            self._stop_at = min(self._stop_at, noticed + WATCHDOG_LAG)
        if self.rig.time >= self._stop_at:
            self._stop_at = np.inf
            self.rig.stop_controller()
        self._rows.append(
            {
                "time": self.rig.time,
                "phase": self.phase.value,
                "position": hand.position,
                "velocity": hand.velocity,
                "speed": math.hypot(*hand.velocity.tolist()),
                "untouched": not self.rig.force.any(),
                "stiffness": law.stiffness[:3],
                "spring": self.rig.spring_force,
            }
        )
        return messages

    def truth(self, name, last=0):
        return np.array([row[name] for row in self._rows[-last:]])

    def of(self, kind):
        return [message for message in self.heard if isinstance(message, kind)]

    @property
    def cause(self):
        return self.of(Release)[-1].cause

    def disturb(self, **disturbance):
        self.rig.disturb(Disturbance(**disturbance))

    def run_to(self, phase, then=0.0):
        self.run_until(lambda: self.phase is phase)
        self.run_for(then)
        return self

    def arm(self):
        heard = list(self.heard)
        self.heard = heard + super().arm()
        self.run_for(0.1)
        return self

    def silence(self, kind, node=None):
        """From now on `authority` hears nothing of this kind, or of this node's."""
        authority = self.pipeline.authority
        handle = authority.handle

        def deaf(message):
            lost = isinstance(message, kind) and (node is None or message.node == node)
            return [] if lost else handle(message)

        authority.handle = deaf

    def kill_authority(self):
        """The controller keeps its last command, until the watchdog has it stopped."""
        if self.death == np.inf:
            self.death = self.rig.time
            self._left_at = self.rig.hand.position
            self._stop_at = self.death + self.config.controller.watchdog_timeout + WATCHDOG_LAG
            self.silence(object)

    def interrupt_authority(self):
        """As on Ctrl-C: it leaves its parting command, and no watchdog follows."""
        if self.death == np.inf:
            self.death = self.rig.time
            self.part()
            self.silence(object)

    @property
    def is_disarmed_again(self):
        return self.phase is Phase.DISARMED and self.pipeline.authority.last_release is not None

    def is_in_working_space(self):
        limits, position = self.config.limits, self.truth("position")
        return bool(((limits.workspace_min <= position) & (position <= limits.workspace_max)).all())
