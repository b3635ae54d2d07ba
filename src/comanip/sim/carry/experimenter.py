"""The course of a carry: fetch the hand, tap to grasp, lift, turn, seat, and tap to let go."""

import math
from collections.abc import Callable, Sequence

import numpy as np
import pinocchio as pin

from comanip.arrays import Array
from comanip.config import Config
from comanip.errors import ConfigError
from comanip.messages import KnownGoals, Phase, Request, TrueCarry, TrueGoal
from comanip.settings.declaration import Vector3
from comanip.sim.carry.layout import Contents, Layout, pack_boxes
from comanip.sim.experimenter import TAKING_HOLD, Experimenter, Steps
from comanip.sim.people.subjects import Subjects
from comanip.sim.rig import Rig
from comanip.sim.scripts import Aim, Script

LIFT, HOVER = 0.09, 0.04  # m over the table on the way, and over the fixture before going down
PRESS = 0.006  # m by which the person aims under the fixture's floor
GOAL_WIDTH, ALIGNED_WIDTH = 0.02, 0.006  # m
ALIGNED_TURN, ALIGNED_SPEED = 0.04, 0.08  # rad, m/s
BLOCKED, STUCK_SPEED = 15.0, 0.005  # N, m/s: a box that stays put under this push is on the rim
TURNING_TIME = 1.2  # s
# In N; the next if one has no effect. The fixture's walls and floor take all but an upward tap.
GRASPING_TAPS = ((0.0, 14.0, 0.0), (14.0, 0.0, 0.0), (0.0, -18.0, 0.0))
RELEASING_TAPS = ((0.0, 0.0, 12.0), (0.0, 0.0, 15.0), (0.0, 0.0, 18.0))
REACTION_TIME = 0.2  # s
ANSWER_TIME = 2.5  # s that the person waits for the robot to heed a double tap
SEATING_ATTEMPTS = 4
LONGEST_MOVE = 4.0  # s
WATCHING_TIME = 0.6  # s after a release, in which a move of the hand counts as a jump


class CarryExperimenter(Experimenter):
    """Arms once. After that the person works alone: one carry for each of `sim.loads`."""

    outputs = (*Experimenter.outputs, TrueCarry)

    def __init__(self, config: Config, rig: Rig, scripts: Sequence[Script]) -> None:
        super().__init__(config, rig, scripts)
        assert rig.physics.box and rig.gripper
        self._box, self._gripper = rig.physics.box, rig.gripper
        self._layout = Layout(rig.arm)
        self._boxes = pack_boxes(config.sim) if scripts else []
        self.trials = len(self._boxes)
        # Nobody seats a box blindly along a path.
        person = "goal" if config.sim.person == "path" else config.sim.person
        subject = Subjects(config.sim.model_copy(update={"person": person})).meet("carrier")
        assert subject
        self._subject = subject
        self._up = self._layout.base.rotation[:, 2]
        self._jump = self._impulse = 0.0

    def _conduct(self) -> Steps:
        if self._boxes:
            yield from self._wait(lambda: self._was_armed, Request.ARM)
        for contents in self._boxes:
            yield from self._wait(lambda: self.phase is Phase.READY)
            yield from self._pause(self._rested - self._rig.time)
            yield from self._carry(contents)
            yield from self._pause(TAKING_HOLD)
            self._played += 1
        yield from self._wait(lambda: False, patient=True)

    def _carry(self, contents: Contents) -> Steps:
        rig, layout = self._rig, self._layout
        self._box.place(contents, layout.pick)
        self._announce_places()
        self._jump = self._impulse = 0.0
        yield from self._fetch()
        yield from self._signal(GRASPING_TAPS, Phase.GRASPING, lambda: self._gripper.holding)
        duration = 0.0
        if self._gripper.holding:
            set_off, self.reaching = rig.time, True
            yield from self._while_holding(self._seat())
            duration, self.reaching = rig.time - set_off, False
            yield from self._signal(
                RELEASING_TAPS, Phase.LOWERING, lambda: not self._gripper.holding
            )
        pose, is_free = self._box.pose, not self._gripper.holding
        seated = is_free and layout.is_seated(pose) if self._settings.physics == "mujoco" else None
        self._outbox.append(
            TrueCarry(
                rig.stamp, contents.mass, seated,
                layout.measure_turn_error(pose), self._jump, self._impulse, duration,
            )
        )  # fmt: skip
        while self._gripper.holding:
            self._problem = f"The box is still in the gripper. {self._cause}".strip()
            yield

    def _announce_places(self) -> None:
        layout = self._layout
        poses = np.array(
            [pin.SE3ToXYZQUAT(at * layout.grip) for at in (layout.pick, layout.fixture)]
        )
        widths = np.full(2, GOAL_WIDTH)
        self._outbox.append(KnownGoals(poses[:, :3], widths, ("table", "fixture"), poses[:, 3:]))

    def _fetch(self) -> Steps:
        """Bring the open hand down over the box's handle."""
        rig, grip = self._rig, self._layout.pick * self._layout.grip
        rig.physics.show_goal(grip.translation)
        if math.dist(rig.hand.position, grip.translation) < GOAL_WIDTH / 2:
            return
        if self._played:
            yield from self._move(rig.hand.position + LIFT * self._up, 0.3, until=0.5)
        rig.wrist.turn_to(grip.rotation, TURNING_TIME)
        yield from self._move(grip.translation + LIFT * self._up, 0.8, until=0.85)
        yield from self._move(grip.translation, 0.4)

    def _seat(self) -> Steps:
        rig = self._rig
        goal = self._layout.fixture * self._box.pose.actInv(rig.hand.pose)
        rig.physics.show_goal(goal.translation)
        self._outbox.append(TrueGoal(rig.stamp, goal.translation, GOAL_WIDTH))
        for _ in range(SEATING_ATTEMPTS):
            over = goal.translation + HOVER * self._up
            rise = (goal.translation - rig.hand.position) @ self._up + LIFT
            if math.dist(rig.hand.position, over) > LIFT:
                rig.wrist.turn_to(rig.hand.rotation, TURNING_TIME)
                yield from self._move(rig.hand.position + rise * self._up, 0.3, until=0.5)
                rig.wrist.turn_to(goal.rotation, TURNING_TIME)
                yield from self._move(goal.translation + LIFT * self._up, 0.8, until=0.75)
            yield from self._move(over, 0.3, width=ALIGNED_WIDTH, done=self._is_aligned)
            yield from self._move(goal.translation - PRESS * self._up, 0.3, done=self._has_landed)
            if self._layout.is_down(self._box.pose):
                return

    def _is_aligned(self) -> bool:
        box = self._layout.fixture.actInv(self._box.pose)
        is_over = math.hypot(*box.translation[:2]) < ALIGNED_WIDTH and self._is_slow(ALIGNED_SPEED)
        return is_over and self._layout.measure_turn_error(self._box.pose) < ALIGNED_TURN

    def _has_landed(self) -> bool:
        """On the fixture's floor, or on its rim."""
        is_blocked = -self._rig.force @ self._up > BLOCKED and self._is_slow(STUCK_SPEED)
        return is_blocked or self._layout.is_down(self._box.pose)

    def _is_slow(self, speed: float) -> bool:
        return math.hypot(*self._rig.hand.velocity.tolist()) < speed

    def _move(
        self,
        goal: Array,
        duration: float,
        width: float = GOAL_WIDTH,
        until: float = math.inf,
        done: Callable[[], bool] | None = None,
    ) -> Steps:
        """Head for a goal until `done()`, or else until the share `until` of the way is done."""
        rig = self._rig
        rig.person.make_way_for(self._subject)
        self._subject.begin(rig.hand.position, goal, ALIGNED_WIDTH if done else width, duration)
        deadline = rig.time + LONGEST_MOVE
        if done is None:
            yield from self._watch(Aim(goal, duration, until), np.zeros(3), width, deadline)
        while done and not done() and rig.time < deadline:
            yield

    def _while_holding(self, steps: Steps) -> Steps:
        """Play these until the box is lost, and sum the person's impulse."""
        rig = self._rig
        last = rig.time
        for _ in steps:
            if not self._gripper.holding:
                return
            self._impulse += math.hypot(*rig.force.tolist()) * (rig.time - last)
            last = rig.time
            yield

    def _signal(
        self, taps: Sequence[Vector3], answer: Phase, has_worked: Callable[[], bool]
    ) -> Steps:
        """Steady the hand and tap twice. Once the gripper or the robot heeds that, keep off."""
        rig = self._rig
        rig.person.hold(rig.hand.position)
        rig.wrist.let_go()
        for tap in taps:
            yield from self._wait(lambda: self.phase is Phase.READY)
            yield from self._pause(REACTION_TIME)
            if has_worked():
                break
            rig.wrist.tap_twice(np.array(tap))
            deadline = rig.time + ANSWER_TIME
            while not (self.phase is answer or has_worked() or rig.time > deadline):
                yield
            if rig.time <= deadline:
                break
        rig.person.let_go()
        origin = rig.hand.position
        for _ in self._await_robot():
            self._jump = max(self._jump, math.dist(rig.hand.position.tolist(), origin))
            yield

    def _await_robot(self) -> Steps:
        yield from self._pause(WATCHING_TIME)
        yield from self._wait(lambda: self.phase is Phase.READY)
        yield from self._pause(WATCHING_TIME)


def choose_experimenter(config: Config, rig: Rig, scripts: Sequence[Script]) -> Experimenter:
    """The one for `sim.scene`. Without scripts nobody comes, in either scene."""
    if config.sim.scene == "empty":
        return Experimenter(config, rig, scripts)
    if scripts and config.task.turning == "held":
        raise ConfigError(
            "The fixture is turned by 60°, and task.turning is held: set it to vertical or free."
        )
    return CarryExperimenter(config, rig, scripts)
