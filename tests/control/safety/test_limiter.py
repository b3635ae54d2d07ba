"""Whatever comes in, every command keeps every limit; and each limit is needed for that."""

import numpy as np
import pinocchio as pin
import pytest
from hypothesis import HealthCheck, settings
from hypothesis import Phase as Search
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test

from comanip.config import load_config
from comanip.control.safety.limiter import Limiter
from comanip.control.safety.liveness import WATCHED_NODES, Liveness
from comanip.control.spring import Spring
from comanip.control.stages.authority import Authority
from comanip.control.strategies.base import Strategy
from comanip.errors import RefusedError
from comanip.messages import (
    Command,
    Fault,
    Heartbeat,
    Onset,
    Path,
    Phase,
    Request,
    Rest,
    StrategyChoice,
    Tick,
)
from comanip.messages.state import compute_state

CONFIG = load_config()
LIMITS = CONFIG.limits
ARM = CONFIG.load_arm()
PERIOD = 1 / CONFIG.task.rate
SLACK = 1e-6


class Obedient(Strategy):
    """Asks for whatever the test last put in `wish`."""

    wish = (np.zeros(3), np.zeros(3))

    def assist(self, trial, state):
        offset, stiffness = self.wish
        return Spring(state.position + offset, stiffness)


def joint_step(q, offset):
    return np.linalg.pinv(ARM.jacobian(q)) @ np.concatenate([offset, np.zeros(3)])


def follow(q, offset, steps=8):
    """Where the joints get to when the hand follows an offset with its orientation held."""
    for _ in range(steps):
        q = q + joint_step(q, offset / steps)
    return q


def joint_room(q):
    return np.minimum(q - ARM.lower, ARM.upper - q)


def least_singular_value(q):
    return np.linalg.svd(ARM.jacobian(q), compute_uv=False)[-1]


POSES = {
    "ready": ARM.ready,
    "near the floor": follow(ARM.ready, np.array([0.15, 0, -0.42]), 50),
    "outside the box": follow(ARM.ready, np.array([0.15, 0, -0.48]), 50),
    "elbow folded": np.array([0, -0.6, 0, -2.92, 0, 2.3, 0.8]),
    "stretched": np.array([0, 0.9, 0, -0.75, 0, 1.65, 0.8]),
}
wild = st.sampled_from([0, 0, 0, 0.05, -0.05, 2.0, -2.0])
broken = st.sampled_from([np.nan, np.inf, -np.inf, 1e300])
offsets = st.tuples(wild, wild, wild).map(lambda values: np.array(values, float))
stiffnesses = st.tuples(*[st.sampled_from([400, 400, 5000, 0, -50, 100])] * 3).map(
    lambda values: np.array(values, float)
)


class AnythingComesIn(RuleBasedStateMachine):
    @initialize(pose=st.sampled_from(list(POSES)))
    def start_a_trial(self, pose):
        Obedient.wish = (np.zeros(3), np.zeros(3))
        self.authority = Authority(ARM, CONFIG, CONFIG.load_profile())
        self.send(StrategyChoice(f"{__name__}:Obedient"))
        self.q, self.now, self.last = ARM.ready, 0.0, None
        self.cycle(np.zeros(7), 2)
        self.arm_and_reach()
        self.q = POSES[pose]
        self.cycle(np.zeros(7), 1)

    def send(self, message):
        try:
            return self.authority.handle(message)
        except RefusedError:
            return []

    def cycle(self, dq, count, state_arrives=True, period=PERIOD):
        for _ in range(count):
            self.now += period
            if state_arrives:
                self.q = np.clip(self.q + dq * period, ARM.lower, ARM.upper)
                self.state = compute_state(ARM, self.now + 1e6, self.q, dq)
                self.state_time = self.now
                self.send(self.state)
            for node in WATCHED_NODES:
                self.send(Heartbeat(node))
            (command,) = [m for m in self.send(Tick(self.now)) if isinstance(m, Command)]
            self.check(command, period)
            self.last = command

    @rule()
    def arm_and_reach(self):
        self.send(Request.ARM)
        self.send(Rest(self.state.stamp, self.state.position))
        self.cycle(np.zeros(7), 5, period=0.25)
        self.send(Onset(self.state.stamp, self.state.position))

    @rule(offset=offsets, stiffness=stiffnesses, count=st.sampled_from([2, 25]))
    def wish(self, offset, stiffness, count):
        Obedient.wish = (offset, stiffness)
        self.cycle(np.zeros(7), count)

    @rule(value=broken, in_rest=st.booleans())
    def wish_nonsense(self, value, in_rest):
        nonsense, sense = np.array([0.1, value, 0.1]), np.full(3, 400.0)
        Obedient.wish = (nonsense, sense) if in_rest else (sense, nonsense)
        self.cycle(np.zeros(7), 2)

    @rule(dq=st.tuples(*[st.sampled_from([0, 0, 2.5, -2.5, 0.3])] * 7), count=st.integers(1, 30))
    def move(self, dq, count):
        self.cycle(np.array(dq, float), count)

    @rule(count=st.sampled_from([3, 20]))
    def lose_state(self, count):
        self.cycle(np.zeros(7), count, state_arrives=False)

    @rule(value=broken)
    def send_nonsense(self, value):
        series = np.full((2, 3), value)
        self.send(Path(self.state.stamp, np.array([0.0, 1.0]), series, series, series))
        self.send(compute_state(ARM, self.state.stamp, self.q * np.nan, np.zeros(7)))
        self.cycle(np.zeros(7), 1, state_arrives=False)

    @rule(message=st.sampled_from([*Request, Fault("test")]))
    def interrupt(self, message):
        self.send(message)
        self.cycle(np.zeros(7), 3)

    def check(self, command, period):
        hand, stiffness = self.state.position, command.stiffness[:3]
        offset = command.position - hand
        assert np.isfinite([*command.position, *command.orientation, *command.stiffness]).all()
        assert (command.stiffness[3:] == CONFIG.task.rotational_stiffness).all()
        assert (stiffness >= 0).all() and (stiffness <= LIMITS.max_stiffness).all()
        # At the greatest stiffness, so that the order of pose and stiffness cannot matter.
        assert LIMITS.max_stiffness * np.linalg.norm(offset) <= LIMITS.max_force + SLACK
        if self.now - self.state_time > LIMITS.max_state_age + PERIOD:
            assert not stiffness.any() and self.authority.phase is Phase.DISARMED

        assert (command.position >= np.minimum(hand, LIMITS.workspace_min) - SLACK).all()
        assert (command.position <= np.maximum(hand, LIMITS.workspace_max) + SLACK).all()
        if offset.any():
            # The limiter predicts to first order; followed exactly, half of each margin is left.
            at_rest = follow(self.q, offset, steps=3)
            floor = np.minimum(joint_room(self.q), LIMITS.joint_margin) - LIMITS.joint_margin / 2
            assert (joint_room(at_rest) >= floor).all()
            floor = min(least_singular_value(self.q), LIMITS.singularity_margin) / 2
            assert least_singular_value(at_rest) >= floor

        turn = pin.Quaternion(command.orientation).angularDistance(
            pin.Quaternion(self.state.orientation)
        )
        assert turn <= LIMITS.max_twist + SLACK
        if self.last:
            assert command.orientation @ self.last.orientation > 0
            rise = stiffness - self.last.stiffness[:3]
            assert (rise <= LIMITS.stiffness_rate * period + SLACK).all()
            low, high = np.minimum(self.last.position, hand), np.maximum(self.last.position, hand)
            departure = command.position - command.position.clip(low, high)
            assert np.linalg.norm(departure) <= LIMITS.max_speed * period + SLACK


def walk_through(pose):
    """Every rule once and a pull in each direction, so that no limit is met by luck alone."""
    for direction in (*np.eye(3), *-np.eye(3)):
        machine = AnythingComesIn()
        machine.start_a_trial(pose)
        machine.wish(2 * direction, np.full(3, 5000.0), 25)
        machine.wish_nonsense(np.nan, in_rest=True)
        machine.move((0, 0, 0, 0, 0, 0, 2.5), 30)
        machine.lose_state(20)


def explore():
    for pose in POSES:
        walk_through(pose)
    run_state_machine_as_test(
        AnythingComesIn,
        settings=settings(
            max_examples=100,
            stateful_step_count=12,
            deadline=None,
            derandomize=True,
            database=None,
            phases=[Search.generate],
            report_multiple_bugs=False,
            suppress_health_check=list(HealthCheck),
        ),
    )


def test_every_command_keeps_every_limit():
    explore()


def unchanged(self, value, *_):
    return value


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(
    ("owner", "limit", "removed"),
    [
        (Limiter, "_discard_nonsense", unchanged),
        (Limiter, "_limit_stiffness", unchanged),
        (Limiter, "_limit_stiffness_rate", unchanged),
        (Limiter, "_limit_force", unchanged),
        (Limiter, "_limit_speed", unchanged),
        (Limiter, "_limit_workspace", unchanged),
        (Limiter, "_limit_twist", lambda self, hand: self._orientation),
        (Liveness, "state_is_fresh", True),
    ],
)
def test_removing_a_limit_fails_the_exploration(monkeypatch, owner, limit, removed):
    monkeypatch.setattr(owner, limit, removed)
    with pytest.raises(AssertionError):
        explore()


@pytest.mark.parametrize(
    ("margin", "removed"), [("joint_margin", -100.0), ("singularity_margin", 0.0)]
)
def test_removing_a_margin_fails_the_exploration(monkeypatch, margin, removed):
    loose = CONFIG.model_copy(update={"limits": LIMITS.model_copy(update={margin: removed})})
    monkeypatch.setitem(globals(), "CONFIG", loose)
    with pytest.raises(AssertionError):
        explore()
