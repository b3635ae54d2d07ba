"""The parameters of the simulated robot, person and experiment."""

from typing import Literal

from comanip.settings.declaration import Section, Vector3, parameter

PhysicsName = Literal["mujoco", "gazebo"]
Behaviour = Literal["reach", "change_of_mind", "stop_half_way", "chain", "let_go", "resist"]
HandoverStart = Literal["service", "push"]


class SimSettings(Section):
    """What stands in for the robot, the person and the experimenter."""

    physics: PhysicsName = parameter("mujoco", "", "The physics engine.")
    view: bool = parameter(False, "", "Open the engine's window.")
    seed: int = parameter(0, "", "The seed of everything random.", ge=0)
    speed: float = parameter(
        1.0, "", "The most simulated seconds per second in a live run.", gt=0, le=100
    )
    patience: float = parameter(
        1.0,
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
    handover_start: HandoverStart = parameter(
        "service", "", "Whether the service or the person's push starts a hand-over."
    )
    guess_error: float = parameter(
        0.015, "m", "How far off a hand-over's rough goal is, per axis (σ).", ge=0, le=0.2
    )

    person_stiffness: float = parameter(600.0, "N/m", "The person's grip.", gt=0, le=10_000)
    person_damping: float = parameter(60.0, "N·s/m", "The damping of that grip.", ge=0, le=500)

    joint_noise: float = parameter(
        1e-5, "rad", "The standard deviation of the joint sensors' noise.", ge=0, le=0.01
    )
    delay: float = parameter(0.0, "s", "How late commands reach the controller.", ge=0, le=1)
    load_error: float = parameter(
        0.0, "kg", "The true payload less the declared one.", ge=-10, le=10
    )
    wrench_bias: Vector3 = parameter(
        (0.0, 0.0, 0.0), "N", "The error of the robot's own force estimate."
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
