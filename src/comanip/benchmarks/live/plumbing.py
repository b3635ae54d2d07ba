"""What our own loop and byte formats save over plain rclpy, at the four nodes' message rates."""

import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.serialization import deserialize_message, serialize_message
from std_srvs.srv import Trigger

from comanip import messages as m
from comanip.benchmarks.rows import Row, Run
from comanip.control.stages.authority import Authority
from comanip.control.stages.state_estimator import StateEstimator
from comanip.messages.state import compute_state
from comanip.messages.topics import STRING, TOPICS, Delivery
from comanip.ros.clients.live_run import start_live_run
from comanip.ros.hardware.controller_link import POSE, make_pose_template
from comanip.ros.runtime.interfaces import make_ros, qos, ros_class
from comanip.ros.runtime.loop import Loop
from comanip.ros.runtime.node import ComanipNode
from comanip.ros.runtime.path_bytes import serialise_path
from comanip.ros.runtime.streams import make_writer

WORTH_LOAD, WORTH_DELAY = 5, 1  # % of a core and ms, that a hand-made part must save
SAMPLE_RATE = 1000  # Hz
PAUSE = 0.002  # s before each timed call: a node's code also runs after a sleep, on cold caches


def measure(run: Run) -> Iterator[Row]:
    count = run.count(300, 10)
    with tempfile.TemporaryDirectory() as logs, start_live_run([], run.config, Path(logs)) as live:
        yield from _compare("Waiting for messages", _time_loops(live.observer, count))
        yield from _compare("The streams' messages", _time_streams(live.observer, count))
        plain, ours = 1e3 * _time_path(live.observer, count)
    yield Row("A plan to bytes and back, plain rclpy", "ms", plain)
    yield Row("A plan to bytes and back, saved", "ms", plain - ours, at_least=WORTH_DELAY)


def _compare(name: str, shares: Any) -> Iterator[Row]:
    plain, ours = 100 * shares
    yield Row(f"{name}, plain rclpy", "% core", plain)
    yield Row(f"{name}, saved", "% core", plain - ours, at_least=WORTH_LOAD)


def _time(count: int, *calls: Callable[[], object]) -> Any:
    """Each call's median processor time in s. They take turns."""
    spent = np.zeros((count, len(calls)))
    for row in spent:
        for index, call in enumerate(calls):
            time.sleep(PAUSE)
            began = time.thread_time()
            call()
            row[index] = time.thread_time() - began
    return np.median(spent, axis=0)


def _time_loops(observer: ComanipNode, count: int) -> Any:
    """Only the two nodes that each sample or state wakes, with as many topics and services."""
    shares = np.zeros(2)
    for stage, services, rate in (
        (StateEstimator, 0, SAMPLE_RATE),
        (Authority, len(m.Request), observer.config.task.rate),
    ):
        nodes = [Node(f"bench_{i}", context=observer.context) for i in range(2)]
        plain, ours = (_equip(node, len(stage.inputs), services) for node in nodes)
        executor, loop = SingleThreadedExecutor(context=observer.context), Loop(nodes[1])
        executor.add_node(nodes[0])
        calls = (
            lambda send=plain, turn=executor.spin_once: (send(), turn(1.0)),
            lambda send=ours, turn=loop.turn: (send(), turn(1.0)),
        )
        shares += rate * _time(count, *calls)
        for node in nodes:
            node.destroy_node()
    return shares


def _equip(node: Node, topics: int, services: int) -> Callable[[], object]:
    """Returns what sends the node one message."""
    text, delivery = ros_class(STRING), qos(Delivery.STREAM)
    for index in range(topics):
        node.create_subscription(text, f"~/topic_{index}", lambda _: None, delivery, raw=True)
    for index in range(services):
        node.create_service(Trigger, f"~/service_{index}", lambda _, reply: reply)
    publisher, raw = node.create_publisher(text, "~/topic_0", delivery), serialize_message(text())
    return lambda: publisher.publish(raw)


def _time_streams(node: ComanipNode, count: int) -> Any:
    """All that the four nodes write and read for one command."""
    arm, encoder, still = node.arm, node.encoder, np.zeros(len(node.arm.ready))
    state = compute_state(arm, 1.0, arm.ready, still)
    command = m.Command(1.0, state.position, state.orientation, np.ones(6))
    sample, wrench = (
        m.JointSample(1.0, arm.joint_names, arm.ready, still),
        m.WrenchSample(1.0, np.ones(3), np.ones(3)),
    )
    raws = [
        (type(x), serialize_message(TOPICS[type(x)].encode(encoder, x)))
        for x in (sample, wrench, state, state, command)
    ]
    decoders = {kind: node.make_decoder(kind) for kind, _ in raws}
    writers = [(make_writer(encoder, x), x) for x in (state, command)]
    pose_template = make_pose_template(encoder)

    def plain() -> None:
        for kind, raw in raws:
            TOPICS[kind].decode(deserialize_message(raw, ros_class(TOPICS[kind].ros_type)), arm)
        for _, message in writers:
            serialize_message(TOPICS[type(message)].encode(encoder, message))
        pose = encoder.pose(command.position, command.orientation)
        serialize_message(make_ros(POSE, header=encoder.header(1.0), pose=pose))

    def ours() -> None:
        for kind, raw in raws:
            decoders[kind](raw)
        for write, message in writers:
            write(message)
        pose_template.fill(1.0, command.position.tolist() + command.orientation.tolist())

    return node.config.task.rate * _time(count, plain, ours)


def _time_path(node: ComanipNode, count: int) -> Any:
    points, topic = node.config.planner.steps + 1, TOPICS[m.Path]
    path = m.Path(1.0, np.linspace(0, 1, points), *np.ones((3, points, 3)))
    decode = node.make_decoder(m.Path)

    def plain() -> None:
        raw = serialize_message(topic.encode(node.encoder, path))
        topic.decode(deserialize_message(raw, ros_class(topic.ros_type)))

    return _time(count, plain, lambda: decode(serialise_path(node.encoder, path)))
