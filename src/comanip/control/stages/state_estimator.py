"""The robot's samples in; filtered state with the external force, onset and rest out."""

import math

import numpy as np

from comanip.arrays import Array
from comanip.config import Config
from comanip.control.estimation.external_force import ExternalForce
from comanip.control.estimation.joint_names import locate_joints
from comanip.control.estimation.joint_tracker import BrokenStreamError, JointTracker
from comanip.errors import InputError
from comanip.inference.onset import OnsetDetector
from comanip.inference.profile import Profile
from comanip.messages import Command, Fault, JointSample, Load, Onset, Rest, State, WrenchSample
from comanip.messages.state import compute_state
from comanip.model.arm import Arm

REORDERING = 0.1  # s; a sample this little out of order is skipped, and is no jump of the clock
THINNING = 0.9  # of `task.rate`'s period: a sample that follows sooner is skipped
ABSURD = 1e4  # rad, or rad/s


class StateEstimator:
    """Thins the samples to `task.rate` first, so that a 1 kHz source costs little more.

    All but a `JointSample` are only kept until the next state.
    """

    inputs = (JointSample, WrenchSample, Command, Load)
    outputs = (State, Onset, Rest, Fault)

    def __init__(self, arm: Arm, config: Config, profile: Profile) -> None:
        self._arm = arm
        self._config = config
        self._least_step = THINNING / config.task.rate
        self._names: tuple[str, ...] | None = None
        self._order = np.empty(0, int)
        self._complaint = ""
        self._stamp = -math.inf
        self._tracker: JointTracker | None = None
        self._force = ExternalForce(arm, config)
        self._detector = OnsetDetector(config.onset)
        self._moving = True  # until the detector has seen rest

    def skips(self, stamp: float) -> bool:
        """Whether a sample with this stamp is thinned away, and so need not be decoded."""
        return -REORDERING < stamp - self._stamp < self._least_step

    def forget_motion(self) -> None:
        """Take the next sample as the first, wherever it puts the arm."""
        self._tracker = None

    def handle(self, message: object) -> list[object]:
        if not isinstance(message, JointSample):
            assert isinstance(message, WrenchSample | Command | Load)
            self._force.note(message)
            return []
        if self.skips(message.stamp):
            return []
        try:
            joints = self._read_joints(message)
        except InputError as error:
            return self._complain(str(error))
        return self._follow(message.stamp, *joints) if joints else []

    def _follow(self, stamp: float, q: Array, dq: Array | None) -> list[object]:
        if self._tracker is None:
            return self._restart(stamp, q)
        try:
            filtered = self._tracker.follow(stamp, q, dq)
        except BrokenStreamError as error:
            return [Fault(str(error)), *self._restart(stamp, q)]
        if filtered is None:
            return []
        self._complaint, self._stamp = "", stamp
        state = self._force.follow(stamp, *filtered)
        return [state, *self._find_events(state)]

    def _read_joints(self, sample: JointSample) -> tuple[Array, Array | None] | None:
        """The arm's positions, and its speeds if the sample has usable ones."""
        if sample.names != self._names:
            try:
                self._order = np.array(locate_joints(self._arm.joint_names, sample.names))
            except InputError:
                if self._names is None:
                    raise
                return None  # a gripper or another arm shares the topic
            self._names = sample.names
        if len(sample.position) != len(sample.names):
            raise InputError(
                f"The joint states hold {len(sample.position)} positions for "
                f"{len(sample.names)} names: mend their publisher."
            )
        q = np.asarray(sample.position, dtype=float)[self._order]
        if not math.hypot(*q.tolist()) < ABSURD:
            raise InputError(
                "A joint position is not finite, or is huge: mend the joint states' publisher."
            )
        if len(sample.velocity) != len(sample.names):
            return q, None
        dq = np.asarray(sample.velocity, dtype=float)[self._order]
        return q, dq if math.hypot(*dq.tolist()) < ABSURD else None

    def _complain(self, cause: str) -> list[object]:
        repeated, self._complaint = cause == self._complaint, cause
        return [] if repeated else [Fault(cause)]

    def _restart(self, stamp: float, q: Array) -> list[object]:
        """Forget the motion so far."""
        self._stamp = stamp
        self._tracker = JointTracker(self._arm, self._config, stamp, q)
        self._force.restart()
        self._detector.reset()
        self._moving = True
        return [compute_state(self._arm, stamp, q, np.zeros_like(q))]

    def _find_events(self, state: State) -> list[object]:
        if found := self._detector.update(state.stamp, state.position):
            self._moving = True
            return [Onset(*found)]
        if self._moving and not self._detector.moving:
            self._moving = False
            return [Rest(state.stamp, state.position)]
        return []
