"""The pieces that strategies are built from."""

import numpy as np
import pinocchio as pin
import pytest

from comanip.config import Config
from comanip.control.dynamics import HandDynamics
from comanip.control.estimation.recent_states import RecentStates
from comanip.control.goals.assent import Assent
from comanip.control.goals.submovements import SubmovementDetector
from comanip.control.strategies.admittance import Amplifier
from comanip.control.strategies.lead import lead_by
from comanip.control.strategies.route import LEASH, Route
from comanip.messages import Onset, Path, State
from comanip.messages.state import compute_state
from comanip.model.minimum_jerk import sample_minimum_jerk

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


def test_the_spring_gives_the_force_on_every_axis_that_may_pull(arm):
    random, state, most = np.random.default_rng(0), move(arm, 0, [0, 0, 0]), np.array([0, 200, 400])
    for _ in range(50):
        force = random.normal(0, 5, 3)
        spring = lead_by(force, state, random.uniform(0, 400), most, 0.01)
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


def test_a_state_that_two_commands_answer_does_not_erase_the_path(arm):
    recent = RecentStates(10)
    for stamp in (0.0, 0.004, 0.004, 0.008):
        recent.add(move(arm, stamp, [0, 0, 0]))
    assert recent.get_path(0.0)[0].tolist() == [0.0, 0.004, 0.008]


def hand(stamp, position=(0, 0, 0), velocity=(0, 0, 0), force=(0, 0, 0)):
    position, velocity, force = np.array([position, velocity, force], float)
    none = np.zeros(3)
    return State(stamp, none, none, position, np.eye(4)[3], velocity, none, force, none, 0.5)


def test_a_plan_waits_for_a_hand_that_lags_and_jumps_with_one_that_is_ahead():
    t, end, rest = np.linspace(0, 1, 51), np.array([0.3, 0, 0]), np.zeros(3)
    route = Route(
        Path(0.0, t, *sample_minimum_jerk(t, 1, end, rest, rest).swapaxes(0, 1)), end, 0.02
    )
    for _ in range(500):
        route.advance(rest, 0.004)
    held = np.interp(LEASH, route.path.position[:, 0], route.path.velocity[:, 0])
    assert route.speed == pytest.approx(held, rel=0.02)
    route.advance(end / 2, 0.004)
    assert (route.left, route.speed) == pytest.approx((0.15, 1.875 * 0.3), rel=0.01)


@pytest.mark.parametrize(
    ("velocity", "force", "is_given"),
    [
        ((0.3, 0, 0), (-8, 0, 0), True),  # slowing the robot down
        ((0, 0, 0), (0, 0, 0), True),  # hands off
        ((0, 0, 0.3), (0, 0, 8), True),  # lifting first
        ((0, 0.3, 0), (0, 0, 0), True),  # drifting
        ((0, 0.3, 0), (0, 8, 0), False),
        ((-0.3, 0, 0), (-8, 0, 0), False),
        ((0, 0, 0), (-8, 0, 0), False),
    ],
)
def test_only_a_person_who_goes_elsewhere_or_holds_still_refuses_a_goal(velocity, force, is_given):
    assent = Assent(np.array([0.4, 0, 0]), hand(0.0))
    for stamp in STAMPS[:75]:
        assent.update(hand(stamp, stamp * np.array(velocity), velocity, force))
    assert assent.is_given is is_given


def test_a_force_that_rings_is_amplified_less_and_less():
    def find_help(ringing):
        amplifier, forces = Amplifier(2.0), 6 + ringing * np.sin(30 * STAMPS)
        states = (
            hand(t, velocity=(0.3, 0, 0), force=(f, 0, 0))
            for t, f in zip(STAMPS, forces, strict=True)
        )
        return [amplifier.compute_force(state)[0] for state in states][-100:]

    assert min(find_help(0)) > 10
    assert max(find_help(3)) < 1
