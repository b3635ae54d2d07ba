"""What the arm carries, and what the gripper holds."""

from comanip.arrays import Array
from comanip.config import Config
from comanip.control.load.weight import compute_weight
from comanip.messages import Command, GripRequest, Load
from comanip.model import GRAVITY

SPRING_SHARE = 0.6  # of limits.max_force, for a controller that must carry with its spring
MASS_ERROR = 0.1  # kg by which a weighing may be off


class Carrier:
    """`load` is what the arm bears now. The other stages know of `announced`."""

    def __init__(self, config: Config) -> None:
        self.load = self.announced = Load()
        self.empty = Load()  # what is left to carry when the gripper holds nothing
        self.holding = False
        self.may_have_changed = False  # The force looks like that, but may yet prove a tap.
        self.relief = 0.0  # N less to bear meanwhile
        self.last_command: Command | None = None
        self.outbox: list[object] = [self.load]  # The others may know of an earlier one.
        limits, declared = config.limits, config.robot.payload_mass
        self.lightest = -declared - MASS_ERROR  # kg; to be lighter it must be lifted
        self.heaviest = max(limits.max_load - declared, MASS_ERROR)
        self.bound = "limits.max_load"
        by_spring = SPRING_SHARE * limits.max_force / GRAVITY
        if not config.controller.support_topic and by_spring < self.heaviest:
            self.heaviest, self.bound = by_spring, "limits.max_force, with this controller,"

    def announce(self, load: Load) -> None:
        """Carry this load from now on."""
        self.load = self.announced = load
        self.outbox.append(load)

    def add_force(self, upwards: float) -> float:
        """Bear this many newtons more, for now, or as many as a load can explain. Returns those."""
        before = self.load
        mass = min(max(before.mass + upwards / GRAVITY, self.lightest), self.heaviest)
        self.load = Load(mass, before.moment)
        return GRAVITY * (mass - before.mass)

    def ask_gripper(self, close: bool) -> None:
        self.outbox.append(GripRequest(close))

    def compute_support(self, orientation: Array, wrist_torque: Array | None) -> Array:
        support = -compute_weight(self.load, orientation)
        support[2] -= self.relief
        if wrist_torque is not None:
            support[3:5] += wrist_torque
        return support
