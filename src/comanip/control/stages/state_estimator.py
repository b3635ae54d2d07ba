"""Joint samples in; filtered state, onset and rest out."""

import numpy as np

from comanip.arrays import Array
from comanip.config import Config
from comanip.control.estimation.joint_filter import JointFilter
from comanip.control.estimation.joint_names import locate_joints
from comanip.errors import InputError
from comanip.inference.onset import OnsetDetector
from comanip.inference.profile import Profile
from comanip.messages import Fault, JointSample, Onset, Rest, State
from comanip.messages.state import compute_state
from comanip.model.arm import Arm

REORDERING = 0.01  # s; a sample this little out of order is skipped, and is no jump of the clock
JUMP_SLACK = 0.02  # rad, on top of what twice a joint's top speed covers between samples


class StateEstimator:
    """Thins the samples to `task.rate` first, so that a 1 kHz source costs little more."""

    inputs = (JointSample,)
    outputs = (State, Onset, Rest, Fault)

    def __init__(self, arm: Arm, config: Config, profile: Profile) -> None:
        self._arm = arm
        self._config = config
        self._least_step = 0.9 / config.task.rate
        self._longest_gap = 2 * config.limits.max_state_age
        self._names: tuple[str, ...] | None = None
        self._order: list[int] = []
        self._complaint = ""
        self._stamp = -np.inf
        self._q: Array | None = None

    def skips(self, stamp: float) -> bool:
        """Whether a sample with this stamp is thinned away, and so need not be decoded."""
        return -REORDERING < stamp - self._stamp < self._least_step

    def forget_motion(self) -> None:
        """Take the next sample as the first, wherever it puts the arm."""
        self._q = None

    def handle(self, message: object) -> list[object]:
        assert isinstance(message, JointSample)
        if self.skips(message.stamp):
            return []
        try:
            q = self._read_positions(message)
        except InputError as error:
            return self._complain(str(error))
        if q is None:
            return []
        self._complaint = ""
        dt, previous = message.stamp - self._stamp, self._q
        self._stamp, self._q = message.stamp, q
        if previous is None:
            return self._restart(q)
        if cause := self._find_break(dt, q - previous):
            return [Fault(cause), *self._restart(q)]
        state = compute_state(self._arm, message.stamp, *self._filter.update(dt, q))
        return [state, *self._find_events(state)]

    def _read_positions(self, sample: JointSample) -> Array | None:
        if sample.names != self._names:
            try:
                self._order = locate_joints(self._arm.joint_names, sample.names)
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
        if not np.isfinite(q).all():
            raise InputError("A joint position is not finite: mend the joint states' publisher.")
        return q

    def _complain(self, cause: str) -> list[object]:
        repeated, self._complaint = cause == self._complaint, cause
        return [] if repeated else [Fault(cause)]

    def _find_break(self, dt: float, step: Array) -> str:
        if dt < 0:
            return f"The joint states' stamps jumped back by {-dt:.3f} s: check the robot's clock."
        if dt > self._longest_gap:
            return (
                f"The joint states' stamps jumped ahead by {dt:.3f} s: "
                "check the connection and the robot's clock."
            )
        if (np.abs(step) > 2 * self._arm.max_speed * dt + JUMP_SLACK).any():
            return "A joint jumped faster than it can move: check for a second state publisher."
        return ""

    def _restart(self, q: Array) -> list[object]:
        """Forget the motion so far: filtering across a break would invent a velocity."""
        self._filter = JointFilter(self._config.task.filter_bandwidth, q)
        self._detector = OnsetDetector(self._config.onset)
        self._moving = True  # until the detector has seen rest
        return [compute_state(self._arm, self._stamp, q, np.zeros_like(q))]

    def _find_events(self, state: State) -> list[object]:
        if found := self._detector.update(state.stamp, state.position):
            self._moving = True
            return [Onset(*found)]
        if self._moving and not self._detector.moving:
            self._moving = False
            return [Rest(state.stamp, state.position)]
        return []
