"""The parameters of the simulated robot, person and experiment."""

from typing import Annotated, Literal

from pydantic import Field

from comanip.settings.declaration import Section, Vector3, parameter

PhysicsName = Literal["mujoco", "gazebo"]
Behaviour = Literal[
    "reach", "change_of_mind", "unlisted", "stop_half_way", "chain", "let_go", "resist"
]
HandoverStart = Literal["service", "choice", "push"]
Condition = Annotated[str, Field(pattern=r"^(sync|handover) \S+$")]
ArmName = Literal["ideal", "identified", "smooth", "heavy", "random"]
SceneName = Literal["empty", "fixture"]
Loads = Annotated[
    tuple[Annotated[float, Field(ge=0, le=10)], ...], Field(min_length=1, max_length=1000)
]
PerJoint = tuple[Annotated[float, Field(ge=0, le=100)], ...]


class SimSettings(Section):
    """What stands in for the robot, the person and the experimenter."""

    physics: PhysicsName = parameter("mujoco", "", "The physics engine.")
    view: bool = parameter(False, "", "Open the engine's window.")
    seed: int = parameter(0, "", "The seed of everything random.", ge=0)
    speed: float = parameter(
        1.0, "", "The most simulated seconds per second in a live run.", gt=0, le=100
    )
    patience: float = parameter(
        5.0,
        "s",
        "How long a live run waits for a node before time goes on without it.",
        ge=0,
        le=30,
    )

    trials: int = parameter(3, "", "How many trials to play. With 0 nobody comes.", ge=0, le=10_000)
    reaches: str = parameter("", "", "A file of recorded reaches. Empty means synthetic ones.")
    behaviour: Behaviour = parameter("reach", "", "What the person does in each trial.")
    known_goals: int = parameter(
        0, "", "Announce the true goal among this many, 45° apart. 0 announces none.", ge=0, le=8
    )
    experimenter: bool = parameter(
        True, "", "Arm, start hand-overs and return. If not, the person waits for an operator."
    )
    conditions: tuple[Condition, ...] = parameter(
        (), "", "Play all trials once under each of these, as in `handover adaptive`."
    )
    handover_start: HandoverStart = parameter(
        "service",
        "",
        "What starts a hand-over: the `service` where one goal is known, the operator's `choice` "
        "of the true goal, or the person's `push`.",
    )
    guess_error: float = parameter(
        0.015, "m", "How far off a hand-over's rough goal is, per axis (σ).", ge=0, le=0.2
    )

    person: str = parameter(
        "path", "", "`path` retraces a reach, `goal` aims at its goal. Or your own, `module:Class`."
    )
    scene: SceneName = parameter(
        "empty", "", "`fixture` has a table, boxes to carry, and a fixture to seat them in."
    )
    loads: Loads = parameter((1.5,), "kg", "The boxes of that scene: one carry for each.")
    load_offset: float = parameter(
        0.05, "m", "How far a box's centre of mass may be beside its handle.", ge=0, le=0.055
    )

    person_stiffness: float = parameter(600.0, "N/m", "The `path` person's grip.", gt=0, le=10_000)
    person_damping: float = parameter(60.0, "N·s/m", "The damping of that grip.", ge=0, le=500)

    arm: ArmName = parameter(
        "identified",
        "",
        "The arm's true friction, rotor inertia and timing: see docs/simulation.md.",
    )
    rotor_inertia: PerJoint = parameter((), "kg m^2", "Of each joint. Empty: as sim.arm has it.")
    joint_friction: PerJoint = parameter(
        (), "N·m", "The dry friction of each joint. Empty: as sim.arm has it."
    )
    joint_damping: PerJoint = parameter(
        (), "N·m·s", "The viscous friction of each joint. Empty: as sim.arm has it."
    )
    torque_lag: float = parameter(
        -1.0, "s", "The time constant of the joints' torque. -1: as sim.arm has it.", ge=-1, le=1
    )
    delay: float = parameter(
        -1.0, "s", "How late commands reach the controller. -1: as sim.arm has it.", ge=-1, le=1
    )
    joint_noise: float = parameter(
        -1.0, "rad", "The joint sensors' noise (σ). -1: as sim.arm has it.", ge=-1, le=0.01
    )
    wrench: bool = parameter(True, "", "Whether the robot reports the wrench at its hand.")
    load_error: float = parameter(
        0.0, "kg", "The true payload less the declared one.", ge=-10, le=10
    )
    wrench_bias: Vector3 = parameter(
        (0.0, 0.0, 0.0), "N", "Added to the error of the robot's own force estimate."
    )
    base_height: float = parameter(
        0.0, "m", "How far the base is mounted above the URDF's root.", ge=0, le=5
    )
    arm_prefix: str = parameter(
        "", "", "A prefix on the robot's names that the nodes are not told of, such as left_."
    )
    best_effort: bool = parameter(False, "", "Publish the joint states best-effort.")
    disturbances: tuple[str, ...] = parameter(
        (), "", "Faults to play, each as JSON: see docs/simulation.md."
    )
    reflex: bool = parameter(
        True, "", "Whether a force over controller.reflex_force stops the simulated robot."
    )
    example_patched: bool = parameter(
        True, "", "Whether Franka's example controller has had its demo arc removed."
    )
