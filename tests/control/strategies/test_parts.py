"""The pieces that strategies are built from."""

import numpy as np
import pinocchio as pin
import pytest
from comanip.control.strategies.joining import JoinedPlans

from comanip.config import Config
from comanip.control.dynamics import HandDynamics
from comanip.control.estimation.recent_states import RecentStates
from comanip.control.goals.submovements import SubmovementDetector
from comanip.control.strategies.easing import Easing
from comanip.control.strategies.lead import lead_by
from comanip.messages import Onset, Path, State
from comanip.messages.state import compute_state

STAMPS = np.arange(0, 2, 0.004)


@pytest.fixture(scope="module")
def arm():
    return Config().load_arm()


def move(arm, stamp, velocity):
    dq = np.linalg.pinv(arm.jacobian(arm.ready)) @ np.r_[velocity, 0, 0, 0]
    return compute_state(arm, stamp, arm.ready, dq)


def follow_legs(velocities):
    states = [
        State(t, *[np.zeros(3)] * 4, v, None) for t, v in zip(STAMPS, velocities, strict=True)
    ]
    legs = SubmovementDetector(Onset(0.0, np.zeros(3)), states[0])
    for state in states:
        legs.update(state)
    return legs.onset.stamp


def bell(began, duration, peak):
    return np.outer(np.sin(np.pi * np.clip((STAMPS - began) / duration, 0, 1)) ** 2, peak)


def test_a_reach_with_a_correction_is_one_leg():
    assert follow_legs(bell(0, 1, [0.5, 0, 0]) + bell(0.9, 0.4, [0.02, 0.06, 0])) == 0


def test_the_next_reach_of_a_chain_begins_where_the_hand_was_slowest():
    chain = bell(0, 1, [0.5, 0, 0]) + bell(0.8, 1, [0.5, 0, 0])
    assert follow_legs(chain) == pytest.approx(0.9, abs=0.01)


def test_a_turn_at_full_speed_begins_a_leg():
    angle = np.clip(STAMPS - 1, 0, 0.3) / 0.3 * np.pi / 2
    speed = 0.4 - 0.01 * STAMPS
    turn = speed[:, None] * np.column_stack([np.cos(angle), np.sin(angle), 0 * angle])
    assert 1.0 < follow_legs(turn) < 1.2


def test_plans_join_without_a_step_and_then_become_the_new_one():
    random, plans, last = np.random.default_rng(0), JoinedPlans(0.1), None
    for stamp in np.arange(0, 1, 0.02):
        before = last and plans.sample(last, stamp)
        last = Path(stamp, np.linspace(0, 1, 5), *random.normal(size=(3, 5, 3)))
        after = plans.sample(last, stamp)
        assert before is None or np.allclose(after, before)
    ends = [last.position[-1], last.velocity[-1], last.acceleration[-1]]
    assert plans.sample(last, 3.0) == pytest.approx(np.array(ends), abs=1e-6)


def test_the_spring_gives_the_force_on_every_axis_that_may_pull(arm):
    random, state, most = np.random.default_rng(0), move(arm, 0, [0, 0, 0]), np.array([0, 200, 400])
    for _ in range(50):
        force = random.normal(0, 5, 3)
        spring = lead_by(force, state, random.uniform() * most, most)
        assert spring.stiffness * (spring.rest - state.position) == pytest.approx([0, *force[1:]])
        assert (spring.stiffness <= most).all()


def test_the_load_is_what_the_arms_dynamics_say(arm):
    load, jacobian = HandDynamics(arm, Config()), arm.jacobian(arm.ready)
    load.update(move(arm, 0, [0, 0, 0]))
    force = np.array([3.0, -4.0, 5.0])
    twist = jacobian @ np.linalg.solve(arm.mass_matrix(arm.ready), jacobian[:3].T @ force)
    assert load.compute_push(twist[:3], twist[3:]) == pytest.approx(force, abs=0.2)


def test_the_drag_keeps_a_swinging_arms_hand_at_a_steady_velocity(arm):
    random, step = np.random.default_rng(0), 1e-6
    for _ in range(10):
        load, state = HandDynamics(arm, Config()), move(arm, 0, random.normal(0, 0.5, 3))
        load.update(state)
        q, dq, jacobian = state.q, state.dq, arm.jacobian(state.q)
        swing = (arm.jacobian(q + step * dq) - jacobian) @ dq / step
        mass = arm.mass_matrix(q)
        passive = pin.rnea(arm.model, arm.data, q, dq, 0 * q) + arm.friction * np.tanh(dq / 0.05)
        passive -= pin.computeGeneralizedGravity(arm.model, arm.data, q)
        yielding = np.linalg.solve(mass, jacobian.T)
        wrench = np.linalg.solve(jacobian @ yielding, yielding.T @ passive - swing)
        assert load.compute_drag(np.zeros(3)) == pytest.approx(wrench[:3], rel=0.05, abs=0.2)


def test_after_the_launch_easing_puts_in_less_power_than_drag_takes_out(arm):
    random, load = np.random.default_rng(0), HandDynamics(arm, Config())
    easing = Easing(load, 0.8, 0.7, 0.2)
    shaking = np.sin(STAMPS[:, None] * random.uniform(5, 30, 3)) * 0.3
    launch, later = [], []
    for stamp, velocity in zip(STAMPS, shaking, strict=True):
        load.update(state := move(arm, stamp, velocity))
        power = (easing.compute_force(state) - load.compute_drag(velocity)) @ velocity
        (launch if stamp < 0.4 else later).append(power)
    assert max(launch) > 0 > max(later)


def test_a_state_that_two_commands_answer_does_not_erase_the_path(arm):
    recent = RecentStates(10)
    for stamp in (0.0, 0.004, 0.004, 0.008):
        recent.add(move(arm, stamp, [0, 0, 0]))
    assert recent.get_path(0.0)[0].tolist() == [0.0, 0.004, 0.008]
