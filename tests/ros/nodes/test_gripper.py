"""The gripper node against action servers of franka_gripper's names and types."""

import pytest
from live import live

from comanip.messages import Grip, GripRequest
from comanip.ros.bringup.system import NodeSpec

actions = pytest.importorskip("franka_msgs.action", reason="it needs franka_ros2's own messages")


def test_it_grasps_opens_and_reports_an_empty_grasp_and_a_lost_load(tmp_path):
    from rclpy.action import ActionServer
    from sensor_msgs.msg import JointState

    with live(tmp_path, specs=[NodeSpec("gripper", {})], kinds=(Grip,)) as run:
        node, gaps = run.node, [0.0, 0.03, 0.03]
        node.offer(GripRequest)
        fingers = node.create_publisher(JointState, "franka_gripper/joint_states", 1)

        def ask(close):
            count = len(run.heard)
            node.say(GripRequest(close))
            run.wait(lambda: len(run.heard) > count)
            return run.heard[-1]

        def grasp(handle):
            goal, gap = handle.request, gaps.pop(0)
            success = goal.width - goal.epsilon.inner < gap < goal.width + goal.epsilon.outer
            (handle.succeed if success else handle.abort)()
            return actions.Grasp.Result(success=success)

        def move(handle):
            handle.succeed()
            return actions.Move.Result(success=handle.request.width > 0.07)

        ActionServer(node, actions.Grasp, "franka_gripper/grasp", grasp)
        ActionServer(node, actions.Move, "franka_gripper/move", move)
        run.wait(lambda: "is ready" in run.run.nodes.log("gripper"))
        run.wait(fingers.get_subscription_count)
        assert ask(True) == Grip(False, "The fingers closed on nothing.")
        assert [ask(True), ask(False), ask(True)] == [Grip(True), Grip(False), Grip(True)]
        fingers.publish(JointState(position=[0.0, 0.0]))
        run.wait(lambda: "slipped" in run.heard[-1].problem)
