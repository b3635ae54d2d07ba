"""How a parameter is declared: once, with its unit, range and description."""

from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

Vector3 = tuple[float, float, float]


class Section(BaseModel):
    """A group of parameters that refuses unknown names and values that are not finite."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


def parameter(default: Any, unit: str, description: str, **bounds: float | str) -> Any:
    """Declare a parameter. `unit` is empty where there is none; `bounds` are pydantic's, as ge."""
    constraints: dict[str, Any] = bounds
    return Field(default, description=description, json_schema_extra={"unit": unit}, **constraints)


def by_dotted_name(tree: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """Nested parameters as ROS names them: `{"a": {"b": 1}}` becomes `{"a.b": 1}`."""
    values: dict[str, Any] = {}
    for name, value in tree.items():
        if isinstance(value, Mapping):
            values |= by_dotted_name(value, f"{prefix}{name}.")
        else:
            values[f"{prefix}{name}"] = value
    return values
