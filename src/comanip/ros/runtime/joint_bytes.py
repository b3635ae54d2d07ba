"""Joint samples from serialised JointStates, without decoding the same names again and again."""

import numpy as np
from rclpy.serialization import deserialize_message

from comanip.messages import JointSample
from comanip.messages.encoding import decode_joint_sample, peek_stamp
from comanip.messages.topics import JOINT_STATE
from comanip.ros.runtime.interfaces import ros_class
from comanip.ros.runtime.path_bytes import LITTLE_ENDIAN_CDR, skip_text

AFTER_STAMP = 12  # bytes


class JointReader:
    """rclpy decodes a message only if its frame or names differ from those of the last one."""

    def __init__(self) -> None:
        self._head = b""  # from the frame to the number of positions
        self._names: tuple[str, ...] = ()
        self._count = self._start = 0

    def read(self, raw: bytes) -> JointSample:
        is_whole = len(raw) >= self._start + 8 * self._count
        if self._head and is_whole and raw.startswith(self._head, AFTER_STAMP):
            position = np.frombuffer(raw, "<f8", self._count, self._start)
            return JointSample(peek_stamp(raw), self._names, position)
        sample = decode_joint_sample(deserialize_message(raw, ros_class(JOINT_STATE)))
        if raw.startswith(LITTLE_ENDIAN_CDR[:2]):
            end = skip_text(raw, AFTER_STAMP) + 4
            for _ in sample.names:
                end = skip_text(raw, end)
            self._head, self._start = raw[AFTER_STAMP : end + 4], end + 4 + -end % 8
            self._names, self._count = sample.names, len(sample.position)
        return sample
