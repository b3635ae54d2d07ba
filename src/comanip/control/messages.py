"""What the stages say to each other.

Units are SI. Cartesian values are in the frame that the controller uses, quaternions are
(x, y, z, w), and a stamp is in seconds on the robot's clock.
"""

import math
from dataclasses import dataclass
from enum import Enum

from comanip.arrays import Array


class Phase(str, Enum):
    """What `authority` is doing. The other stages act only in the phases that concern them."""

    DISARMED = "disarmed"  # holds its place softly, and can be dragged
    ARMING = "arming"  # lets go gradually, and watches for an undeclared load
    READY = "ready"  # limp, waiting for a reach
    OBSERVING = "observing"  # limp, waiting for a goal and a plan
    ASSISTING = "assisting"  # the synchronised task
    LEADING = "leading"  # the hand-over task, up to the transition point
    RELEASED = "released"  # limp until the hand rests
    RETURNING = "returning"  # moving slowly back to the start


PLANNING_PHASES = frozenset({Phase.OBSERVING, Phase.ASSISTING, Phase.LEADING})
TRIAL_PHASES = PLANNING_PHASES | {Phase.RELEASED}


class Request(str, Enum):
    """What an operator can ask of `authority`. Each is a service of the same name."""

    ARM = "arm"
    DISARM = "disarm"
    STOP = "stop"  # end the trial, and stay armed
    START_HANDOVER = "start_handover"
    RETURN_TO_START = "return_to_start"


@dataclass(frozen=True, slots=True)
class JointSample:
    """Joint positions as the robot names and orders them."""

    stamp: float
    names: tuple[str, ...]
    position: Array


@dataclass(frozen=True, slots=True)
class State:
    """The filtered joints, in the model's order, and the hand that follows from them."""

    stamp: float
    q: Array
    dq: Array
    position: Array
    orientation: Array
    velocity: Array
    angular_velocity: Array


@dataclass(frozen=True, slots=True)
class Onset:
    """Where and when the hand began to move. The stamp names the trial."""

    stamp: float
    position: Array


@dataclass(frozen=True, slots=True)
class Start:
    """A hand-over begun by request. It names the trial in the onset's place."""

    stamp: float
    position: Array


@dataclass(frozen=True, slots=True)
class Rest:
    """Where and when the hand came to rest."""

    stamp: float
    position: Array


@dataclass(frozen=True, slots=True)
class KnownGoals:
    """The goals that a reach may head for: positions (n, 3) and full widths (n,)."""

    positions: Array
    widths: Array


@dataclass(frozen=True, slots=True)
class Guess:
    """A rough idea of the next goal."""

    position: Array
    covariance: Array


@dataclass(frozen=True, slots=True)
class Goal:
    """The estimated goal, stamped with the last sample used."""

    stamp: float
    position: Array
    covariance: Array


@dataclass(frozen=True, slots=True)
class GoalProbabilities:
    """One probability per known goal, then one for a goal that is not on the list."""

    values: Array


@dataclass(frozen=True, slots=True)
class Pace:
    """How fast the person moves, as a share of the motor model's speed. It precedes its goal."""

    value: float


@dataclass(frozen=True, slots=True)
class Path:
    """The hand's planned motion. `t` counts from the stamp, which is that of its goal."""

    stamp: float
    t: Array
    position: Array
    velocity: Array
    acceleration: Array


@dataclass(frozen=True, slots=True)
class Transition:
    """Where the person takes over, on the path with the same stamp."""

    stamp: float
    position: Array


@dataclass(frozen=True, slots=True)
class Solve:
    """How the solve for the goal with this stamp went. `error` is empty if it gave a path."""

    stamp: float
    solve_ms: float
    error: str = ""


@dataclass(frozen=True, slots=True)
class Command:
    """The controller's rest pose, and its stiffness along x, y, z, then about them."""

    stamp: float
    position: Array
    orientation: Array
    stiffness: Array


@dataclass(frozen=True, slots=True)
class Release:
    """Why the spring stopped pulling. After a fault the arm stays disarmed."""

    stamp: float
    cause: str
    fault: bool


@dataclass(frozen=True, slots=True)
class Fault:
    """A reason for `authority` to release and disarm, with the way out."""

    cause: str


@dataclass(frozen=True, slots=True)
class Heartbeat:
    """A sign of life from the named node."""

    node: str


@dataclass(frozen=True, slots=True)
class StrategyChoice:
    """The strategy that `authority` runs, which the other stages follow."""

    name: str


@dataclass(frozen=True, slots=True)
class Tick:
    """Time for a command. `now` is on the local clock, which may be far from the robot's."""

    now: float


@dataclass(frozen=True, slots=True)
class PersonForce:
    """The force that the person puts on the hand. For reports only: no stage acts on it."""

    stamp: float
    force: Array


@dataclass(frozen=True, slots=True)
class TrueGoal:
    """Where a simulated person is about to go. For reports only: no stage sees it."""

    stamp: float
    position: Array
    width: float
    until: float = math.inf  # the stamp at which a recording ends, and scoring with it


@dataclass(frozen=True, slots=True)
class Labels:
    """Whose trials follow, and under which condition."""

    participant: str
    condition: str


@dataclass(frozen=True, slots=True)
class Discard:
    """The operator's word that the trial with this stamp does not count."""

    stamp: float
