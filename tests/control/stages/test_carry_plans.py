import numpy as np
import pytest

from comanip import messages as m
from comanip.config import Config
from comanip.control.stages.trajectory_planner import TrajectoryPlanner
from comanip.messages.state import compute_state


@pytest.mark.parametrize("holding", [False, True])
def test_a_grasped_load_is_handed_over_above_its_goal(holding):
    config = Config().with_values({"task.name": "handover"})
    arm = config.load_arm()
    planner = TrajectoryPlanner(arm, config, config.load_profile(), timed=False)
    state = compute_state(arm, 1.0, arm.ready.copy(), np.zeros(7))
    goal = state.position + np.array([0.1, 0.35, -0.02])
    told = (m.Grip(holding), m.Load(2.0), state, m.Start(1.0, state.position), m.Phase.OBSERVING)
    for message in told:
        planner.handle(message)
    transition, path, _ = planner.handle(m.Goal(1.0, goal, 1e-6 * np.eye(3)))
    is_above = np.hypot(*(transition.position - goal)[:2]) < 0.025
    assert (is_above and transition.position[2] > state.position[2] + 0.07) == holding
    assert (path.position[:, 2].max() > state.position[2] + 0.08) == holding
