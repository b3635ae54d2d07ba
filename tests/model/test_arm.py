"""Loading an arm: ours, or a user's own URDF."""

import numpy as np
import pytest
from arms import OWN_URDF, load

from comanip.errors import InputError
from comanip.model.arm import load_arm
from comanip.settings.robot import RobotSettings


@pytest.mark.parametrize("name", ["fr3", "panda"])
def test_a_franka_is_ready_with_its_hand_pointing_down(name):
    arm, bare = load(name), load(name, hand=False)
    position, orientation = arm.hand_pose(arm.ready)
    np.testing.assert_allclose(position, [0.307, 0, 0.487], atol=1e-3)
    np.testing.assert_allclose(abs(orientation), [1, 0, 0, 0], atol=1e-9)
    np.testing.assert_allclose(bare.hand_pose(arm.ready)[0] - position, [0, 0, 0.1034], atol=1e-9)


@pytest.mark.parametrize("name", ["fr3", "own"])
def test_the_jacobian_is_the_hands_derivative(name):
    arm = load(name)
    q = np.random.default_rng(0).uniform(-1, 1, len(arm.ready))
    moves = 1e-6 * np.eye(len(q))
    slopes = [
        (arm.hand_pose(q + x, check=False)[0] - arm.hand_pose(q - x, check=False)[0]) / 2e-6
        for x in moves
    ]
    np.testing.assert_allclose(arm.jacobian(q, check=False)[:3].T, slopes, atol=1e-8)


def test_the_payload_adds_a_ball_at_the_hand():
    empty, loaded = load("fr3", payload_mass=0), load("fr3", payload_mass=2, payload_radius=0.1)
    q, ball = empty.ready, np.diag(np.repeat([2, 0.4 * 2 * 0.1**2], 3))
    added = empty.jacobian(q).T @ ball @ empty.jacobian(q)
    np.testing.assert_allclose(loaded.mass_matrix(q) - empty.mass_matrix(q), added, atol=1e-12)


def test_a_prefix_renames_joints_and_frames():
    arm = load("fr3", joint_prefix="left_")
    assert (arm.joint_names[0], arm.tip_frame) == ("left_fr3_joint1", "left_fr3_hand_tcp")


@pytest.mark.parametrize(
    "saved",
    [
        OWN_URDF.encode(),
        OWN_URDF.replace("\n", "\r\n").encode("utf-8-sig"),
        OWN_URDF.encode("utf-16"),
        f"\n  {OWN_URDF}".encode(),
    ],
    ids=["plain", "windows", "utf-16", "indented"],
)
def test_a_users_file_gives_the_chain_to_its_tip(tmp_path, saved):
    (tmp_path / "crane.urdf").write_bytes(saved)
    arm = load_arm(RobotSettings(name=str(tmp_path / "crane.urdf"), tip_frame="hook"))
    assert arm.joint_names == ("slew", "luff", "extend") and arm.root_frame == "floor"
    np.testing.assert_allclose(arm.ready, [0, 0, 0.1])
    assert arm.upper[0] > 100 and arm.max_speed[0] > 100


def test_values_can_be_had_in_the_base_links_frame():
    in_root, in_base = load("own"), load_arm(RobotSettings(tip_frame="hook"), OWN_URDF, True)
    hand = in_root.base_placement @ in_base.hand_placement(in_base.ready).homogeneous
    assert in_base.root_frame == "foot"
    np.testing.assert_allclose(hand, in_root.hand_placement(in_root.ready).homogeneous, atol=1e-12)


@pytest.mark.parametrize(
    ("text", "settings", "message"),
    [
        (None, {"name": "fr4"}, "not a file.*fr3, panda"),
        (None, {"ready": (0.0,) * 7}, "robot.ready.*between"),
        ("joints: 7", {}, "not XML"),
        ("<sdf/>", {}, "starts with <sdf>"),
        ('<robot xmlns:xacro="http://ros.org/wiki/xacro"><xacro:arm/></robot>', {}, "xacro"),
        ('<robot name="empty"/>', {}, "not a valid URDF"),
        (OWN_URDF, {}, "any of hook, camera.*robot.tip_frame"),
        (OWN_URDF, {"tip_frame": "claw"}, "the links are floor"),
        (OWN_URDF, {"tip_frame": "foot"}, "0 joints move"),
        (OWN_URDF.replace('lower="-1.5" upper="1.5"', ""), {"tip_frame": "hook"}, "luff.*no range"),
        (OWN_URDF.replace("continuous", "floating"), {"tip_frame": "hook"}, "slew.*neither"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_description_that_cannot_be_used_is_explained(text, settings, message):
    with pytest.raises(InputError, match=message):
        load_arm(RobotSettings(**settings), text)
