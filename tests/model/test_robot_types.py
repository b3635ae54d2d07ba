import pytest

from comanip.control.estimation.joint_names import locate_joints
from comanip.errors import InputError
from comanip.model.robot_types import parse_franka_joint


@pytest.mark.parametrize(
    ("arm_id", "prefix", "model"),
    [
        *((arm_id, "", "fr3") for arm_id in ("fr3", "fr3v2", "fr3v2_1", "fp3", "fr3_left")),
        *((arm_id, "", "panda") for arm_id in ("fer", "panda_1", "panda2")),
        ("cell/left_fr3v2", "cell/left_", "fr3"),
    ],
)
def test_an_arm_id_names_its_model(arm_id, prefix, model):
    assert parse_franka_joint(f"{arm_id}_joint4") == (prefix, model, 4)
    assert locate_joints([f"{model}_joint4"], ["other", f"{arm_id}_joint4"]) == [1]


@pytest.mark.parametrize("name", ["panda_finger_joint1", "panda_1_finger_joint1", "ferry_joint1"])
def test_other_joints_are_not_an_arm_s(name):
    assert parse_franka_joint(name) is None


def test_a_prefix_chooses_between_numbered_arms():
    names = ["panda_1_joint1", "panda_2_joint1"]
    with pytest.raises(InputError, match="joint_prefix"):
        locate_joints(["panda_joint1"], names)
    assert locate_joints(["panda_2_panda_joint1"], names) == [1]
