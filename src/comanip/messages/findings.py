"""What a check of a live system says."""

from dataclasses import dataclass
from enum import IntEnum


class Level(IntEnum):
    """The levels of diagnostic_msgs. An error stops the arm from being armed."""

    OK = 0
    WARN = 1
    ERROR = 2


@dataclass(frozen=True, slots=True)
class Finding:
    """Unless all is well, the message says how to mend it."""

    check: str
    level: Level
    message: str


STATE_RATE = "state rate"
STATE_QOS = "state QoS"
JOINT_NAMES = "joint names"
FRAMES = "frames"
CONTROLLER = "controller"
RIVAL = "rival publisher"
SETTINGS = "controller settings"
STILLNESS = "stillness"
PAYLOAD = "payload"
ROBOT_MODE = "robot mode"
FOLLOWING = "follows targets"
LAST_RELEASE = "last release"

# In the wrong frame even a hold runs away, so nothing is sent until these pass.
BEFORE_COMMANDING = frozenset({CONTROLLER, FRAMES})
# Nor is a controller taken over that someone else commands, or that moves the arm by itself.
BEFORE_FIRST_COMMAND = BEFORE_COMMANDING | {RIVAL, STILLNESS}
# The others concern an arm at rest, or what `authority` watches far more closely itself.
WHILE_ARMED = BEFORE_COMMANDING | {RIVAL, SETTINGS, ROBOT_MODE}
