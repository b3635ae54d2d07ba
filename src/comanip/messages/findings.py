"""What a check of a live system says."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum


class Level(IntEnum):
    """The levels of diagnostic_msgs. An error stops the arm from being armed.

    `UNJUDGED`, its STALE, is for a check that has no fresh data to go by.
    """

    OK = 0
    WARN = 1
    ERROR = 2
    UNJUDGED = 3


@dataclass(frozen=True, slots=True)
class Finding:
    """Unless all is well, the message says how to mend it."""

    check: str
    level: Level
    message: str


def are_passed(findings: Iterable[Finding]) -> bool:
    """Whether each was judged, and none is an error."""
    return all(finding.level <= Level.WARN for finding in findings)


STATE_RATE = "state rate"
STATE_GAPS = "state gaps"
STATE_QOS = "state QoS"
JOINT_NAMES = "joint names"
FRAMES = "frames"
CONTROLLER = "controller"
MANAGER = "controller manager"
ACTIVE = "controller active"
RIVAL = "rival publisher"
SETTINGS = "controller settings"
STILLNESS = "stillness"
PAYLOAD = "payload"
ROBOT_MODE = "robot mode"
CALIBRATION = "calibration"
RECORDER = "recorder"
FOLLOWING = "follows targets"
LAST_RELEASE = "last release"

# In the wrong frame even a hold runs away, and beside a rival no limit holds. So nothing is sent
# until these pass, and the controller is stopped if they then fail.
BEFORE_COMMANDING = frozenset({CONTROLLER, FRAMES, RIVAL})
# Nor is a controller taken over that moves the arm by itself, or that nothing could stop.
BEFORE_FIRST_COMMAND = BEFORE_COMMANDING | {STILLNESS, MANAGER}
# The others concern an arm at rest, or what `authority` watches far more closely itself.
WHILE_ARMED = BEFORE_COMMANDING | {MANAGER, SETTINGS, ROBOT_MODE, RECORDER}
# These tell of the past. `authority` meets each new gap itself.
NO_OBSTACLES = frozenset({STATE_GAPS})
