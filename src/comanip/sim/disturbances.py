"""Faults that can be played on the rig, and when they happen."""

import math
from dataclasses import dataclass

from pydantic import Field, ValidationError

from comanip.errors import ConfigError
from comanip.messages import Phase
from comanip.settings.declaration import Section, Vector3


class Conditions(Section):
    """What is wrong at the moment."""

    push: Vector3 = (0.0, 0.0, 0.0)  # N on the hand, besides the person's grip
    twist: Vector3 = (0.0, 0.0, 0.0)  # N·m on the hand
    let_go: bool = False
    load_error: float = Field(default=0.0, ge=-100, le=100)  # kg, true less declared
    delay: float = Field(default=0.0, ge=0)  # s from a command to the controller
    ignores_targets: bool = False
    service_hangs: bool = False
    state_lost: bool = False
    state_nan: bool = False
    shuffled_names: bool = False
    fingers: bool = False
    no_velocities: bool = False
    held_samples: int = Field(default=1, ge=1, le=10_000)  # samples that share one reading
    second_publisher: float = Field(default=0.0, ge=0, le=10)  # s by which its samples lag
    stamp_offset: float = 0.0  # s, the robot's clock less the simulation's
    fixed_stamp: float | None = Field(default=None, ge=0, lt=2**31)  # s, on every sample
    wrench_bias: Vector3 = (0.0, 0.0, 0.0)  # N
    wrench_zero: bool = False
    flipping_quaternions: bool = False
    gripper_fails: bool = False


class Disturbance(Conditions):
    """Conditions that hold for a while. Those that are not given stay as they are."""

    guide: Vector3 | None = None  # m; the person moves the hand this far, and holds it there
    slip: bool = False  # the box drops from the fingers
    reflex: bool = False  # trips the robot's reflex as it begins
    recover: bool = False  # recovers from one, and reactivates the controller
    when: Phase | None = None  # the next time in this phase; None means now
    after: float = Field(default=0.0, ge=0)  # s from then
    duration: float | None = Field(default=None, gt=0)  # s; None means for good


def parse_disturbance(text: str) -> Disturbance:
    try:
        return Disturbance.model_validate_json(text)
    except ValidationError as error:
        problem = error.errors()[0]
        raise ConfigError(
            f"Cannot play the disturbance {text}: {'.'.join(map(str, problem['loc'])) or 'JSON'}: "
            f"{problem['msg']}. The keys are {', '.join(Disturbance.model_fields)}."
        ) from error


@dataclass
class _Entry:
    disturbance: Disturbance
    begins: float = math.inf
    begun: bool = False

    @property
    def ends(self) -> float:
        return self.begins + (self.disturbance.duration or math.inf)


class Schedule:
    """The disturbances to come and under way. Where two disagree, the later added wins."""

    def __init__(self, usual: Conditions) -> None:
        self._usual = usual
        self._entries: list[_Entry] = []
        self._phase: Phase | None = None
        self.next_change = math.inf

    def add(self, disturbance: Disturbance, now: float) -> None:
        self._entries.append(_Entry(disturbance))
        self.note_phase(self._phase, now)

    def note_phase(self, phase: Phase | None, now: float) -> None:
        self._phase = phase
        for entry in self._entries:
            if entry.begins == math.inf and entry.disturbance.when in (None, phase):
                entry.begins = now + entry.disturbance.after
                self.next_change = min(self.next_change, entry.begins)

    def advance(self, now: float) -> tuple[Conditions, list[Disturbance]]:
        """The conditions from now until `next_change`, and the disturbances that begin now."""
        values: dict[str, object] = {}
        beginning = []
        for entry in self._entries:
            if entry.begins <= now and not entry.begun:
                entry.begun = True
                beginning.append(entry.disturbance)
            if entry.begins <= now < entry.ends:
                given = entry.disturbance.model_fields_set & Conditions.model_fields.keys()
                values |= {name: getattr(entry.disturbance, name) for name in given}
        self._entries = [entry for entry in self._entries if entry.ends > now]
        changes = (entry.begins if entry.begins > now else entry.ends for entry in self._entries)
        self.next_change = min(changes, default=math.inf)
        return self._usual.model_copy(update=values), beginning
