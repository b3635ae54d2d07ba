"""Our URDFs against the figures that they were written from."""

from xml.etree import ElementTree

import numpy as np
import pytest
import yaml
from arms import load

FRANKAS = pytest.mark.parametrize(("name", "prefix"), [("fr3", "fr3"), ("panda", "fer")])


def read(shared_data, name):
    return yaml.safe_load((shared_data / "robots" / f"{name}.yaml").read_text())


def numbers(text):
    return [float(x) for x in text.split()]


@FRANKAS
def test_joints_lie_where_franka_says(shared_data, name, prefix):
    robot = ElementTree.fromstring(load(name).urdf)
    joints = read(shared_data, f"{prefix}_kinematics")
    assert len(joints) == 8
    for joint, figures in joints.items():
        origin = robot.find(f"joint[@name='{name}_{joint}']/origin")
        expected = [figures["kinematic"][key] for key in ("x", "y", "z", "roll", "pitch", "yaw")]
        assert numbers(f"{origin.get('xyz')} {origin.get('rpy')}") == pytest.approx(expected)


@FRANKAS
def test_limits_and_friction_are_frankas(shared_data, name, prefix):
    arm = load(name)
    limits, dynamics = (read(shared_data, f"{prefix}_{x}") for x in ("joint_limits", "dynamics"))
    for i in range(7):
        limit = limits[f"joint{i + 1}"]["limit"]
        ours = (arm.lower[i], arm.upper[i], arm.max_speed[i], arm.max_torque[i])
        assert ours == tuple(limit[key] for key in ("lower", "upper", "velocity", "effort"))
        assert arm.model.friction[i] == dynamics[f"joint{i + 1}"]["dynamic"]["friction"]


@FRANKAS
def test_links_and_hand_have_frankas_inertias(shared_data, name, prefix):
    robot = ElementTree.fromstring(load(name).urdf)
    links = read(shared_data, f"{prefix}_inertials") | read(shared_data, "hand_inertials")
    assert len(links) == 11
    for link, figures in links.items():
        origin, mass, inertia = robot.find(f"link[@name='{name}_{link}']/inertial")
        assert numbers(origin.get("xyz")) == pytest.approx(numbers(figures["origin"]["xyz"]))
        assert float(mass.get("value")) == pytest.approx(figures["mass"])
        for key, value in figures["inertia"].items():
            # This link's published inertia is impossible, and simulators refuse it.
            value = float(value) + 0.00111 * (
                (name, link) == ("panda", "link4") and key[0] == key[1]
            )
            assert float(inertia.get(f"i{key}")) == pytest.approx(value, rel=1e-5, abs=1e-12)


def test_the_planar_arm_has_the_textbook_mass_matrix():
    arm, elbow = load("planar", payload_mass=0), 0.7
    forearm, coupling = 0.045 + 1.1 * 0.16**2, 1.1 * 0.3 * 0.16 * np.cos(elbow)
    shoulder = 0.025 + 1.4 * 0.11**2 + 1.1 * 0.3**2 + forearm + 2 * coupling
    expected = [[shoulder, forearm + coupling], [forearm + coupling, forearm]]
    np.testing.assert_allclose(arm.mass_matrix(np.array([0.4, elbow])), expected)
    np.testing.assert_allclose(arm.hand_pose(np.zeros(2))[0], [0.65, 0, 0])


def test_the_point_is_one_kilogram_and_its_payload():
    mass = load("point", payload_mass=1.5).mass_matrix(np.zeros(3))
    np.testing.assert_allclose(mass, 2.5 * np.eye(3), atol=1e-5)
