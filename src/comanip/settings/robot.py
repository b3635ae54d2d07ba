"""Which arm, and what it carries."""

from pydantic import NonNegativeFloat

from comanip.settings.declaration import Section, Vector3, parameter

BUILT_IN_ARMS = ("fr3", "panda", "planar", "point")


class RobotSettings(Section):
    """The arm, its hand and its payload."""

    name: str = parameter("fr3", "", "fr3, panda, planar, point, or the path of a URDF file.")
    tip_frame: str = parameter(
        "", "", "The link whose motion is planned. Empty: the hand's centre, or the last link."
    )
    joint_prefix: str = parameter(
        "", "", "What stands before every joint and link name, such as left_ in left_fr3_joint1."
    )
    hand: bool = parameter(True, "", "Whether a Franka arm wears the Franka Hand.")
    double_tap: bool = parameter(
        True, "", "Whether two taps on the resting hand close the gripper, or open it."
    )
    payload_mass: float = parameter(
        0.0, "kg", "A fixed tool or load, which the robot is told of.", ge=0, le=100
    )
    payload_centre: Vector3 = parameter(
        (0.0, 0.0, 0.0), "m", "The payload's centre of mass, in the tip frame."
    )
    payload_radius: float = parameter(
        0.06, "m", "The payload has the inertia of a solid ball of this radius.", gt=0, le=1
    )
    rotor_inertia: float = parameter(
        0.1,
        "kg m^2",
        "Added to each joint of an uncalibrated arm, except on planar and point.",
        ge=0,
        le=10,
    )
    joint_inertia: tuple[NonNegativeFloat, ...] = parameter(
        (), "kg m^2", "Each joint's rotor inertia, from `comanip calibrate`. Empty: rotor_inertia."
    )
    joint_friction: tuple[NonNegativeFloat, ...] = parameter(
        (), "N m", "Each joint's dry friction, from `comanip calibrate`. Empty: none is assumed."
    )
    joint_damping: tuple[NonNegativeFloat, ...] = parameter(
        (), "N m s", "Each joint's viscous friction, from `comanip calibrate`. Empty: none."
    )
    command_delay: float = parameter(
        0.01, "s", "From a command to its torque, from `comanip calibrate`.", ge=0, le=0.08
    )
    ready: tuple[float, ...] = parameter(
        (),
        "rad",
        "The joints' start pose. Empty: the arm's usual one, or the middle of each range.",
    )
