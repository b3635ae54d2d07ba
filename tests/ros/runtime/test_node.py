"""The node base, on real rclpy."""

import dataclasses
import subprocess
import sys

import numpy as np
import pytest
from live import PATIENCE, live

from comanip import messages as m
from comanip.config import flatten, load_config
from comanip.messages.state import compute_state
from comanip.messages.topics import TOPICS
from comanip.ros.bringup.isolation import private_domain
from comanip.ros.bringup.system import describe_nodes
from comanip.ros.runtime.options import NodeOptions


@pytest.fixture
def system(tmp_path):
    with live(tmp_path, specs=[], kinds=()) as alone:
        yield alone


def connect(system, *kinds, **how):
    system.node.offer(*kinds)
    subscriptions = [system.node.listen(kind, system.heard.append, **how) for kind in kinds]
    system.wait(lambda: all(system.node.count_publishers(s.topic_name) for s in subscriptions))


def test_each_message_comes_back_as_it_was_sent_and_in_its_order(system):
    arm, random = system.node.arm, np.random.default_rng(0).random
    point = (1.8e9 + 0.5, random(3))
    sent = [
        m.JointSample(1.5, arm.joint_names, arm.ready),
        compute_state(arm, 1.5, arm.ready, random(7)),
        *(kind(*point) for kind in (m.Onset, m.Start, m.Rest, m.Transition)),
        m.KnownGoals(random((2, 3)), random(2), ("a", "ü"), np.array([[0, 0, 0, 1], [np.nan] * 4])),
        m.Cue("reach", "ü", (0.1, 0.2, 0.3), 0.02, 1, 2, 3, True),
        m.Guess(random(3), np.diag(random(3)), arm.root_frame),
        m.Goal(*point, np.diag(random(3))),
        m.Path(1.5, np.array([0.0, 0.25]), *random((3, 2, 3))),
        m.Command(*point, np.full(4, 0.5), random(6), random(6)),
        m.WrenchSample(*point, random(3)),
        m.Solve(1.5, 2.0, 'a "cause"'),
        m.TrueGoal(*point, 0.02),
        m.Labels("Zoë", "007"),
    ][::-1]
    connect(system, *map(type, sent[::-1]))
    sent *= 2  # The first of a stream is read by rclpy, and the next through a template.
    for message in sent:
        system.node.say(message)
    system.wait(lambda: len(system.heard) == len(sent))
    for one, other in zip(sent, system.heard, strict=True):
        assert type(one) is type(other)
        np.testing.assert_equal(dataclasses.asdict(one), dataclasses.asdict(other))


def test_an_unusable_message_is_skipped(system):
    connect(system, m.KnownGoals)
    publisher = system.node.create_topic_publisher(TOPICS[m.KnownGoals])
    publisher.publish(system.node.encoder.numbers([0.4, 0.0, 0.3]))
    system.node.say(m.KnownGoals(np.ones((1, 3)), np.array([0.02])))
    system.wait(lambda: system.heard)
    assert [goals.widths.tolist() for goals in system.heard] == [[0.02]]


def test_a_node_holds_the_parameters_that_its_description_gives(tmp_path):
    from rcl_interfaces.srv import GetParameters, SetParameters
    from rclpy.parameter import Parameter

    values = {"sim.arm_prefix": "007", "task.stiffness": [1, 2, 3], "sim.joint_noise": 1e-7}
    config = load_config(overrides=values | {"sim.disturbances": [], "robot.hand": False})
    specs = describe_nodes(config, NodeOptions(), sim_time=False)[:1]
    with live(tmp_path, specs=specs) as system:
        names = [*values, "robot.hand"]
        text, vector, number, truth = system.call(
            GetParameters, "state_estimator/get_parameters", names=names
        ).values
        change = Parameter("limits.max_force", value=60.0).to_parameter_msg()
        reply = system.call(SetParameters, "state_estimator/set_parameters", parameters=[change])
    held = [text.string_value, list(vector.double_array_value), number.double_value]
    assert [*held, truth.bool_value] == [flatten(config)[name] for name in names]
    assert not reply.results[0].successful


@pytest.mark.parametrize(
    ("assignment", "advice"),
    [("limits.max_forse: 20.0", "Did you mean limits.max_force?"), ("task.rate: 10.0", "200")],
)
def test_a_bad_parameter_in_a_ros_file_stops_a_node_and_is_named(tmp_path, assignment, advice):
    file = tmp_path / "lab.yaml"
    file.write_text(f"/**:\n  ros__parameters:\n    {assignment}\n")
    command = [
        sys.executable,
        "-m",
        "comanip.ros",
        "authority",
        "--ros-args",
        "--params-file",
        file,
    ]
    with private_domain() as environment:
        result = subprocess.run(
            command, env=environment, capture_output=True, text=True, timeout=PATIENCE
        )
    assert result.returncode == 1
    assert assignment.partition(":")[0] in result.stderr
    assert advice in result.stderr
    assert "Traceback" not in result.stderr


def test_a_private_domain_is_shared_with_nobody_and_has_no_route_out(monkeypatch):
    monkeypatch.setenv("ROS_DOMAIN_ID", "101")
    monkeypatch.setenv("ROS_STATIC_PEERS", "localhost")
    monkeypatch.setenv("ROS_DISTRO", "humble")
    with private_domain() as one, private_domain() as other:
        assert len({"101", one["ROS_DOMAIN_ID"], other["ROS_DOMAIN_ID"]}) == 3
        assert "ROS_STATIC_PEERS" not in one
        assert one["ROS_LOCALHOST_ONLY"] == "1"
