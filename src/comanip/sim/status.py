"""How far a simulated experiment has got, and the simulator's own topics."""

import math
from dataclasses import dataclass

from comanip.messages.checks import read_record
from comanip.messages.encoding import Encoder
from comanip.messages.topics import STRING, Delivery, Topic

STATUS_TOPIC = "comanip/sim/status"  # latched; a SimStatus as JSON in a String
DISTURB_TOPIC = "comanip/sim/disturb"  # reliable; a Disturbance as JSON in a String
# Reliable; the time, the hand's position and velocity, and the controller's rest position and
# stiffness, as 13 numbers. It goes on while the robot's state is silent.
TRUTH_TOPIC = "comanip/sim/truth"


@dataclass(frozen=True)
class TimeLimit:
    """Simulated time stands still at `until`, and does not wait for the nodes in `without`."""

    until: float = math.inf
    without: tuple[str, ...] = ()


@dataclass(frozen=True)
class SimStatus:
    """`problem` says why the experiment cannot go on. It is empty while it can."""

    played: int
    trials: int
    finished: bool
    problem: str = ""


def _make_topic(name: str, kind: type) -> Topic:
    return Topic(
        name, STRING, Delivery.LATCHED, Encoder.record, lambda ros, _: read_record(kind, ros.data)
    )


STATUS = _make_topic(STATUS_TOPIC, SimStatus)
TIME_LIMIT = _make_topic("comanip/sim/time_limit", TimeLimit)
