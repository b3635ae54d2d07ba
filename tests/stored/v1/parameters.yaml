/**:
  ros__parameters:
    config_version: 1
    profile: ''
    robot.name: fr3
    robot.tip_frame: ''
    robot.joint_prefix: ''
    robot.hand: true
    robot.payload_mass: 1.5
    robot.payload_centre: [0.0, 0.0, 0.0]
    robot.payload_radius: 0.06
    robot.rotor_inertia: 0.1
    robot.ready: []
    task.name: handover
    task.strategy: one_shot
    task.stiffness: [0.0, 0.0, 400.0]
    task.adaptive_stiffness: [400.0, 400.0, 400.0]
    task.handover_stiffness: 400.0
    task.rotational_stiffness: 30.0
    task.rate: 250.0
    task.filter_bandwidth: 100.0
    task.replan_rate: 50.0
    task.plan_deadline: 0.1
    task.return_speed: 0.2
    limits.max_force: 20.0
    limits.max_speed: 1.0
    limits.max_stiffness: 400.0
    limits.stiffness_rate: 8000.0
    limits.max_twist: 0.25
    limits.workspace_min: [0.15, -0.55, 0.05]
    limits.workspace_max: [0.8, 0.55, 0.8]
    limits.wall_depth: 0.05
    limits.joint_margin: 0.1
    limits.singularity_margin: 0.05
    limits.max_state_age: 0.05
    limits.max_silence: 0.08
    limits.yield_force: 10.0
    limits.yield_time: 0.3
    controller.name: crisp
    controller.node: ''
    controller.damping: 15.0
    controller.reflex_force: 65.0
    controller.watchdog_timeout: 0.5
    onset.speed: 0.03
    onset.distance: 0.002
    onset.confirm_distance: 0.008
    onset.confirm_time: 0.06
    onset.rest_speed: 0.02
    onset.rest_time: 0.25
    inference.method: posterior
    inference.observation_time: 0.2
    inference.prior: none
    inference.guess: [0.0, 0.0, 0.0]
    inference.guess_spread: 0.05
    inference.goals_file: ''
    inference.unlisted_probability: 0.1
    inference.width: 0.02
    planner.steps: 50
    planner.horizon: 0.0
    planner.max_speed: 1.0
    planner.tolerance: 0.001
    planner.max_tilt: 0.2
    sim.physics: mujoco
    sim.view: false
    sim.seed: 0
    sim.speed: 1.0
    sim.patience: 1.0
    sim.trials: 3
    sim.reaches: ''
    sim.behaviour: reach
    sim.known_goals: 0
    sim.experimenter: true
    sim.handover_start: service
    sim.guess_error: 0.015
    sim.person_stiffness: 600.0
    sim.person_damping: 60.0
    sim.joint_noise: 1.0e-05
    sim.delay: 0.0
    sim.load_error: 0.0
    sim.wrench_bias: [0.0, 0.0, 0.0]
    sim.base_height: 0.0
    sim.arm_prefix: ''
    sim.best_effort: false
    sim.disturbances: []
    sim.reflex: true
    sim.example_patched: true
