"""The `simulator` node: stands where the robot, its controller and the people would."""

from typing import Any

from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter
from std_srvs.srv import Trigger

from comanip.errors import ConfigError
from comanip.messages import Grip, GripRequest, Request, StrategyChoice, TaskChoice
from comanip.messages.topics import STRING, Delivery
from comanip.ros.runtime.interfaces import qos, ros_class
from comanip.ros.runtime.node import ComanipNode
from comanip.ros.runtime.priority import real_time
from comanip.ros.simulation.clock import SimulatedTime
from comanip.ros.simulation.controller import SimulatedController
from comanip.ros.simulation.state import StateBroadcaster
from comanip.sim.carry.experimenter import choose_experimenter
from comanip.sim.disturbances import parse_disturbance
from comanip.sim.experimenter import Experimenter
from comanip.sim.pacing import Pacing
from comanip.sim.people.intent import STEP
from comanip.sim.rig import Rig
from comanip.sim.scripts import write_scripts
from comanip.sim.status import DISTURB_TOPIC, STATUS_TOPIC, SimStatus

STARTING_SPEED = 0.1  # of `sim.speed`, which leaves the processor to nodes that start or compile


class SimulatorNode(ComanipNode):
    """Owns simulated time. It runs at `sim.speed` where the nodes keep up, and slower where not."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        scripts = write_scripts(self.config)
        self._rig = Rig(self.config, self.options.first_stamp)
        self.arm = self._rig.arm
        self._experimenter = choose_experimenter(self.config, self._rig, scripts)
        self._time = SimulatedTime(self, self.config.sim.speed, self._experimenter.hear)
        self._controller = SimulatedController(self, self.config, self._rig)
        self._state = StateBroadcaster(self, self._rig)
        self._news = self.create_publisher(
            ros_class(STRING), STATUS_TOPIC, qos(Delivery.LATCHED, 1)
        )
        self._status: SimStatus | None = None
        self._reflex = ""
        self._requests = {
            request: self.create_client(Trigger, f"comanip/{request.value}")
            for request in (Request.ARM, Request.START_HANDOVER, Request.RETURN_TO_START)
        }
        self._chooser = self.create_client(SetParameters, "authority/set_parameters")
        self._call: tuple[Any, Any] | None = None
        self.offer(*self._experimenter.outputs, Grip)
        self.listen(GripRequest, self._rig.grip)
        for kind in set(Experimenter.inputs) - set(Pacing.inputs):
            self.listen(kind, self._experimenter.hear)
        self.create_subscription(
            ros_class(STRING), DISTURB_TOPIC, self._disturb, qos(Delivery.EVENT)
        )

    def run(self) -> None:
        # It stands for the robot's real-time loop, unless it would then keep a core to itself.
        is_light = self.config.sim.speed <= 1 and not self.config.sim.view
        with real_time(self, self.config.task.priority if is_light else 0):
            self._simulate()

    def _simulate(self) -> None:
        rig = self._rig
        while self.running:
            self._controller.loop.turn(0.0)
            rig.step()
            self._state.publish_samples()
            if rig.is_tick:
                self._tick()
            is_starting = self.config.sim.patience and not self._time.pacing.all_started
            self._time.let_pass(STEP / STARTING_SPEED if is_starting else STEP)

    def close(self) -> None:
        self._rig.close()

    def _tick(self) -> None:
        self._state.publish_pose()
        self._state.publish_truth()
        self._keep_time()
        self._collect_answer()
        for grip in self._rig.read_gripper():
            self.say(grip)
        for message in self._experimenter.step() if self._time.pacing.all_started else ():
            if isinstance(message, Request):
                self._ask(message)
            elif isinstance(message, TaskChoice | StrategyChoice):
                self._choose(message)
            else:
                self.say(message)
        self._report()

    def _keep_time(self) -> None:
        rig, conditions = self._rig, self._rig.conditions
        self._time.stamp_offset = conditions.stamp_offset
        self._time.publish(rig.time)
        mute = rig.is_silent or conditions.state_nan or conditions.fixed_stamp is not None
        # Without good samples, nothing that waits for one can be late.
        excused = ("state_estimator",) if mute else ()
        self._time.wait_for_laggards(lambda: self._controller.loop.turn(0.0), excused)

    def _disturb(self, ros: Any) -> None:
        try:
            self._rig.disturb(parse_disturbance(ros.data))
        except ConfigError as error:
            self.get_logger().error(str(error))

    def _ask(self, request: Request) -> None:
        client = self._requests[request]
        if self._call:
            self._call[0].remove_pending_request(self._call[1])
        ready = client.service_is_ready()
        self._call = (client, client.call_async(Trigger.Request())) if ready else None

    def _choose(self, choice: TaskChoice | StrategyChoice) -> None:
        """The experimenter asks until it hears the choice announced, so no answer is awaited."""
        name = "task.name" if isinstance(choice, TaskChoice) else "task.strategy"
        parameter = Parameter(name, value=choice.name).to_parameter_msg()
        if self._chooser.service_is_ready():
            self._chooser.call_async(SetParameters.Request(parameters=[parameter]))

    def _collect_answer(self) -> None:
        if self._call and self._call[1].done():
            answer, self._call = self._call[1].result(), None
            self._experimenter.refusal = "" if answer.success else answer.message

    def _report(self) -> None:
        if (status := self._experimenter.status) != self._status:
            self._status = status
            self._news.publish(self.encoder.record(status))
            self.get_logger().info(_describe(status))
        if self._rig.reflex != self._reflex:
            self._reflex = self._rig.reflex
            if self._reflex:
                self.get_logger().warning(f"The robot stops in a reflex: {self._reflex}.")


def _describe(status: SimStatus) -> str:
    played = f"{status.played} of {status.trials} trials are played."
    if status.finished:
        return f"{played} Ctrl-C ends the run, and `comanip replay BAG` reports on it."
    if status.problem:
        return f"{played} They cannot go on. {status.problem}"
    return played
