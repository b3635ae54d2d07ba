"""Our parameters as a node's ROS parameters."""

from collections.abc import Collection, Mapping
from typing import Any

from pydantic.fields import FieldInfo
from rcl_interfaces.msg import ParameterDescriptor
from rclpy.node import Node

from comanip.config import ROS_OWN_PARAMETERS
from comanip.default_file import describe_meaning, describe_range


def given_values(node: Node) -> dict[str, Any]:
    """What the node's command line and parameter files set, declared or not."""
    return {
        name: parameter.value
        for name, parameter in node._parameter_overrides.items()
        if not name.startswith(ROS_OWN_PARAMETERS)
    }


def declare(
    node: Node,
    fields: Mapping[str, FieldInfo],
    values: Mapping[str, Any],
    writable: Collection[str],
) -> None:
    """Declare checked values, so that `ros2 param` lists and describes them."""
    declared: list[Any] = [
        (name, values[name], _describe(field, read_only=name not in writable))
        for name, field in fields.items()
    ]
    node.declare_parameters("", declared, ignore_override=True)


def _describe(field: FieldInfo, read_only: bool) -> ParameterDescriptor:
    return ParameterDescriptor(
        description=describe_meaning(field),
        additional_constraints=describe_range(field),
        read_only=read_only,
    )
