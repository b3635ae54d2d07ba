"""Where the table, the boxes and the fixture stand, and what the boxes weigh."""

import math
from dataclasses import dataclass
from typing import Protocol

import numpy as np
import pinocchio as pin

from comanip.arrays import Array
from comanip.model.arm import Arm
from comanip.settings.sim import SimSettings

# A box's frame is in the middle of its bottom. Places are in the arm's base frame, in metres.
BOX_SIZE = np.array([0.14, 0.12, 0.07])
HANDLE = np.array([0.0, 0.0, 0.1])  # where the fingers take it
LIGHTEST = 0.01  # kg; engines need a mass
TABLE_HEIGHT = 0.2
PICK_PLACE, FIXTURE_PLACE = (0.47, -0.2, TABLE_HEIGHT), (0.47, 0.2, TABLE_HEIGHT)
FIXTURE_TURN = math.radians(60)
PLAY = 0.002  # by which the fixture is wider than a box
CORNERS = np.array([(x, y, 0) for x in (-0.5, 0.5) for y in (-0.5, 0.5)]) * BOX_SIZE
SEATED_HEIGHT = 0.001  # of any corner over the fixture's floor


@dataclass(frozen=True)
class Contents:
    mass: float  # kg
    centre: Array  # m, in the box's frame


class Box(Protocol):
    """The one box that is in the scene at a time, as an engine plays it."""

    @property
    def pose(self) -> pin.SE3: ...

    def place(self, contents: Contents, pose: pin.SE3) -> None:
        """Take the last box away, and put down a new one."""

    def attach(self, tip: pin.SE3) -> None:
        """From now on it moves with the hand, as it lies to it now."""

    def detach(self) -> None: ...


def pack_boxes(settings: SimSettings) -> list[Contents]:
    """Each centre of mass is anywhere within `sim.load_offset` of the handle's axis."""
    random = np.random.default_rng([settings.seed, 4])
    boxes = []
    for mass in settings.loads:
        offset, angle = (
            settings.load_offset * math.sqrt(random.random()),
            random.uniform(0, math.tau),
        )
        centre = np.array([offset * math.cos(angle), offset * math.sin(angle), BOX_SIZE[2] / 2])
        boxes.append(Contents(max(mass, LIGHTEST), centre))
    return boxes


class Layout:
    """The poses of a box on the table and in the fixture, in the arm's root frame."""

    def __init__(self, arm: Arm) -> None:
        self.base = pin.SE3(arm.base_placement)
        self.pick = self.base * pin.SE3(np.eye(3), np.array(PICK_PLACE))
        self.fixture = self.base * pin.SE3(
            pin.rpy.rpyToMatrix(0, 0, FIXTURE_TURN), np.array(FIXTURE_PLACE)
        )
        self.grip = pin.SE3(self.base.actInv(arm.hand_placement(arm.ready)).rotation, HANDLE)

    def measure_turn_error(self, box: pin.SE3) -> float:
        """The angle between a box and the fixture, in rad."""
        return float(np.linalg.norm(pin.log3(self.fixture.actInv(box).rotation)))

    def is_down(self, box: pin.SE3) -> bool:
        """Whether it stands flat at the height of the table and of the fixture's floor."""
        return bool(self._find_corners(box)[:, 2].max() < SEATED_HEIGHT)

    def is_seated(self, box: pin.SE3) -> bool:
        inside = abs(self._find_corners(box)[:, :2]) < BOX_SIZE[:2] / 2 + PLAY
        return self.is_down(box) and bool(inside.all())

    def _find_corners(self, box: pin.SE3) -> Array:
        """Those of its bottom, in the fixture's frame."""
        relative = self.fixture.actInv(box)
        return CORNERS @ relative.rotation.T + relative.translation
