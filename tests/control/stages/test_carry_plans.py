import numpy as np
import pytest

from comanip import messages as m
from comanip.config import Config
from comanip.control.stages.trajectory_planner import TrajectoryPlanner
from comanip.messages.state import compute_state


@pytest.mark.parametrize("by", [(0.1, 0.35, -0.02), (0.1, 0.3, -0.15), (0, 0, -0.27)])
def test_a_grasped_load_is_handed_over_above_its_goal(by):
    config = Config().with_values({"task.name": "handover"})
    arm = config.load_arm()
    planner = TrajectoryPlanner(arm, config, config.load_profile(), timed=False)
    state = compute_state(arm, 1.0, arm.ready.copy(), np.zeros(7))
    goal = state.position + by
    told = (m.Grip(True), m.Load(2.0), state, m.Start(1.0, state.position), m.Phase.OBSERVING)
    for message in told:
        planner.handle(message)
    transition, path, _ = planner.handle(m.Goal(1.0, goal, 1e-6 * np.eye(3)))
    offset = transition.position - goal
    assert np.hypot(*offset[:2]) < 0.02 and 0.07 < offset[2] < 0.11
    assert (path.position[:, 2].max() > state.position[2] + 0.08) == any(by[:2])

    planner.handle(m.Grip(False))
    _, path, _ = planner.handle(m.Goal(1.0, goal + 0.01, 1e-6 * np.eye(3)))
    assert path.position[:, 2].max() < state.position[2] + 0.01
