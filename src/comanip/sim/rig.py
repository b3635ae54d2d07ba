"""The robot, its controller and the person, one millisecond at a time."""

import math
from collections import deque
from collections.abc import Callable

import numpy as np

from comanip.arrays import Array
from comanip.config import Config
from comanip.control.controllers.parameters import compute_controller_parameters
from comanip.messages import Command, Grip, GripRequest, JointSample, Phase, WrenchSample
from comanip.model.arm import Arm
from comanip.sim.arms.drives import Drives
from comanip.sim.arms.hand import Hand
from comanip.sim.arms.physics import start_physics
from comanip.sim.arms.reflexes import Reflexes
from comanip.sim.arms.scene import describe_robot
from comanip.sim.arms.sensors import JointSensors
from comanip.sim.arms.true_arm import choose_true_arm
from comanip.sim.arms.wrench_sensor import WrenchSensor
from comanip.sim.carry.gripper import Gripper
from comanip.sim.carry.layout import Layout, pack_boxes
from comanip.sim.carry.wrist import Wrist
from comanip.sim.disturbances import Conditions, Disturbance, Schedule, parse_disturbance
from comanip.sim.laws.crisp import Crisp
from comanip.sim.laws.franka_example import FrankaExample
from comanip.sim.laws.law import Law
from comanip.sim.laws.mayr import Mayr
from comanip.sim.people.intent import STEP, move_to
from comanip.sim.people.path_person import Person

REFLEX_PAUSE = 2.0  # s without state


class Rig:
    """Stands where the robot and its controller would. Close it when done."""

    def __init__(self, config: Config, start_time: float = 0.0) -> None:
        settings = config.sim
        self.arm = config.load_arm(describe_robot(config))
        self.hand = Hand(self.arm)
        self.law = _build_law(config, self.arm)
        self.person = Person(settings.person_stiffness, settings.person_damping)
        self.true_arm = true_arm = choose_true_arm(settings, self.arm)
        self.conditions = Conditions(
            load_error=settings.load_error, delay=true_arm.delay, wrench_bias=settings.wrench_bias
        )
        self.steps = 0
        self.time = self._start_time = start_time  # s
        self.is_tick = False  # whether the last step began a command period
        self._ticks_per_step = config.task.rate * STEP
        self.force = np.zeros(3)  # N, of the person on the hand
        self.reflex = ""  # why the robot has stopped, until it is recovered
        self._stiffness_by_service = config.controller.description.stiffness_by_service
        self._has_wrench, self._has_reflexes = settings.wrench, settings.reflex
        self._silent_until = 0.0
        self._late: deque[tuple[float, Callable[..., None], tuple[Array, ...]]] = deque()

        self._schedule = Schedule(self.conditions)
        for text in settings.disturbances:
            self.disturb(parse_disturbance(text))
        self._load_mass = max(self.arm.payload.mass + settings.load_error, 0.0)
        self.physics = start_physics(config, self.arm, true_arm, self._load_mass)
        self.wrist = Wrist(self.hand)
        self.gripper: Gripper | None = None
        if box := self.physics.box:
            self.gripper = Gripper(self.hand, box)
            box.place(pack_boxes(settings)[0], Layout(self.arm).pick)

        # The parts read these wrenches on the hand in place.
        self._push, self._applied = np.zeros((2, 6))
        contact = self.physics.contact
        self._drives = Drives(self.arm, true_arm, self.hand, self.law.torque, self._applied)
        self._joint_sensors = JointSensors(self.arm, true_arm, settings.seed)
        self._wrench_sensor = WrenchSensor(
            self.arm, true_arm.untidy, settings.seed, self.hand, self._applied, contact
        )
        # Recorded people had no robot in their hand, and nothing taught them to pull gently.
        push = self._push if settings.reaches else self._applied
        self._reflexes = Reflexes(
            self.arm,
            self.hand,
            config.reflex_forces,
            push,
            self._wrench_sensor.weight,
            contact,
        )
        self._take_up_conditions()
        self.law.activate(self.hand)

    def close(self) -> None:
        self.physics.close()

    def send(self, command: Command) -> None:
        self.send_pose(command.position, command.orientation)
        self.send_stiffness(command.stiffness)
        self.send_support(command.support)

    def send_pose(self, position: Array, orientation: Array) -> None:
        self._deliver(self.law.set_pose, position, orientation)

    def send_stiffness(self, stiffness: Array) -> None:
        if not (self._stiffness_by_service and self.conditions.service_hangs):
            self._deliver(self.law.set_stiffness, stiffness)

    def send_support(self, wrench: Array) -> None:
        self._deliver(self.law.set_support, wrench)

    def grip(self, request: GripRequest) -> None:
        if self.gripper:
            self.gripper.ask(request.close, self.time)

    def read_gripper(self) -> list[Grip]:
        """Call it at each tick. In the empty scene there is no gripper, and nothing answers."""
        return (
            self.gripper.advance(self.time, self.conditions.gripper_fails) if self.gripper else []
        )

    def disturb(self, disturbance: Disturbance) -> None:
        self._schedule.add(disturbance, self.time)

    def note_phase(self, phase: Phase) -> None:
        """Disturbances may wait for a phase."""
        self._schedule.note_phase(phase, self.time)

    @property
    def controller_is_active(self) -> bool:
        return not self._drives.holding

    def stop_controller(self) -> None:
        """As the controller manager deactivates it: the robot brakes and holds, and reports on."""
        self._drives.hold()

    def start_controller(self) -> None:
        """Activate it where the arm is. In a reflex the robot refuses."""
        if not (self.reflex or self.controller_is_active):
            self._drives.follow()
            self.law.activate(self.hand)

    def recover(self) -> None:
        """End a reflex, and activate the controller anew."""
        self.reflex = ""
        self.stop_controller()
        self.start_controller()

    def step(self) -> None:
        if self.time >= self._schedule.next_change:
            self._change_conditions()
        while self._late and self._late[0][0] <= self.time:
            self._arrive(*self._late.popleft()[1:])
        hand, conditions = self.hand, self.conditions
        grip = self.person.step(hand.position, hand.velocity)
        self.force = self._push[:3].copy() if conditions.let_go else grip + self._push[:3]
        self._applied[:3] = self.force
        if self.gripper and not conditions.let_go:
            self._applied[3:] = self._push[3:]
            self.wrist.add_to(self._applied)
            self.force = self._applied[:3].copy()
        if self._drives.holding:
            torque = self._drives.compute_holding_torque(self._wrench_sensor.weight)
        else:
            self.law.compute_torque(hand)
            torque = self._drives.compute_torque()
            if self._has_reflexes and (cause := self._reflexes.find_cause()):
                self._trip(cause)
        hand.move(*self.physics.step(torque))
        self._joint_sensors.measure(hand.live_joints, conditions)
        self._wrench_sensor.measure()
        self.steps += 1
        self.time = self._start_time + self.steps * STEP
        self.is_tick = (self.steps * self._ticks_per_step + 1e-6) % 1 < self._ticks_per_step

    @property
    def spring_force(self) -> Array:
        """The true pull of the controller's spring on the hand, in N, without the support."""
        return self.law.compute_spring_force(self.hand.position) * self.controller_is_active

    @property
    def stamp(self) -> float:
        """The time on the robot's own clock."""
        fixed = self.conditions.fixed_stamp
        return self.time + self.conditions.stamp_offset if fixed is None else fixed

    @property
    def is_silent(self) -> bool:
        """Whether the state is lost, or paused by a reflex."""
        return self.conditions.state_lost or self.time < self._silent_until

    def read_joints(self) -> list[JointSample]:
        """The samples of this step: none, the robot's, or a second publisher's too."""
        if self.is_silent:
            return []
        stamp, sensors = self._host_stamp, self._joint_sensors
        sample = sensors.read(stamp, self.conditions)
        again = sensors.read_again(stamp, self.conditions)
        return [sample, again] if again else [sample]

    def read_wrench(self) -> WrenchSample | None:
        if self.is_silent or not self._has_wrench:
            return None
        wrench = self._wrench_sensor.read()
        return WrenchSample(self._host_stamp, wrench[:3], wrench[3:])

    @property
    def _host_stamp(self) -> float:
        return self.stamp + self._joint_sensors.lateness * (self.conditions.fixed_stamp is None)

    def _trip(self, cause: str) -> None:
        if not self.reflex:
            self.reflex = cause
            self.stop_controller()
            self._silent_until = self.time + REFLEX_PAUSE

    def _deliver(self, receive: Callable[..., None], *values: Array) -> None:
        self._late.append((self.time + self.conditions.delay - STEP / 2, receive, values))

    def _arrive(self, receive: Callable[..., None], values: tuple[Array, ...]) -> None:
        for value in values:
            if not math.isfinite(sum(value.tolist())):
                self._trip("a command was not finite")  # no controller checks, and the driver stops
                return
        if not self.conditions.ignores_targets:
            receive(*values)

    def _take_up_conditions(self) -> None:
        conditions, declared = self.conditions, self.arm.payload.mass
        self._push[:] = self._applied[:] = (*conditions.push, *conditions.twist)
        mass = max(declared + conditions.load_error, 0.0)
        self._wrench_sensor.adjust(conditions, mass - declared)
        if mass != self._load_mass:
            self._load_mass = mass
            self.physics.set_load(mass)

    def _change_conditions(self) -> None:
        self.conditions, beginning = self._schedule.advance(self.time)
        self._take_up_conditions()
        for disturbance in beginning:
            if disturbance.guide is not None:
                guided = move_to(np.zeros(3), self.hand.velocity, np.array(disturbance.guide))
                self.person.follow(guided, self.hand.position)
            if disturbance.slip and self.gripper:
                self.gripper.lose_load(self.time)
            if disturbance.reflex:
                self._trip("a disturbance asked for it")
            if disturbance.recover:
                self.recover()


def _build_law(config: Config, arm: Arm) -> Law:
    parameters = compute_controller_parameters(config, arm)
    if config.controller.name == "franka_example":
        return FrankaExample(arm, parameters, config.sim.example_patched)
    return {"crisp": Crisp, "mayr": Mayr}[config.controller.name](arm, parameters)
