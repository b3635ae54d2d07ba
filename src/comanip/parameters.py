"""How a parameter is declared: once, with its unit, range and description."""

from typing import Any

from pydantic import BaseModel, ConfigDict, Field

Vector3 = tuple[float, float, float]


class Section(BaseModel):
    """A group of parameters that refuses unknown names and values that are not finite."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


def parameter(default: Any, unit: str, description: str, **bounds: float) -> Any:
    """Declare a parameter. `unit` is empty where there is none; `bounds` are ge, gt, le and lt."""
    constraints: dict[str, Any] = bounds
    return Field(default, description=description, json_schema_extra={"unit": unit}, **constraints)
