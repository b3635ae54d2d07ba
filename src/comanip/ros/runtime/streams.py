"""Our messages to and from the bytes of the fast topics, through templates."""

import copy
from collections import deque
from collections.abc import Callable
from typing import Any

import numpy as np

from comanip.arrays import Array
from comanip.messages import Command, JointSample, State, WrenchSample
from comanip.messages.checks import check
from comanip.messages.encoding import Encoder
from comanip.messages.layout import Layout
from comanip.messages.topics import JOINT_STATE, TOPICS
from comanip.ros.runtime.template import COUNT, MessageTemplate

WRITTEN = (State, Command, WrenchSample)
READ = (*WRITTEN, JointSample)
SHAPES = 3  # that one topic may carry by turns, as when a gripper shares the arm's
LEARNING_GAP = 100  # unknown messages, from one whose shape is learned to the next

Reader = Callable[[bytes], tuple[float, list[float]] | None]
Unpacker = Callable[[float, list[float]], Any]


def make_writer(encoder: Encoder, example: object) -> Callable[[Any], bytes]:
    """For messages of the same type and size."""
    layout, topic = Layout.of(example), TOPICS[type(example)]
    template = MessageTemplate(
        lambda t, x: topic.encode(encoder, layout.mark(t, x)),
        len(layout.names),
        2 * COUNT if topic.ros_type == JOINT_STATE else 0,
    )
    return lambda message: template.fill(message.stamp, layout.pack(message))


class StreamReader:
    """Reads one topic's messages, once rclpy has read one of the same shape."""

    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder
        self._shapes: deque[tuple[Reader, Unpacker]] = deque(maxlen=SHAPES)
        self._unknown = 0

    def read(self, raw: bytes) -> Any:
        """The checked message, or None if its shape is not known."""
        for read, unpack in self._shapes:
            if found := read(raw):
                return unpack(*found)
        return None

    def learn(self, message: object, ros: Any, raw: bytes) -> None:
        """From one message as ours, as rclpy's, and as it came."""
        self._unknown += 1
        if self._unknown % LEARNING_GAP != 1:
            return
        if isinstance(message, JointSample):
            self._learn_joints(message, ros, raw)
            return
        layout = Layout.of(message)

        def encode(ours: object) -> Any:
            encoded = TOPICS[layout.kind].encode(self._encoder, ours)
            encoded.header = ros.header
            return encoded

        if encode(message) == ros:
            template = MessageTemplate(lambda t, x: encode(layout.mark(t, x)), len(layout.names))
            self._shapes.appendleft((template.make_reader(raw), layout.unpack))

    def _learn_joints(self, sample: JointSample, ros: Any, raw: bytes) -> None:
        first = len(ros.position)
        second = first + len(ros.velocity)

        def mark(_: float, marks: Array) -> Any:
            marked = copy.copy(ros)
            parts = np.split(marks, (first, second))
            marked.position, marked.velocity, marked.effort = (part.tolist() for part in parts)
            return marked

        def unpack(stamp: float, values: list[float]) -> JointSample:
            numbers = np.array(values)
            return check(JointSample(stamp, sample.names, numbers[:first], numbers[first:second]))

        template = MessageTemplate(mark, second + len(ros.effort))
        self._shapes.appendleft((template.make_reader(raw), unpack))
