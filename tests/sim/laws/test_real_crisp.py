"""The simulated law against torques of the real CRISP (42810e9, under ros2_control 4.46).

They were measured on an FR3's description, with the joints' positions and speeds held fixed.
"""

import numpy as np
import pytest

from comanip.config import load_config
from comanip.sim.arms.hand import Hand
from comanip.sim.laws.crisp import Crisp

PARAMETERS = {
    "task.k_pos_x": 110.0,
    "task.k_pos_y": 110.0,
    "task.k_pos_z": 368.0,
    "variable_max_stiffness.translational": 400.0,
    **{f"task.d_pos_{axis}": 15.0 for axis in "xyz"},
    **{f"task.d_rot_{axis}": 3.0 for axis in "xyz"},
    **{f"task.error_clip.{axis}": 0.075 for axis in "xyz"},
    **{f"task.error_clip.r{axis}": 0.3 for axis in "xyz"},
}
# The joints at activation; their positions and speeds; the target; its stiffness; the torques.
CASES = {
    "an error past the clip": (
        [0.3, -0.4, 0.25, -2.0, -0.3, 1.9, 0.5],
        [0.3, -0.4, 0.25, -2.0, -0.3, 1.9, 0.5],
        [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0],
        [0.68555, 0.07232, 0.60843, 0.87693, 0.41662, 0.16348, 0.17521],
        [400.0, 400.0, 400.0, 30.0, 30.0, 30.0],
        [-19.73619, -5.17371, -22.12419, 9.56969, -7.80267, 2.16323, 0.0],
    ),
    "zero stiffness, moving": (
        [0.3, -0.4, 0.25, -2.0, -0.3, 1.9, 0.5],
        [0.3, -0.4, 0.25, -2.0, -0.3, 1.9, 0.5],
        [0.2, -0.15, 0.1, 0.25, -0.3, 0.2, 0.4],
        [0.48555, 0.27232, 0.50843, 0.88459, 0.40793, 0.1841, 0.13116],
        [0.0, 0.0, 0.0, 0.0, 0.0, 0.0],
        [-1.52038, 3.99522, -0.96456, -4.29027, 0.82895, -2.70666, -0.53702],
    ),
    "a rotation error past the clip": (
        [0.3, -0.4, 0.25, -2.0, -0.3, 1.9, 0.5],
        [0.3, -0.4, 0.25, -2.0, -0.3, 1.9, 0.5],
        [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0],
        [0.43555, 0.22232, 0.55843, 0.96634, 0.08005, 0.24397, 0.01628],
        [400.0, 400.0, 400.0, 20.0, 20.0, 20.0],
        [-6.0, -3.68379, -7.52836, 4.16271, 4.41746, 2.12753, 8.24934],
    ),
    "joints 4 and 7 near their limits": (
        [0.3, -0.4, 0.25, -3.0, -0.3, 1.9, 2.99],
        [0.3, -0.4, 0.25, -3.0, -0.3, 1.9, 2.99],
        [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0],
        [0.17028, 0.02181, 0.15989, 0.67419, -0.63117, 0.08678, 0.37357],
        [400.0, 400.0, 400.0, 30.0, 30.0, 30.0],
        [0.0, 0.0, 0.0, 2.895, 0.0, 0.0, -3.705],
    ),
    "stiffness above the maximum": (
        [0.3, -0.4, 0.25, -2.0, -0.3, 1.9, 0.5],
        [0.3, -0.4, 0.25, -2.0, -0.3, 1.9, 0.5],
        [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0],
        [0.45555, 0.25232, 0.54843, 0.89078, 0.39651, 0.16153, 0.15229],
        [900.0, 500.0, 300.0, 100.0, 70.0, 50.0],
        [1.44803, 4.22755, 0.97616, 0.34914, 4.43662, 1.96715, 2.86317],
    ),
    "no stiffness streamed since activation": (
        [0.3, -0.4, 0.25, -2.0, -0.3, 1.9, 0.5],
        [0.3, -0.4, 0.25, -2.0, -0.3, 1.9, 0.5],
        [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0],
        [0.46555, 0.20232, 0.59843, 0.88104, 0.4124, 0.17385, 0.15323],
        None,
        [-1.69187, -6.97122, -2.86614, 8.53888, -0.23935, 2.76696, 0.64907],
    ),
    "everything at once": (
        [0.0, -0.7854, 0.0, -2.3562, 0.0, 1.5708, 0.7854],
        [0.3, -0.4, 0.25, -2.0, -0.3, 1.9, 0.5],
        [0.2, -0.15, 0.1, 0.25, -0.3, 0.2, 0.4],
        [0.55555, 0.19232, 0.57843, 0.95357, 0.22977, 0.1241, 0.15003],
        [300.0, 150.0, 0.0, 30.0, 30.0, 15.0],
        [-13.06565, 9.07882, -13.70744, -3.53541, 1.94863, -2.04877, 4.46299],
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_the_settled_torques_are_the_real_controllers(case):
    activation, q, dq, target, stiffness, torques = CASES[case]
    arm = load_config().load_arm()
    law, hand = Crisp(arm, PARAMETERS), Hand(arm)
    hand.move(np.array(activation), np.zeros(7))
    law.activate(hand)
    law.set_pose(np.array(target[:3]), np.array(target[3:]))
    if stiffness:
        law.set_stiffness(np.array(stiffness))
    hand.move(np.array(q), np.array(dq))
    for _ in range(500):
        law.compute_torque(hand)
    assert law.torque == pytest.approx(torques, abs=0.005)
