"""The thin shell that runs a stage as a node."""

from typing import Any, ClassVar

from comanip.messages import Goal, State, WrenchSample
from comanip.messages.topics import TOPICS
from comanip.ros.runtime.interfaces import QUEUE_DEPTH
from comanip.ros.runtime.node import ComanipNode

# How much filtered state may wait behind a solve, in seconds. The rest is dropped.
STATE_BACKLOG = 0.3


class StageNode(ComanipNode):
    """Feeds a stage its inputs' topics, and publishes its outputs."""

    stage_class: ClassVar[Any]
    lazy_inputs: ClassVar[tuple[type, ...]] = ()  # read in order, but without waking the node
    inputs_on_demand: ClassVar[tuple[type, ...]] = ()  # read when the subclass asks for them
    local_inputs: ClassVar[tuple[type, ...]] = ()  # given to `deliver` by the subclass itself

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.profile = self.config.load_profile()
        self.offer(*(kind for kind in self.stage_class.outputs if kind in TOPICS))
        self.stage = self.stage_class(self.arm, self.config, self.profile)
        self.inputs: dict[type, Any] = {}  # each one's subscription
        for kind in self.stage_class.inputs:
            if kind in TOPICS and kind not in self.local_inputs:
                self._listen_for_stage(kind)

    def _listen_for_stage(self, kind: type) -> None:
        depths = {State: round(STATE_BACKLOG * self.config.task.rate), WrenchSample: 1}
        self.inputs[kind] = self.listen(
            kind,
            self.deliver,
            lazy=kind in self.lazy_inputs,
            newest_only=kind is Goal,
            depth=depths.get(kind, QUEUE_DEPTH),
        )
        if kind in self.inputs_on_demand:
            self.loop.on_demand.add(self.inputs[kind])

    def deliver(self, message: object) -> None:
        for output in self.stage.handle(message):
            self.emit(output)

    def emit(self, message: object) -> None:
        """Send out one of the stage's outputs."""
        self.say(message)
