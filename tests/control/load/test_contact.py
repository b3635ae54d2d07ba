import numpy as np
import pytest
from control.load.test_gripping import lifted

from comanip.control.load.contact import ContactGuard
from comanip.control.spring import Spring
from comanip.messages import ZERO, KnownGoals, Phase, Reason, Release, Request, State
from comanip.model import GRAVITY


def test_a_load_that_is_led_into_the_table_is_not_pressed_down_and_nothing_yields():
    loop = lifted(
        1.0, {"task.name": "handover", "task.strategy": "one_shot", "planner.max_speed": 0.15}
    )
    loop.send(KnownGoals(loop.rig.hand.position - np.array([[0, 0, 0.27]]), np.array([0.02])))
    loop.send(Request.START_HANDOVER)
    heard, presses, heights = [], [], []
    for _ in range(2500):
        heard += loop.step()
        presses.append(GRAVITY - loop.rig.spring_force[2] - loop.rig.law.support[2])
        heights.append(loop.rig.physics.box.pose.translation[2])
    landed = int(np.argmax(np.array(heights) < min(heights) + 0.001))
    assert 0 < landed < 1500 and max(presses[landed + 60 :]) < 10
    assert np.ptp(heights[landed:]) < 0.005 and Phase.WEIGHING not in heard
    reasons = {message.reason for message in heard if isinstance(message, Release)}
    assert not reasons & {Reason.YIELDED, Reason.FAULT}


@pytest.mark.parametrize(
    ("normal", "speed", "is_loaded", "pull"),
    [
        ((0, 0, 1), 0.0, True, 7.5),
        ((0.6, 0.8, 0), 0.0, True, 7.5),
        ((0.6, 0.8, 0), 0.0, False, 20),  # a person holds the empty hand back
        ((0, 0, 1), 0.05, True, 20),  # a person lifts against the pull
    ],
)
def test_only_a_pull_into_a_contact_is_cut(normal, speed, is_loaded, pull):
    normal, stiffness = np.array(normal, float), np.full(3, 400.0)
    state = State(1.0, ZERO, ZERO, ZERO, ZERO, speed * normal, ZERO, 20 * normal, ZERO, 0.5)
    spring = ContactGuard().soften(state, Spring(-20 * normal / stiffness, stiffness), is_loaded)
    assert spring.stiffness * spring.rest == pytest.approx(-pull * normal)
