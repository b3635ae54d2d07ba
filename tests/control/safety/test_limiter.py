"""Whatever is asked, every command keeps every limit and every protection acts.

Taking any one of them away makes the same exploration fail.
"""

import numpy as np
import pytest
from hypothesis import HealthCheck, settings
from hypothesis import Phase as Search
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test

from comanip.config import load_config
from comanip.control.safety.hold import Hold
from comanip.control.safety.limiter import Limiter
from comanip.control.safety.walls import Walls
from comanip.control.safety.wrist import Wrist, measure_turn
from comanip.control.spring import LIMP, Spring
from comanip.messages.state import compute_state

CONFIG = load_config()
LIMITS = CONFIG.limits
ARM = CONFIG.load_arm()
PERIOD = 1 / CONFIG.task.rate
SLACK = 1e-6
STILL = np.zeros(3)


def joint_step(q, offset):
    return np.linalg.pinv(ARM.jacobian(q, check=False)) @ np.concatenate([offset, np.zeros(3)])


def follow(q, offset, steps=8):
    """Where the joints get to when the hand follows an offset with its orientation held."""
    for _ in range(steps):
        q = q + joint_step(q, offset / steps)
    return q


def joint_room(q):
    return np.minimum(q - ARM.lower, ARM.upper - q)


def least_singular_value(q):
    return np.linalg.svd(ARM.jacobian(q, check=False), compute_uv=False)[-1]


POSES = {
    "middle": follow(ARM.ready, np.array([0.15, 0, -0.1]), 20),
    "in the floor's wall": follow(ARM.ready, np.array([0.15, 0, -0.42]), 50),
    "outside the box": follow(ARM.ready, np.array([0.15, 0, -0.48]), 50),
    "elbow folded": np.array([0, -0.3, 0, -2.92, 0, 2.62, 0.8]),
    "wrist at its limit": np.array([0, -0.4, 0, -2.2, 0, 1.8, 2.94]),
    "stretched": np.array([0, 0.6, 0, -0.75, 0, 1.35, 0.8]),
}
wild = st.sampled_from([0, 0, 0, 0.05, -0.05, 2.0, -2.0])
offsets = st.tuples(wild, wild, wild).map(lambda values: np.array(values, float))
stiffnesses = st.tuples(*[st.sampled_from([400, 400, 5000, 0, -50, 100])] * 3).map(np.array)


class AnythingIsAsked(RuleBasedStateMachine):
    @initialize(pose=st.sampled_from(list(POSES)))
    def start(self, pose):
        self.limiter, self.q, self.now = Limiter(ARM, CONFIG), POSES[pose], 0.0
        self.wish, self.last = (STILL, STILL), None
        self.last_pull = self.last_stiffness = STILL
        self.cycle(1)

    def cycle(self, count, dq=None, velocity=STILL, hold=None):
        for _ in range(count):
            speeds = joint_step(self.q, velocity) if dq is None else np.array(dq, float)
            self.now += PERIOD
            self.q = np.clip(self.q + speeds * PERIOD, ARM.lower, ARM.upper)
            self.state = state = compute_state(ARM, self.now, self.q, speeds)
            wish = Spring(state.position + self.wish[0], self.wish[1])
            spring = hold.pull(state) if hold else wish
            self.check(self.limiter.command(PERIOD, state, spring, holds=bool(hold)))
        return self.last.stiffness[:3] * (self.last.position - state.position)

    def settle(self, offset, stiffness, count):
        """The force after so many commands with this wish."""
        self.wish = offset, stiffness
        return self.cycle(count)

    @rule(offset=offsets, stiffness=stiffnesses, count=st.sampled_from([2, 25]))
    def ask(self, offset, stiffness, count):
        self.wish = offset, stiffness
        self.cycle(count)

    @rule(value=st.sampled_from([np.nan, np.inf, -np.inf, 1e300]), in_rest=st.booleans())
    def ask_nonsense(self, value, in_rest):
        nonsense, sense = np.array([0.1, value, 0.1]), np.full(3, 400.0)
        self.wish = (nonsense, sense) if in_rest else (sense, nonsense)
        self.cycle(2)

    @rule(dq=st.tuples(*[st.sampled_from([0, 0, 2.5, -2.5, 0.3])] * 7), count=st.integers(1, 20))
    def move(self, dq, count):
        self.cycle(count, dq)

    @rule()
    def lose_state(self):
        for _ in range(15):
            self.check_any(self.limiter.hold_blind(self.now, PERIOD, self.state))
        assert self.last.stiffness[2] > 0.9 * LIMITS.max_stiffness
        assert np.linalg.norm(self.last.stiffness[:3]) <= LIMITS.max_stiffness
        self.last_pull = STILL

    def check_any(self, command):
        hand, stiffness = self.state.position, command.stiffness[:3]
        assert np.isfinite([*command.position, *command.orientation, *command.stiffness]).all()
        assert (command.stiffness[3:] == CONFIG.task.rotational_stiffness).all()
        assert (stiffness >= 0).all() and (stiffness <= LIMITS.max_stiffness).all()
        turn = np.linalg.norm(measure_turn(command.orientation, self.state.orientation))
        assert turn <= LIMITS.max_twist + SLACK
        if self.last:
            assert command.orientation @ self.last.orientation > 0
            rise = stiffness - self.last.stiffness[:3]
            assert (rise <= LIMITS.stiffness_rate * PERIOD + SLACK).all()
        self.last = command
        return stiffness * (command.position - hand)

    def check(self, command):
        force, pull, state = self.check_any(command), self.limiter.pull, self.state
        assert np.linalg.norm(force) <= LIMITS.max_force + SLACK
        # The pull grows no faster than a rest position at the speed limit stretches the spring.
        growth = np.linalg.norm(pull) - np.linalg.norm(self.last_pull)
        stretch = (LIMITS.max_speed + np.linalg.norm(state.velocity)) * PERIOD
        if np.array_equal(self.wish[1], self.last_stiffness):
            assert growth <= LIMITS.max_stiffness * stretch + SLACK
        self.last_pull, self.last_stiffness = pull, self.wish[1]
        if not pull.any():
            return
        offset = pull / LIMITS.max_stiffness
        assert (
            state.position + offset >= np.minimum(state.position, LIMITS.workspace_min) - SLACK
        ).all()
        assert (
            state.position + offset <= np.maximum(state.position, LIMITS.workspace_max) + SLACK
        ).all()
        # The limiter predicts to first order; followed exactly, half of each margin is left.
        at_rest = follow(self.q, offset, steps=3)
        floor = np.minimum(joint_room(self.q), LIMITS.joint_margin) - LIMITS.joint_margin / 2
        assert (joint_room(at_rest) >= floor).all()
        floor = min(least_singular_value(self.q), LIMITS.singularity_margin) / 2
        assert least_singular_value(at_rest) >= floor


def begin(pose):
    machine = AnythingIsAsked()
    machine.start(pose)
    return machine


def pull_every_way():
    """So that no limit is met by luck alone."""
    for pose in POSES:
        for direction in (*np.eye(3), *-np.eye(3)):
            machine = begin(pose)
            machine.ask(2 * direction, np.full(3, 5000.0), 20)
            machine.ask_nonsense(np.nan, in_rest=True)
        machine.move((0, 0, 0, 0, 0, 0, -2.5), 30)
        machine.lose_state()


def see_the_protections_act():
    stiff, down, aside = np.full(3, 400.0), np.array([0, 0, -2.0]), np.array([0, 1.0, 0])
    assert begin("middle").settle(0.03 * aside, stiff, 20) == pytest.approx(12 * aside)
    assert begin("middle").settle(aside, stiff / 4, 80) == pytest.approx(30 * aside, abs=3)
    for wish in (STILL, down):  # No wish weakens a wall …
        assert begin("in the floor's wall").settle(wish, stiff, 20)[2] > 12
    for wish in (STILL, aside):  # … or the brake, or hurries a joint that is near its top speed.
        machine = begin("middle")
        machine.wish = wish, stiff
        assert machine.cycle(15, velocity=1.1 * aside)[1] < -20
        assert machine.limiter.pull[1] <= 0.01
    machine = begin("middle")
    machine.ask(aside, stiff, 2)
    assert machine.limiter.pull[1] == pytest.approx(400 * 2 * PERIOD * LIMITS.max_speed)
    machine = begin("middle")
    machine.wish = np.array([1.0, 0, 0]), stiff
    speed = 0.65 * ARM.max_speed[3] / joint_step(machine.q, np.array([1.0, 0, 0]))[3]
    machine.cycle(20)
    assert machine.cycle(1, velocity=np.array([speed, 0, 0]))[0] < 15
    for pose in POSES:  # Nor does any limit weaken the hold.
        machine = begin(pose)
        force = machine.cycle(15, hold=Hold(LIMITS, machine.state, carried=15.0))
        assert force[2] == pytest.approx(15.0)


def explore():
    see_the_protections_act()
    pull_every_way()


def test_every_command_keeps_every_limit():
    explore()
    run_state_machine_as_test(
        AnythingIsAsked,
        settings=settings(
            max_examples=60,
            stateful_step_count=10,
            deadline=None,
            derandomize=True,
            database=None,
            phases=[Search.generate],
            report_multiple_bugs=False,
            suppress_health_check=list(HealthCheck),
        ),
    )


def unchanged(self, value, *_):
    return value


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(
    ("owner", "part", "removed"),
    [
        (Limiter, "_makes_sense", lambda *_: True),
        (Limiter, "_limit_stiffness", unchanged),
        (Limiter, "_limit_stiffness_rate", unchanged),
        (Limiter, "_limit_speed", unchanged),
        (Limiter, "_limit_clearance", unchanged),
        (Limiter, "_limit_joint_speeds", unchanged),
        (Limiter, "_give_way", unchanged),
        (Limiter, "_limit_force", lambda self, force: 0 * force),
        (Wrist, "_limit_twist", unchanged),
        (Walls, "compute_walls", lambda *_, **__: []),
        (Walls, "compute_brake", lambda *_: None),
        (Hold, "pull", lambda *_: LIMP),
    ],
)
def test_taking_a_part_away_fails_the_exploration(monkeypatch, owner, part, removed):
    monkeypatch.setattr(owner, part, removed)
    with pytest.raises(AssertionError):
        explore()


@pytest.mark.parametrize(
    ("name", "loose"),
    [("max_force", 1e3), ("workspace_min", (-2.0, -2.0, -2.0)), ("joint_margin", -100.0)],
)
def test_loosening_a_limit_fails_the_exploration(monkeypatch, name, loose):
    config = CONFIG.model_copy(update={"limits": LIMITS.model_copy(update={name: loose})})
    monkeypatch.setitem(globals(), "CONFIG", config)
    with pytest.raises(AssertionError):
        explore()
