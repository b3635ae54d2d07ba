"""The shape that the four stages share."""

from typing import ClassVar, Protocol


class Stage(Protocol):
    """A node's logic, without ROS and without a clock: messages in, messages out."""

    inputs: ClassVar[tuple[type, ...]]
    outputs: ClassVar[tuple[type, ...]]

    def handle(self, message: object) -> list[object]:
        """Take one message of an input type, and return what follows from it, in order."""
