"""The gripper that takes and releases loads."""

from typing import Literal

from comanip.settings.declaration import Section, parameter


class GripperSettings(Section):
    """Which gripper answers `comanip/grip_request`, and how a Franka Hand closes."""

    name: Literal["franka", "own"] = parameter(
        "franka", "", "`franka` drives the Franka Hand, if there is one. `own` leaves it to you."
    )
    force: float = parameter(70.0, "N", "With which the fingers hold a load.", ge=20, le=70)
    speed: float = parameter(0.1, "m/s", "Of the fingers' opening and closing.", ge=0.01, le=0.1)
