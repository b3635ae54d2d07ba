"""The shape that the four stages share."""

from typing import Protocol


class Stage(Protocol):
    """A node's logic, without ROS and without a clock: messages in, messages out."""

    @property
    def inputs(self) -> tuple[type, ...]: ...

    @property
    def outputs(self) -> tuple[type, ...]: ...

    def handle(self, message: object) -> list[object]:
        """Take one message of an input type, and return what follows from it, in order."""
