"""The safety limits."""

from pydantic import ConfigDict, ValidationInfo, field_validator, model_validator

from comanip.settings.declaration import Section, Vector3, parameter

GENTLE_STIFFNESS = 100.0  # N/m
GENTLE_LIMITS = {"max_force": 20.0, "max_speed": 0.5, "max_turn_speed": 0.75}


class LimitSettings(Section):
    """What no command exceeds, whatever the strategy asks for."""

    model_config = ConfigDict(validate_default=True)

    gentle: bool = parameter(
        False, "", "For a first run: caps every strategy at 100 N/m, 20 N and 0.5 m/s."
    )
    max_force: float = parameter(30.0, "N", "Of the spring, over all axes.", ge=5, le=60)
    max_speed: float = parameter(
        1.0, "m/s", "Of the rest pose. A faster hand is braked.", ge=0.05, le=2
    )
    max_stiffness: float = parameter(
        400.0, "N/m", "On any axis. The walls, the brake and the hold use it.", ge=50, le=900
    )
    stiffness_rate: float = parameter(
        8000.0, "N/m/s", "How fast stiffness may rise. It may drop at once.", ge=100, le=20_000
    )
    max_load: float = parameter(
        3.2, "kg", "Of a weighed load. The arm carries it beside max_force.", ge=0, le=5
    )
    max_twist: float = parameter(
        0.25, "rad", "The held orientation slips when the hand is turned further.", gt=0, le=0.5
    )
    max_turn_speed: float = parameter(
        1.5, "rad/s", "Of the held orientation. A hand that turns faster is braked.", ge=0.1, le=2.5
    )
    workspace_min: Vector3 = parameter(
        (0.15, -0.55, 0.05), "m", "The working space's lower corner, in the arm's base frame."
    )
    workspace_max: Vector3 = parameter((0.8, 0.55, 0.8), "m", "Its upper corner.")
    wall_depth: float = parameter(
        0.05, "m", "The soft walls begin this far inside the working space.", ge=0, le=0.2
    )
    joint_margin: float = parameter(
        0.1, "rad", "The spring never pulls a joint nearer than this to its limit.", ge=0.02, le=0.5
    )
    singularity_margin: float = parameter(
        0.05, "", "Nor the Jacobian's least singular value under this.", ge=0.01, le=0.2
    )
    max_state_age: float = parameter(
        0.05, "s", "Older state ends the pull, and 40 ms later disarms.", ge=0.01, le=0.09
    )
    max_silence: float = parameter(
        0.08, "s", "A node that is silent this long ends the pull.", ge=0.04, le=0.09
    )
    yield_force: float = parameter(
        10.0, "N", "The arm yields to a person who resists with this force …", ge=3, le=25
    )
    yield_time: float = parameter(0.3, "s", "… for this long.", ge=0.05, le=2)

    @property
    def assist_stiffness(self) -> float:
        """The most that a strategy or a led motion gets, in N/m. Protections may be stiffer."""
        return min(self.max_stiffness, GENTLE_STIFFNESS) if self.gentle else self.max_stiffness

    @field_validator(*GENTLE_LIMITS)
    @classmethod
    def _cap_if_gentle(cls, value: float, info: ValidationInfo) -> float:
        return min(value, GENTLE_LIMITS[str(info.field_name)]) if info.data.get("gentle") else value

    @model_validator(mode="after")
    def _leave_room_between_the_walls(self) -> "LimitSettings":
        for axis, low, high in zip("xyz", self.workspace_min, self.workspace_max, strict=True):
            if high - low <= 2 * self.wall_depth:
                raise ValueError(
                    f"along {axis}, workspace_max ({high}) must exceed workspace_min ({low}) "
                    f"by more than twice wall_depth ({self.wall_depth})"
                )
        return self
