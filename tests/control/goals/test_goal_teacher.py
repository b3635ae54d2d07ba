import numpy as np
import pytest

from comanip.config import Config
from comanip.control.goals.goal_teacher import GoalTeacher
from comanip.errors import RefusedError
from comanip.messages import Phase, State


@pytest.fixture
def teacher():
    return GoalTeacher(Config().load_arm(), Config())


def hand_at(x, speed=0.0):
    none = np.zeros(3)
    return State(
        0.0, none, none, np.array([x, 0.0, 0.4]), np.eye(4)[0], np.array([speed, 0, 0]), none
    )


def test_the_width_is_twice_the_way_to_the_edge(teacher):
    teacher.teach_goal(Phase.DISARMED, hand_at(0.4), 0.02)
    teacher.teach_goal(Phase.DISARMED, hand_at(0.5), 0.02)
    teacher.teach_width(Phase.DISARMED, hand_at(0.515))
    assert teacher.goals.widths == pytest.approx([0.02, 0.03])


def test_a_goal_that_is_taught_again_keeps_its_name_and_number(teacher):
    for x, name in ((0.4, "bin"), (0.5, ""), (0.6, "tray"), (0.405, ""), (0.65, "tray")):
        teacher.teach_goal(Phase.READY, hand_at(x), 0.02, name)
    assert teacher.goals.positions[:, 0].tolist() == [0.405, 0.5, 0.65]
    assert teacher.goals.names == ("bin", "2", "tray")


@pytest.mark.parametrize(
    ("phase", "state", "cause"),
    [
        (Phase.ASSISTING, hand_at(0.4), "assisting"),
        (Phase.DISARMED, None, "not known"),
        (Phase.DISARMED, hand_at(0.4, speed=0.1), "moving"),
        (Phase.DISARMED, hand_at(0.79), "soft walls"),
    ],
)
def test_a_goal_that_could_not_be_used_is_refused(teacher, phase, state, cause):
    with pytest.raises(RefusedError, match=cause):
        teacher.teach_goal(phase, state, 0.02)
    assert not len(teacher.goals.widths)
