"""Descriptions as makers publish them."""

import numpy as np
import pytest

from comanip.errors import ConfigError, InputError
from comanip.model.arm import load_arm
from comanip.model.description import find_massless_links
from comanip.settings.robot import RobotSettings

MASS = (
    '<inertial><mass value="2"/>'
    '<inertia ixx="0.02" iyy="0.02" izz="0.02" ixy="0" ixz="0" iyz="0"/></inertial>'
)
# Six joints, stretched out in the middle of their ranges: offsets and axes.
STRETCHED = [
    *(("0 0 0.16", "0 0 1"), ("0 0.1 0", "0 1 0"), ("0.42 0 0", "0 1 0")),
    *(("0.39 0 0", "0 1 0"), ("0 0.1 0", "0 0 1"), ("0 0 -0.1", "0 1 0")),
]


def part(name, parent, kind="fixed", offset="0 0 0.1", axis="0 0 1", mass="", joint=None):
    return (
        f'<link name="{name}">{mass}</link><joint name="{joint or name + "_joint"}" type="{kind}">'
        f'<parent link="{parent}"/><child link="{name}"/><origin xyz="{offset}"/>'
        f'<axis xyz="{axis}"/><limit lower="-3" upper="3" effort="100" velocity="2"/></joint>'
    )


def load(*extras, massless=()):
    chain = (
        part(f"l{n + 1}", f"l{n}", "revolute", *place, "" if n + 1 in massless else MASS)
        for n, place in enumerate(STRETCHED)
    )
    urdf = f'<robot name="arm"><link name="l0"/>{"".join((*chain, *extras))}</robot>'
    return load_arm(RobotSettings(), urdf)


@pytest.mark.parametrize(
    ("extras", "tip"),
    [
        ([part("base", "l0")], "l6"),
        ([part("base", "l0"), part("ft_frame", "l6"), part("tool0", "l6")], "tool0"),
        ([part("camera", "l3"), part("hook", "l6")], "hook"),
        ([part("ee_link", "l6"), *(part(f, "ee_link", "prismatic") for f in "ab")], "ee_link"),
        ([part("hook", "l6", joint="hook"), part("pan", "l0", "revolute", joint="pan")], "hook"),
    ],
)
def test_the_hand_is_found_among_spare_frames(extras, tip):
    arm = load(*extras)
    assert (arm.tip_frame, len(arm.ready)) == (tip, 6)


def test_two_frames_that_could_be_the_hand_are_offered():
    with pytest.raises(ConfigError, match=r"any of a, b\."):
        load(part("base", "l0"), part("a", "l6"), part("b", "l6"))


def test_a_stretched_arm_starts_bent_and_above_its_base():
    arm = load()
    assert np.linalg.svd(arm.jacobian(arm.ready), compute_uv=False)[-1] > 0.1
    assert arm.hand_pose(arm.ready)[0][2] > 0.16


def test_links_without_mass_are_named_unless_one_is_fixed_to_them():
    arm = load(part("cover", "l2", mass=MASS), massless=(2, 3, 6))
    assert find_massless_links(arm.urdf, arm.tip_frame) == ["l3", "l6"]


@pytest.mark.parametrize("method", ["hand_pose", "jacobian", "mass_matrix"])
def test_an_arm_takes_lists_and_refuses_what_its_joints_cannot_be(method):
    call = getattr(load(), method)
    np.testing.assert_equal(call([1, 0, 1, 0, 1, 0]), call(np.array([1.0, 0, 1, 0, 1, 0])))
    for q, cause in (([0] * 5, "6 numbers"), ([np.nan] * 6, "nan"), ([45] * 6, "radians")):
        with pytest.raises(InputError, match=cause):
            call(q)
