"""Our parameters as a node's ROS parameters."""

from collections.abc import Collection, Mapping
from typing import Any

from pydantic.fields import FieldInfo
from rcl_interfaces.msg import ParameterDescriptor
from rclpy.node import Node

BOUND_SIGNS = {"ge": ">=", "gt": ">", "le": "<=", "lt": "<"}
ROS_OWN_PARAMETERS = ("use_sim_time", "start_type_description_service", "qos_overrides.")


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
    declared = [
        (name, values[name], _describe(field, read_only=name not in writable))
        for name, field in fields.items()
    ]
    node.declare_parameters("", declared, ignore_override=True)


def _describe(field: FieldInfo, read_only: bool) -> ParameterDescriptor:
    extra = field.json_schema_extra
    unit = extra.get("unit") if isinstance(extra, dict) else ""
    bounds = [
        f"{sign} {getattr(bound, key):g}"
        for bound in field.metadata
        for key, sign in BOUND_SIGNS.items()
        if hasattr(bound, key)
    ]
    return ParameterDescriptor(
        description=f"{field.description} [{unit}]" if unit else field.description or "",
        additional_constraints=", ".join(bounds),
        read_only=read_only,
    )
