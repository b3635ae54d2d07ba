"""What the stages say to each other.

Units are SI. Cartesian values are in the frame that the controller uses, quaternions are
(x, y, z, w), and a stamp is in seconds on the robot's clock.
"""

import math
from collections.abc import Collection
from dataclasses import dataclass, field
from enum import Enum
from typing import Annotated, ClassVar, Literal

import numpy as np

from comanip.arrays import Array, freeze

# Arrays, with the shape that `checks` holds them to. None is a length that the fields share.
Vector = Annotated[Array, (3,)]
Quaternion = Annotated[Array, (4,)]
Spatial = Annotated[Array, (6,)]  # along x, y and z, then about them
Covariance = Annotated[Array, (3, 3)]
Series = Annotated[Array, (None,)]
Vectors = Annotated[Array, (None, 3)]
MAY_BE_NAN = "may be NaN"

ZERO = freeze(np.zeros(3))
NO_WRENCH = freeze(np.zeros(6))
UNREPORTED = freeze(np.empty(0))


class Immutable:
    """A message's arrays are read-only, so that one reader cannot change what another sees."""

    __slots__ = ()
    _arrays: ClassVar[list[str]] = []

    def __init_subclass__(cls) -> None:
        hints = {name: getattr(x, "__origin__", None) for name, x in cls.__annotations__.items()}
        cls._arrays = [name for name, hint in hints.items() if hint in (Array, np.ndarray)]

    def __post_init__(self) -> None:
        for name in self._arrays:
            if type(value := getattr(self, name)) is np.ndarray:
                value.setflags(False)  # type: ignore[call-arg]  # A keyword takes longer.


class Phase(str, Enum):
    """What `authority` is doing. The other stages act only in the phases that concern them."""

    DISARMED = "disarmed"  # holds its place softly, and can be dragged
    ARMING = "arming"  # holds its place, and weighs what the hand carries
    READY = "ready"  # limp, waiting for a reach
    OBSERVING = "observing"  # limp, waiting for a goal and a plan
    ASSISTING = "assisting"  # the synchronised task
    LEADING = "leading"  # the hand-over task, up to the transition point
    RELEASED = "released"  # limp until the hand rests
    RETURNING = "returning"  # moving slowly back to the start
    GRASPING = "grasping"  # holds its place while the gripper closes
    WEIGHING = "weighing"  # takes up a new load, and weighs it
    LOWERING = "lowering"  # gives the load's weight to the table
    OPENING = "opening"  # holds its place while the gripper opens
    CALIBRATING = "calibrating"  # sways slowly, for `comanip calibrate`


PLANNING_PHASES = frozenset({Phase.OBSERVING, Phase.ASSISTING, Phase.LEADING})
TRIAL_PHASES = PLANNING_PHASES | {Phase.RELEASED}


class Reason(str, Enum):
    """Why a pull ended, for programs. A `Release` also says it in words."""

    UNKNOWN = "unknown"  # in a bag from before reasons were stored
    RESTED = "rested"
    TRANSITION = "transition"
    COMPLETE = "complete"
    YIELDED = "yielded"
    STALLED = "stalled"
    NO_PLAN = "no_plan"
    LAPSE = "lapse"  # the state or a node was late for a moment
    LOAD = "load"  # it changed, was refused, or the gripper failed
    MID_AIR = "mid_air"  # the gripper stays closed, since nothing would take the load
    OPERATOR = "operator"
    FAULT = "fault"


class Request(str, Enum):
    """What an operator can ask of `authority`. Each is a service of the same name."""

    ARM = "arm"
    DISARM = "disarm"
    STOP = "stop"  # end the trial, and stay armed
    START_HANDOVER = "start_handover"
    RETURN_TO_START = "return_to_start"
    GRASP = "grasp"
    RELEASE = "release"  # set the load down, and open the gripper
    CALIBRATE = "calibrate"


@dataclass(frozen=True, slots=True)
class JointSample(Immutable):
    """Joint positions as the robot names and orders them, and their speeds if it reports them."""

    stamp: float
    names: tuple[str, ...]
    position: Array
    velocity: Array = field(default_factory=lambda: UNREPORTED)


@dataclass(frozen=True, slots=True)
class WrenchSample(Immutable):
    """The robot's own, biased estimate of what acts on its hand. All zeros mean that it has none.

    A Franka reports the opposite, its own push. As there, the axes are those of the arm's base
    link, and the torque is about that link's origin, not about the hand.
    """

    stamp: float
    force: Vector
    torque: Vector


@dataclass(frozen=True, slots=True)
class State(Immutable):
    """The filtered joints, in the model's order, and the hand that follows from them.

    `force` and `torque` are what people and contacts put on the hand. `force_spread` is the
    standard deviation of that force's error, in N.
    """

    stamp: float
    q: Series
    dq: Series
    position: Vector
    orientation: Quaternion
    velocity: Vector
    angular_velocity: Vector
    force: Vector = field(default_factory=lambda: ZERO)
    torque: Vector = field(default_factory=lambda: ZERO)
    force_spread: float = math.inf


@dataclass(frozen=True, slots=True)
class Load(Immutable):
    """What the hand carries beyond the declared payload. A missing payload has a negative mass.

    `moment` is the mass times its centre, in the tip's frame. `weighed_at` is the stamp at which
    weighing ended, with nobody touching the arm, or -1.
    """

    mass: float = 0.0
    moment: Vector = field(default_factory=lambda: ZERO)
    weighed_at: float = -1.0


@dataclass(frozen=True, slots=True)
class Onset(Immutable):
    """Where and when the hand began to move. The stamp names the trial."""

    stamp: float
    position: Vector


@dataclass(frozen=True, slots=True)
class Start(Immutable):
    """A hand-over begun by request. It names the trial in the onset's place."""

    stamp: float
    position: Vector


@dataclass(frozen=True, slots=True)
class Rest(Immutable):
    """Where and when the hand came to rest."""

    stamp: float
    position: Vector


@dataclass(frozen=True, slots=True)
class KnownGoals(Immutable):
    """The goals that a reach may head for: positions (n, 3) and full widths (n,).

    They are numbered from 1, and one without a name is called by its number. A row of
    `orientations` (n, 4) is NaN where the goal has none.
    """

    positions: Vectors
    widths: Series
    names: tuple[str, ...] = ()
    orientations: Annotated[Array, (None, 4), MAY_BE_NAN] = field(
        default_factory=lambda: UNREPORTED
    )

    def __post_init__(self) -> None:
        count = len(self.widths)
        if not self.names:
            object.__setattr__(self, "names", tuple(str(index + 1) for index in range(count)))
        if not self.orientations.size:
            object.__setattr__(self, "orientations", np.full((count, 4), np.nan))
        Immutable.__post_init__(self)

    def without(self, indices: Collection[int]) -> "KnownGoals":
        kept = [index for index in range(len(self.names)) if index not in indices]
        names = tuple(self.names[index] for index in kept)
        return KnownGoals(self.positions[kept], self.widths[kept], names, self.orientations[kept])


@dataclass(frozen=True, slots=True)
class Guess(Immutable):
    """A rough idea of the next trial's goal. An empty `frame` is the controller's."""

    position: Vector
    covariance: Covariance
    frame: str = ""


@dataclass(frozen=True, slots=True)
class NextGoal:
    """Where a hand-over would lead if it were requested now, or else why it would be refused."""

    position: tuple[float, ...] = ()
    problem: str = ""


@dataclass(frozen=True, slots=True)
class Home(Immutable):
    """Where the arm returns to from now on, in place of where it was armed."""

    position: Vector


@dataclass(frozen=True, slots=True)
class Goal(Immutable):
    """The estimated goal, stamped with the last sample used."""

    stamp: float
    position: Vector
    covariance: Covariance


@dataclass(frozen=True, slots=True)
class GoalProbabilities(Immutable):
    """One probability per known goal, then one for a goal that is not on the list."""

    values: Series


@dataclass(frozen=True, slots=True)
class GoalLikelihoods(Immutable):
    """Outside evidence, such as gaze: one value per known goal, and optionally one for any other.

    Only their ratios matter. Each message takes the place of the last.
    """

    values: Series


@dataclass(frozen=True, slots=True)
class Pace:
    """How fast the person moves, as a share of the motor model's speed. It precedes its goal."""

    value: float


@dataclass(frozen=True, slots=True)
class Path(Immutable):
    """The hand's planned motion. `t` counts from the stamp, which is that of its goal."""

    stamp: float
    t: Series
    position: Vectors
    velocity: Vectors
    acceleration: Vectors


@dataclass(frozen=True, slots=True)
class Transition(Immutable):
    """Where the person takes over, on the path with the same stamp."""

    stamp: float
    position: Vector


@dataclass(frozen=True, slots=True)
class Solve:
    """How the solve for the goal with this stamp went. `error` is empty if it gave a path."""

    stamp: float
    solve_ms: float
    error: str = ""


@dataclass(frozen=True, slots=True)
class Command(Immutable):
    """The controller's rest pose, and its stiffness along x, y, z, then about them.

    `support` is the force and torque that carry a load of which the robot was not told.
    """

    stamp: float
    position: Vector
    orientation: Quaternion
    stiffness: Spatial
    support: Spatial = field(default_factory=lambda: NO_WRENCH)


@dataclass(frozen=True, slots=True)
class Release:
    """Why the spring stopped pulling. After a fault the arm stays disarmed."""

    stamp: float
    cause: str
    fault: bool
    reason: Reason = Reason.UNKNOWN

    @property
    def aborted(self) -> bool:
        """Whether the motion was cut short against the operator's wish."""
        return self.fault or self.reason in (Reason.YIELDED, Reason.STALLED)


@dataclass(frozen=True, slots=True)
class GripRequest:
    """`authority`'s word to the gripper: close, or open."""

    close: bool


@dataclass(frozen=True, slots=True)
class Grip:
    """A gripper's word that it has taken a load, or has none.

    `problem` says why that is not what was asked: the gripper failed, or the load is lost.
    """

    holding: bool
    problem: str = ""


@dataclass(frozen=True, slots=True)
class Fault:
    """A reason for `authority` to release and disarm, with the way out."""

    cause: str


@dataclass(frozen=True, slots=True)
class Readiness:
    """Whether a request to arm would get past the checks now, and if not, why."""

    can_arm: bool
    obstacle: str = ""


@dataclass(frozen=True, slots=True)
class Heartbeat:
    """A sign of life from the named node."""

    node: str


@dataclass(frozen=True, slots=True)
class StrategyChoice:
    """The strategy that `authority` runs, which the other stages follow."""

    name: str


@dataclass(frozen=True, slots=True)
class TaskChoice:
    """The task that `authority` runs, which the other stages follow."""

    name: str


@dataclass(frozen=True, slots=True)
class Tick:
    """Time for a command. `now` is on the local clock, which may be far from the robot's."""

    now: float


@dataclass(frozen=True, slots=True)
class PersonForce(Immutable):
    """The force that the person puts on the hand. For reports only: no stage acts on it."""

    stamp: float
    force: Vector


@dataclass(frozen=True, slots=True)
class TrueGoal(Immutable):
    """Where a simulated person is about to go. For reports only: no stage sees it."""

    stamp: float
    position: Vector
    width: float
    until: float = math.inf  # the stamp at which a recording ends, and scoring with it


@dataclass(frozen=True, slots=True)
class TrueCarry:
    """How a simulated carry really went. For reports only: no stage sees it.

    `seated` is None where the engine has no fixture. `impulse` and `duration` are the person's,
    from lifting the box until it is down.
    """

    stamp: float
    mass: float
    seated: bool | None
    turn_error: float
    jump: float
    impulse: float
    duration: float


@dataclass(frozen=True, slots=True)
class Labels:
    """Whose trials follow, and under which condition."""

    participant: str
    condition: str


@dataclass(frozen=True, slots=True)
class Discard:
    """The operator's word that the trial with this stamp does not count."""

    stamp: float


@dataclass(frozen=True, slots=True)
class Cue:
    """What the participant is to do now. A reach is scored against it, and no stage sees it.

    `trial` counts from 1 through the participant's protocol, and `attempt` its repetitions.
    """

    prompt: Literal["wait", "reach", "follow", "rest", "done"]  # follow: the robot leads there
    goal: str = ""
    position: tuple[float, float, float] = (0.0, 0.0, 0.0)
    width: float = 0.0
    block: int = 0
    trial: int = 0
    attempt: int = 0
    practice: bool = False

    @property
    def has_goal(self) -> bool:
        return self.prompt in ("reach", "follow")


@dataclass(frozen=True, slots=True)
class DiscardAttempt:
    """An attempt at a protocol's trial does not count, in whichever bag it is."""

    participant: str
    trial: int
    attempt: int
