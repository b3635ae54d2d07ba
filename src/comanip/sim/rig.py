"""The robot, its controller and the person, one millisecond at a time."""

import math
from collections import deque
from collections.abc import Callable

import numpy as np
import pinocchio as pin

from comanip.arrays import Array
from comanip.config import Config
from comanip.control.controllers.parameters import compute_controller_parameters
from comanip.messages import Command, JointSample, Phase, WrenchSample
from comanip.model.arm import Arm
from comanip.sim.arms.hand import Hand
from comanip.sim.arms.physics import start_physics
from comanip.sim.arms.scene import GRAVITY, describe_robot
from comanip.sim.arms.sensors import JointSensors
from comanip.sim.arms.true_arm import choose_true_arm
from comanip.sim.arms.wrench_sensor import WrenchSensor
from comanip.sim.disturbances import Conditions, Disturbance, Schedule, parse_disturbance
from comanip.sim.laws.crisp import Crisp
from comanip.sim.laws.franka_example import FrankaExample
from comanip.sim.laws.law import Law
from comanip.sim.laws.mayr import Mayr
from comanip.sim.people.intent import STEP, move_to
from comanip.sim.people.path_person import Person

REFLEX_PAUSE = 2.0  # s without state
BRAKING_RATE = 30.0  # 1/s, of the joints' speeds in a reflex


class Rig:
    """Stands where the robot and its controller would. Close it when done."""

    def __init__(self, config: Config, start_time: float = 0.0) -> None:
        settings = config.sim
        self.arm = config.load_arm(describe_robot(config))
        self.hand = Hand(self.arm)
        self.law = _build_law(config, self.arm)
        self.person = Person(settings.person_stiffness, settings.person_damping)
        self.true_arm = true_arm = choose_true_arm(settings, self.arm)
        self._joint_sensors = JointSensors(self.arm, true_arm, settings.seed)
        self._wrench_sensor = WrenchSensor(self.arm, true_arm.untidy, settings.seed)
        self._has_wrench = settings.wrench
        self._load_velocity = np.zeros(3)
        self._lag_gain = 1 - math.exp(-STEP / true_arm.torque_lag) if true_arm.torque_lag else 1.0
        self._motor_torque = np.zeros(len(self.arm.ready))
        self.conditions = Conditions(
            load_error=settings.load_error, delay=true_arm.delay, wrench_bias=settings.wrench_bias
        )
        self.steps = 0
        self.time = self._start_time = start_time  # s
        self.is_tick = False  # whether the last step began a command period
        self._ticks_per_step = config.task.rate * STEP
        self.force = np.zeros(3)  # N, of the person on the hand
        self.torque = np.zeros(len(self.arm.ready))  # N·m, of the controller
        self.reflex = ""  # why the robot has stopped, until it is recovered
        self._reflex_force = config.controller.reflex_force if settings.reflex else math.inf
        self._recorded = bool(settings.reaches)
        self._stiffness_by_service = config.controller.description.stiffness_by_service
        self._silent_until = 0.0
        self._push = np.zeros(3)
        self._late: deque[tuple[float, Callable[[], None]]] = deque()
        self._schedule = Schedule(self.conditions)
        for text in settings.disturbances:
            self.disturb(parse_disturbance(text))
        self._weigh_load()
        self.physics = start_physics(config, self.arm, true_arm, self._load_mass)
        self.law.activate(self.hand)

    def close(self) -> None:
        self.physics.close()

    def send(self, command: Command) -> None:
        self.send_pose(command.position, command.orientation)
        self.send_stiffness(command.stiffness)

    def send_pose(self, position: Array, orientation: Array) -> None:
        self._deliver(self.law.set_pose, position, orientation)

    def send_stiffness(self, stiffness: Array) -> None:
        if not (self._stiffness_by_service and self.conditions.service_hangs):
            self._deliver(self.law.set_stiffness, stiffness)

    def disturb(self, disturbance: Disturbance) -> None:
        self._schedule.add(disturbance, self.time)

    def note_phase(self, phase: Phase) -> None:
        """Disturbances may wait for a phase."""
        self._schedule.note_phase(phase, self.time)

    def recover(self) -> None:
        """End a reflex, and activate the controller again."""
        self.reflex = ""
        self.law.activate(self.hand)

    def step(self) -> None:
        if self.time >= self._schedule.next_change:
            self._change_conditions()
        while self._late and self._late[0][0] <= self.time:
            self._late.popleft()[1]()
        hand = self.hand
        grip = self.person.step(hand.position, hand.velocity)
        self.force = self._push if self.conditions.let_go else grip + self._push
        if self.reflex:
            torque = self._brake()
        else:
            self.torque = self.law.compute_torque(hand)
            self._motor_torque += self._lag_gain * (self.torque - self._motor_torque)
            torque = self._motor_torque + self.force.dot(hand.jacobian[:3])
            self._watch_for_collision()
        hand.move(*self.physics.step(torque + hand.compute_gravity()))
        self._joint_sensors.measure(hand.q, hand.dq, self.conditions)
        if self._has_wrench:
            self._wrench_sensor.measure(hand, self._compute_external_wrench())
        self.steps += 1
        self.time = self._start_time + self.steps * STEP
        self.is_tick = (self.steps * self._ticks_per_step + 1e-6) % 1 < self._ticks_per_step

    @property
    def spring_force(self) -> Array:
        """The true pull of the controller's spring on the hand, in N."""
        return np.zeros(3) if self.reflex else self.law.compute_spring_force(self.hand.position)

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
        sample, again = (
            sensors.read(stamp, self.conditions),
            sensors.read_again(stamp, self.conditions),
        )
        return [sample, again] if again else [sample]

    def read_wrench(self) -> WrenchSample | None:
        if self.is_silent or not self._has_wrench:
            return None
        wrench = self._wrench_sensor.read(self.conditions)
        return WrenchSample(self._host_stamp, wrench[:3], wrench[3:])

    @property
    def _host_stamp(self) -> float:
        return self.stamp + self._joint_sensors.lateness * (self.conditions.fixed_stamp is None)

    def _compute_external_wrench(self) -> Array:
        """The robot takes the weight and the inertia of an undeclared load for a push."""
        hand = self.hand
        lever = hand.rotation @ self.arm.payload.centre
        before, self._load_velocity = (
            self._load_velocity,
            hand.velocity + pin.skew(hand.twist[3:]) @ lever,
        )
        acceleration = (self._load_velocity - before) / STEP
        load = -self._undeclared_weight * (acceleration / GRAVITY + (0.0, 0.0, 1.0))
        return np.concatenate((self.force + load, pin.skew(lever) @ load))

    def _weigh_load(self) -> None:
        self._load_mass = max(self.arm.payload.mass + self.conditions.load_error, 0.0)
        self._undeclared_weight = GRAVITY * (self._load_mass - self.arm.payload.mass)

    def _feel(self, force: Array) -> tuple[float, float, float]:
        """The robot takes the weight of an undeclared load for a push."""
        x, y, z = force.tolist()
        return x, y, z - self._undeclared_weight

    def _watch_for_collision(self) -> None:
        # Recorded people had no robot in their hand, and nothing taught them to pull gently.
        felt = self._feel(self._push if self._recorded else self.force)
        if (force := max(max(felt), -min(felt))) > self._reflex_force:
            self._trip(f"a force of {force:.0f} N passed controller.reflex_force")

    def _trip(self, cause: str) -> None:
        if not self.reflex:
            self.reflex = cause
            self.torque, self._motor_torque = np.zeros((2, len(self.torque)))
            self._silent_until = self.time + REFLEX_PAUSE

    def _brake(self) -> Array:
        """The robot's own controller stops the joints, and holds them against any load."""
        braking = -BRAKING_RATE * self.arm.mass_matrix(self.hand.q) @ self.hand.dq
        return braking + (self.force - self._feel(self.force)) @ self.hand.jacobian[:3]

    def _deliver(self, receive: Callable[..., None], *values: Array) -> None:
        def arrive() -> None:
            if not math.isfinite(sum(sum(value.tolist()) for value in values)):
                self._trip("a command was not finite")  # no controller checks, and the driver stops
            elif not self.conditions.ignores_targets:
                receive(*values)

        self._late.append((self.time + self.conditions.delay - STEP / 2, arrive))

    def _change_conditions(self) -> None:
        mass = self._load_mass
        self.conditions, beginning = self._schedule.advance(self.time)
        self._push = np.array(self.conditions.push)
        self._weigh_load()
        if self._load_mass != mass:
            self.physics.set_load(self._load_mass)
        for disturbance in beginning:
            if disturbance.guide is not None:
                guided = move_to(np.zeros(3), self.hand.velocity, np.array(disturbance.guide))
                self.person.follow(guided, self.hand.position)
            if disturbance.reflex:
                self._trip("a disturbance asked for it")
            if disturbance.recover:
                self.recover()


def _build_law(config: Config, arm: Arm) -> Law:
    parameters = compute_controller_parameters(config, arm)
    if config.controller.name == "franka_example":
        return FrankaExample(arm, parameters, config.sim.example_patched)
    return {"crisp": Crisp, "mayr": Mayr}[config.controller.name](arm, parameters)
