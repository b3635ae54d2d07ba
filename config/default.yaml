# Every parameter, with its default. To change one, remove the `#` before its name: here, or in
# a copy that you name with --config FILE or config:=FILE.
/**:
  ros__parameters:
    config_version: 2

    ## A profile from `comanip fit`. Empty means the shipped one.
    #profile: ""

    ## fr3, panda, planar, point, or the path of a URDF file.
    #robot.name: "fr3"

    ## The link whose motion is planned. Empty: the hand's centre, or the last link.
    #robot.tip_frame: ""

    ## What stands before every joint and link name, such as left_ in left_fr3_joint1.
    #robot.joint_prefix: ""

    ## Whether a Franka arm wears the Franka Hand.
    #robot.hand: true

    ## Whether two taps on the resting hand close the gripper, or open it.
    #robot.double_tap: true

    ## A fixed tool or load, which the robot is told of. [kg] (>= 0, <= 100)
    #robot.payload_mass: 0.0

    ## The payload's centre of mass, in the tip frame. [m]
    #robot.payload_centre: [0.0, 0.0, 0.0]

    ## The payload has the inertia of a solid ball of this radius. [m] (> 0, <= 1)
    #robot.payload_radius: 0.06

    ## Added to each joint of an uncalibrated arm, except on planar and point. [kg m^2] (>= 0, <=
    ## 10)
    #robot.rotor_inertia: 0.1

    ## Each joint's rotor inertia, from `comanip calibrate`. Empty: rotor_inertia. [kg m^2]
    #robot.joint_inertia: []

    ## Each joint's dry friction, from `comanip calibrate`. Empty: none is assumed. [N m]
    #robot.joint_friction: []

    ## Each joint's viscous friction, from `comanip calibrate`. Empty: none. [N m s]
    #robot.joint_damping: []

    ## From a command to its torque, from `comanip calibrate`. [s] (>= 0, <= 0.08)
    #robot.command_delay: 0.01

    ## The joints' start pose. Empty: the arm's usual one, or the middle of each range. [rad]
    #robot.ready: []

    ## `sync` moves along with the person; `handover` leads, then lets go.
    #task.name: "sync"

    ## A strategy's name, or your own as `module:Class`.
    #task.strategy: "one_shot"

    ## Of `one_shot` in the synchronised task: 0 to 900 per axis. [N/m]
    #task.stiffness: [400.0, 400.0, 400.0]

    ## `one_shot` follows its plan by the hand's `progress`, or by the `clock`.
    #task.follow: "progress"

    ## The most for the other strategies there: 0 to 900 per axis. [N/m]
    #task.adaptive_stiffness: [400.0, 400.0, 400.0]

    ## On every axis, while the robot leads a hand-over. [N/m] (> 0, <= 900)
    #task.handover_stiffness: 400.0

    ## Help with the end of a motion after letting go. If not, only brake an overshoot.
    #task.landing: true

    ## How a person may turn the hand: not at all, about the `vertical`, or `free`.
    #task.turning: "held"

    ## Holds the orientation in every phase. [N·m/rad] (>= 5, <= 60)
    #task.rotational_stiffness: 30.0

    ## Of the filtered state and the commands. [Hz] (>= 200, <= 1000)
    #task.rate: 250.0

    ## The real-time priority of `authority`, where allowed. 0: none. (>= 0, <= 49)
    #task.priority: 10

    ## Of the filter on joint positions. [rad/s] (>= 20, <= 500)
    #task.filter_bandwidth: 100.0

    ## Of the estimates and plans of a strategy that replans. [Hz] (>= 5, <= 100)
    #task.replan_rate: 50.0

    ## A plan from a state older than this is dropped. [s] (> 0, <= 0.25)
    #task.plan_deadline: 0.1

    ## The peak speed on the way back to the start. [m/s] (> 0, <= 0.3)
    #task.return_speed: 0.2

    ## For a first run: caps every strategy at 100 N/m, 20 N and 0.5 m/s.
    #limits.gentle: false

    ## Of the spring, over all axes. [N] (>= 5, <= 60)
    #limits.max_force: 30.0

    ## Of the rest pose. A faster hand is braked. [m/s] (>= 0.05, <= 2)
    #limits.max_speed: 1.0

    ## On any axis. The walls, the brake and the hold use it. [N/m] (>= 50, <= 900)
    #limits.max_stiffness: 400.0

    ## How fast stiffness may rise. It may drop at once. [N/m/s] (>= 100, <= 20000)
    #limits.stiffness_rate: 8000.0

    ## Of a weighed load. The arm carries it beside max_force. [kg] (>= 0, <= 5)
    #limits.max_load: 3.2

    ## The held orientation slips when the hand is turned further. [rad] (> 0, <= 0.5)
    #limits.max_twist: 0.25

    ## Of the held orientation. A hand that turns faster is braked. [rad/s] (>= 0.1, <= 2.5)
    #limits.max_turn_speed: 1.5

    ## The working space's lower corner, in the arm's base frame. [m]
    #limits.workspace_min: [0.15, -0.55, 0.05]

    ## Its upper corner. [m]
    #limits.workspace_max: [0.8, 0.55, 0.8]

    ## The soft walls begin this far inside the working space. [m] (>= 0, <= 0.2)
    #limits.wall_depth: 0.05

    ## The spring never pulls a joint nearer than this to its limit. [rad] (>= 0.02, <= 0.5)
    #limits.joint_margin: 0.1

    ## Nor the Jacobian's least singular value under this. (>= 0.01, <= 0.2)
    #limits.singularity_margin: 0.05

    ## Older state ends the pull, and 40 ms later disarms. [s] (>= 0.01, <= 0.09)
    #limits.max_state_age: 0.05

    ## A node that is silent this long ends the pull. [s] (>= 0.04, <= 0.09)
    #limits.max_silence: 0.08

    ## The arm yields to a person who resists with this force … [N] (>= 3, <= 25)
    #limits.yield_force: 10.0

    ## … for this long. [s] (>= 0.05, <= 2)
    #limits.yield_time: 0.3

    ## `crisp`, `franka_example` or `mayr`.
    #controller.name: "crisp"

    ## The name that it was spawned under. Empty means the usual one.
    #controller.node: ""

    ## Translational damping that stays when the arm is limp. [N·s/m] (>= 5, <= 40)
    #controller.damping: 15.0

    ## The robot's collision threshold on each axis. [N] (>= 10, <= 100)
    #controller.reflex_force: 50.0

    ## A silent `authority`'s controller is stopped by then. [s] (>= 0.1, <= 1.5)
    #controller.watchdog_timeout: 0.5

    ## `franka` drives the Franka Hand, if there is one. `own` leaves it to you.
    #gripper.name: "franka"

    ## With which the fingers hold a load. [N] (>= 20, <= 70)
    #gripper.force: 70.0

    ## Of the fingers' opening and closing. [m/s] (>= 0.01, <= 0.1)
    #gripper.speed: 0.1

    ## A reach begins above this speed. [m/s] (> 0, <= 1)
    #onset.speed: 0.03

    ## A reach begins this far from rest. [m] (> 0, <= 0.1)
    #onset.distance: 0.002

    ## A motion that stays shorter is a knock, not a reach. [m] (> 0, <= 0.2)
    #onset.confirm_distance: 0.008

    ## A motion that ends sooner is a knock, not a reach. [s] (>= 0, <= 1)
    #onset.confirm_time: 0.06

    ## The hand may be at rest below this. [m/s] (> 0, <= 1)
    #onset.rest_speed: 0.02

    ## How long it must stay that slow. [s] (> 0, <= 10)
    #onset.rest_time: 0.25

    ## `posterior`; `paper`, which needs a guess; or your own estimator, as module:Class.
    #inference.method: "posterior"

    ## Time from onset to the first estimate, t_o. [s] (> 0, <= 10)
    #inference.observation_time: 0.2

    ## `learned` follows the operator's pace, distances and places; or `none`.
    #inference.prior: "learned"

    ## A rough goal, as an offset from the hand's start. Zero means none. [m]
    #inference.guess: [0.0, 0.0, 0.0]

    ## The standard deviation of that guess on each axis. [m] (> 0, <= 2)
    #inference.guess_spread: 0.05

    ## A file of known goals: columns x, y, z and width.
    #inference.goals_file: ""

    ## The chance that a reach heads for none of the expected goals. (>= 0, < 1)
    #inference.unlisted_probability: 0.1

    ## The target's full width where none is known. [m] (>= 0.001, <= 0.5)
    #inference.width: 0.02

    ## The number of steps in a plan. (>= 20, <= 2000)
    #planner.steps: 50

    ## A plan's duration. 0: fitted to each reach. [s] (>= 0, <= 60)
    #planner.horizon: 0.0

    ## The hand's top speed in a plan. [m/s] (>= 0.02, <= 100)
    #planner.max_speed: 1.0

    ## A solve ends with this share of the cost left to gain. (>= 1e-09, <= 0.01)
    #planner.tolerance: 0.002

    ## How high a grasped load is carried over its start and its goal. [m] (>= 0, <= 0.5)
    #planner.clearance: 0.08

    ## A goal that needs the hand to turn more than this is refused. [rad] (> 0, <= 1)
    #planner.max_tilt: 0.2

    ## The headings of our columns in a reach file, each as NAME=HEADING.
    #reach_file.columns: []

    ## Which of a reach file's markers is the hand.
    #reach_file.marker: ""

    ## The rate of a reach file's frames. 0 goes by its times. [Hz] (>= 0, <= 50000)
    #reach_file.rate: 0.0

    ## m, cm or mm, where a reach file states none.
    #reach_file.length_unit: "m"

    ## s, ms, us or ns, where a reach file states none.
    #reach_file.time_unit: "s"

    ## The physics engine.
    #sim.physics: "mujoco"

    ## Open the engine's window.
    #sim.view: false

    ## The seed of everything random. (>= 0)
    #sim.seed: 0

    ## The most simulated seconds per second in a live run. (> 0, <= 100)
    #sim.speed: 1.0

    ## How long a live run waits for a node before time goes on without it. [s] (>= 0, <= 30)
    #sim.patience: 5.0

    ## How many trials to play. With 0 nobody comes. (>= 0, <= 10000)
    #sim.trials: 3

    ## A file of recorded reaches. Empty means synthetic ones.
    #sim.reaches: ""

    ## What the person does in each trial.
    #sim.behaviour: "reach"

    ## Announce the true goal among this many, 45° apart. 0 announces none. (>= 0, <= 8)
    #sim.known_goals: 0

    ## Arm, start hand-overs and return. If not, the person waits for an operator.
    #sim.experimenter: true

    ## Play all trials once under each of these, as in `handover adaptive`.
    #sim.conditions: []

    ## What starts a hand-over: the `service` where one goal is known, the operator's `choice` of
    ## the true goal, or the person's `push`.
    #sim.handover_start: "service"

    ## How far off a hand-over's rough goal is, per axis (σ). [m] (>= 0, <= 0.2)
    #sim.guess_error: 0.015

    ## `path` retraces a reach, `goal` aims at its goal. Or your own, `module:Class`.
    #sim.person: "path"

    ## `fixture` has a table, boxes to carry, and a fixture to seat them in.
    #sim.scene: "empty"

    ## The boxes of that scene: one carry for each. [kg]
    #sim.loads: [1.5]

    ## How far a box's centre of mass may be beside its handle. [m] (>= 0, <= 0.055)
    #sim.load_offset: 0.05

    ## The `path` person's grip. [N/m] (> 0, <= 10000)
    #sim.person_stiffness: 600.0

    ## The damping of that grip. [N·s/m] (>= 0, <= 500)
    #sim.person_damping: 60.0

    ## The arm's true friction, rotor inertia and timing: see docs/simulation.md.
    #sim.arm: "identified"

    ## Of each joint. Empty: as sim.arm has it. [kg m^2]
    #sim.rotor_inertia: []

    ## The dry friction of each joint. Empty: as sim.arm has it. [N·m]
    #sim.joint_friction: []

    ## The viscous friction of each joint. Empty: as sim.arm has it. [N·m·s]
    #sim.joint_damping: []

    ## The time constant of the joints' torque. -1: as sim.arm has it. [s] (>= -1, <= 1)
    #sim.torque_lag: -1.0

    ## How late commands reach the controller. -1: as sim.arm has it. [s] (>= -1, <= 1)
    #sim.delay: -1.0

    ## The joint sensors' noise (σ). -1: as sim.arm has it. [rad] (>= -1, <= 0.01)
    #sim.joint_noise: -1.0

    ## Whether the robot reports the wrench at its hand.
    #sim.wrench: true

    ## The true payload less the declared one. [kg] (>= -10, <= 10)
    #sim.load_error: 0.0

    ## Added to the error of the robot's own force estimate. [N]
    #sim.wrench_bias: [0.0, 0.0, 0.0]

    ## How far the base is mounted above the URDF's root. [m] (>= 0, <= 5)
    #sim.base_height: 0.0

    ## A prefix on the robot's names that the nodes are not told of, such as left_.
    #sim.arm_prefix: ""

    ## Publish the joint states best-effort.
    #sim.best_effort: false

    ## Faults to play, each as JSON: see docs/simulation.md.
    #sim.disturbances: []

    ## Whether a force over controller.reflex_force stops the simulated robot.
    #sim.reflex: true

    ## Whether Franka's example controller has had its demo arc removed.
    #sim.example_patched: true
