"""A plan as the serialised MultiDOFJointTrajectory, straight from and to arrays.

As rclpy's objects its fifty points take 3.5 ms from the planner to `authority`: more than the
solve. The layout is little-endian CDR, which aligns each number from the message's fifth byte on.
"""

import struct

import numpy as np

from comanip.messages import Path
from comanip.messages.encoding import NO_TURN, Encoder, peek_stamp

LITTLE_ENDIAN_CDR = b"\0\1\0\0"
_COUNT = struct.Struct("<I")
# From a point's first number to the next point's. Each count is that of the sequence after it.
_POINT = np.dtype(
    [
        ("position", "<f8", 3), ("orientation", "<f8", 4),
        ("velocity_count", "<u4"), ("", "V4"), ("velocity", "<f8", 3), ("", "V24"),
        ("acceleration_count", "<u4"), ("", "V4"), ("acceleration", "<f8", 3), ("", "V24"),
        ("sec", "<i4"), ("nanosec", "<u4"),
        ("transform_count", "<u4"), ("", "V4"),
    ]
)  # fmt: skip
_AFTER_LAST_POINT = 8  # bytes of _POINT that the last one lacks


def serialise_path(encoder: Encoder, path: Path) -> bytes:
    points = np.zeros(len(path.t), _POINT)
    points["position"], points["orientation"] = path.position, NO_TURN
    points["velocity"], points["acceleration"] = path.velocity, path.acceleration
    points["sec"], points["nanosec"] = np.divmod(np.rint(1e9 * path.t).astype(np.int64), 10**9)
    points["velocity_count"] = points["acceleration_count"] = points["transform_count"] = 1
    stamp, arm = encoder.time(path.stamp), encoder.arm
    head = (
        struct.pack("<iI", stamp.sec, stamp.nanosec)
        + _text(arm.root_frame)
        + _COUNT.pack(1)
        + _text(arm.tip_frame)
        + struct.pack("<II", len(points), min(1, len(points)))
    )
    padding = bytes(-len(head) % 8)
    return LITTLE_ENDIAN_CDR + head + padding + points.tobytes()[:-_AFTER_LAST_POINT]


def deserialise_path(raw: bytes) -> Path | None:
    """None for a trajectory of another shape than ours, which rclpy must read."""
    frame_end = skip_text(raw, 12)
    if not raw.startswith(LITTLE_ENDIAN_CDR[:2]) or _COUNT.unpack_from(raw, frame_end) != (1,):
        return None
    names_end = skip_text(raw, frame_end + 4)
    (count,) = _COUNT.unpack_from(raw, names_end)
    start = names_end + 8 + (4 - names_end) % 8
    body = raw[start:] + bytes(_AFTER_LAST_POINT)
    if not count or len(body) // _POINT.itemsize != count or raw[names_end + 4] != 1:
        return None
    points = np.frombuffer(body, _POINT, count)
    counts = (
        points["velocity_count"],
        points["acceleration_count"],
        points["transform_count"][:-1],
    )
    if np.any(np.concatenate(counts) != 1):
        return None
    columns = (points[name].copy() for name in ("position", "velocity", "acceleration"))
    return Path(peek_stamp(raw), points["sec"] + points["nanosec"] / 1e9, *columns)


def _text(text: str) -> bytes:
    data = text.encode() + b"\0"
    return _COUNT.pack(len(data)) + data + bytes(-len(data) % 4)


def skip_text(raw: bytes, offset: int) -> int:
    (length,) = _COUNT.unpack_from(raw, offset)
    return offset + 4 + length + -length % 4
