"""Joint states that swing from pose to pose by themselves: trials without a simulator's cost."""

import numpy as np
from std_srvs.srv import Trigger

from comanip import messages as m
from comanip.arrays import Array
from comanip.model.minimum_jerk import minimum_jerk_progress
from comanip.ros.clients.live_run import LiveRun
from comanip.ros.simulation.clock import SimulatedTime

SAMPLE_PERIOD = 0.001  # s
SWING_TIME = 0.5  # s
SWING = (0.05, 0.12)  # rad from the ready pose, of each joint
PAUSE = 0.04  # s between looks at the phase
LONGEST_REST = 5.0  # s


class SwingingArm:
    """Owns simulated time, and arms the nodes whenever they are disarmed."""

    def __init__(self, run: LiveRun) -> None:
        self._node = node = run.observer
        self._time = SimulatedTime(node, 2.0, self._hear)
        self._arming = node.create_client(Trigger, f"comanip/{m.Request.ARM.value}")
        self._samples_per_tick = round(1 / (SAMPLE_PERIOD * node.config.task.rate))
        self._random = np.random.default_rng(node.config.sim.seed)
        self._q = node.arm.ready
        self._samples = 0
        self._phase: m.Phase | None = None
        self._assisted = False
        node.offer(m.JointSample)

    @property
    def now(self) -> float:
        return self._samples * SAMPLE_PERIOD

    def play_trial(self) -> bool:
        """Swing once, if the nodes get ready for it, and say whether they assisted."""
        began = self.now
        while self._phase is not m.Phase.READY:
            if self.now > began + LONGEST_REST:
                return False
            if self._phase is m.Phase.DISARMED and self._arming.service_is_ready():
                self._node.spin(self._arming.call_async(Trigger.Request()).done, 1.0)
            self._move(self._q, PAUSE)
        ready, self._assisted = self._node.arm.ready, False
        side = -1 if self._q[0] > ready[0] else 1
        self._move(ready + side * self._random.uniform(*SWING, len(ready)), SWING_TIME)
        return self._assisted

    def _move(self, target: Array, duration: float) -> None:
        shares = minimum_jerk_progress(np.linspace(0, 1, round(duration / SAMPLE_PERIOD)))
        for q in self._q + np.outer(shares, target - self._q):
            self._samples += 1
            self._node.say(m.JointSample(self.now, self._node.arm.joint_names, q))
            if self._samples % self._samples_per_tick == 0:
                self._time.publish(self.now)
                self._time.wait_for_laggards()
                self._time.let_pass(self._samples_per_tick * SAMPLE_PERIOD)
        self._q = target

    def _hear(self, message: object) -> None:
        if isinstance(message, m.Phase):
            self._phase = message
            self._assisted |= message is m.Phase.ASSISTING
