"""The four stages and the simulated rig in one process, without ROS and without a real clock."""

from collections.abc import Callable, Iterator, Sequence
from types import TracebackType

import numpy as np

from comanip.arrays import Array
from comanip.config import Config
from comanip.control.controllers.adapter import make_adapter
from comanip.control.stages.pipeline import Pipeline
from comanip.errors import RefusedError
from comanip.inference.profile import Profile
from comanip.messages import Command, GripRequest, PersonForce, Phase, Request
from comanip.sim.carry.experimenter import choose_experimenter
from comanip.sim.people.intent import STEP
from comanip.sim.rig import Rig
from comanip.sim.scripts import Script

ASKING_PERIOD = 0.3  # s between requests to arm


class Lockstep:
    """The same configuration, profile and scripts give the same messages, to the last bit.

    Time stands still during a solve. `PersonForce` is the true force, not the robot's estimate.
    """

    def __init__(self, config: Config, profile: Profile, scripts: Sequence[Script] = ()) -> None:
        self._config = config
        self.rig = Rig(config)
        self.pipeline = Pipeline(self.rig.arm, config, profile)
        self.experimenter = choose_experimenter(config, self.rig, scripts)
        self._adapter = make_adapter(config)
        self._by_service = config.controller.description.stiffness_by_service
        self._held: Array | None = None

    def __enter__(self) -> "Lockstep":
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self.rig.close()

    @property
    def phase(self) -> Phase:
        return self.pipeline.authority.phase

    def arm(self, timeout: float = 10.0) -> list[object]:
        """Arm as an operator would, and return the messages until the arm is ready.

        Raises the last refusal if the stages still refuse after `timeout` simulated seconds.
        """
        messages: list[object] = []
        deadline = self.rig.time + timeout
        while self.phase is Phase.DISARMED:
            messages += self.run_for(ASKING_PERIOD)
            try:
                messages += self.send(Request.ARM) if self.phase is Phase.DISARMED else []
            except RefusedError:
                if self.rig.time > deadline:
                    raise
        return messages + self.run_until(lambda: self.phase is Phase.READY, timeout)

    def start_over(self, scripts: Sequence[Script]) -> None:
        """Skip the way back: the arm is at its start at once, and these scripts come next.

        The stages and the subjects keep what they have learned.
        """
        subjects = self.experimenter.subjects
        self.rig.close()
        self.rig = Rig(self._config, self.rig.time)
        self.pipeline.state_estimator.forget_motion()
        self.experimenter = choose_experimenter(self._config, self.rig, scripts)
        self.experimenter.subjects = subjects
        self.experimenter.hear(self.phase)

    def run(self) -> list[object]:
        """Every message until the scripts are played, or `experimenter.status` has a problem."""
        return list(self.stream())

    def stream(self) -> Iterator[object]:
        """As `run`, one message at a time."""
        while True:
            messages = self.step()
            yield from messages
            if messages and ((status := self.experimenter.status).finished or status.problem):
                return

    def run_for(self, duration: float) -> list[object]:
        return [message for _ in range(round(duration / STEP)) for message in self.step()]

    def run_until(self, done: Callable[[], object], timeout: float = 30.0) -> list[object]:
        """The messages until `done()` holds. Raises after `timeout` simulated seconds."""
        messages: list[object] = []
        deadline = self.rig.time + timeout
        while not done():
            if self.rig.time > deadline:
                raise TimeoutError(f"After {timeout:g} s the arm is {self.phase.value}.")
            messages += self.step()
        return messages

    def step(self) -> list[object]:
        """Advance by one millisecond, and return what was said in it, but for the samples."""
        rig = self.rig
        rig.step()
        wrench = rig.read_wrench()
        messages = self._route(self.pipeline.send(wrench)) if wrench else []
        for sample in rig.read_joints():
            messages += self._route(self.pipeline.send(sample))
        messages += self._route(self.pipeline.let_time_pass(rig.time))
        if rig.is_tick:
            messages.append(PersonForce(rig.stamp, rig.force))
            for message in (*rig.read_gripper(), *self.experimenter.step()):
                try:
                    messages += self.send(message)
                except RefusedError as refusal:
                    self.experimenter.refusal = str(refusal)
        return messages

    def send(self, message: object) -> list[object]:
        """Give the stages a message or a request, and return all that is said as a result."""
        said = [] if isinstance(message, Request) else [message]
        return said + self._route(self.pipeline.send(message))

    def part(self) -> None:
        """Leave the controller as `authority` does when it is ended."""
        if hold := self.pipeline.authority.part():
            self._deliver(self._adapter.part(hold))

    def _route(self, messages: list[object]) -> list[object]:
        for message in messages:
            if isinstance(message, Command):
                self._command(message)
            elif isinstance(message, GripRequest):
                self.rig.grip(message)
            elif isinstance(message, self.experimenter.inputs):
                self.experimenter.hear(message)
                if message is Phase.ARMING and not self.rig.controller_is_active:
                    self.rig.start_controller()
        return messages

    def _command(self, command: Command) -> None:
        state = self.pipeline.authority.state
        assert state is not None
        self._adapter.is_stuck = self._by_service and self.rig.conditions.service_hangs
        self._deliver(self._adapter.adapt(command, state, self._held))

    def _deliver(self, target: Command) -> None:
        self.rig.send(target)
        if self._adapter.must_stop and self.rig.controller_is_active:
            self.rig.stop_controller()
        if self._by_service:
            asked = target.stiffness[:3]
            unanswered = self.rig.conditions.service_hangs
            self._held = (
                asked if self._held is None or not unanswered else np.fmax(self._held, asked)
            )
