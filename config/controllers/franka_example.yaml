# Franka's Cartesian impedance example under franka_bringup, as its `controllers_yaml`.
# As shipped it moves on a demo arc once activated: patch it first, as docs/hardware.md says.
/**:
  controller_manager:
    ros__parameters:
      update_rate: 1000
      thread_priority: 98
      overruns:
        manage: false
        print_warnings: false
      joint_state_broadcaster:
        type: joint_state_broadcaster/JointStateBroadcaster
      franka_robot_state_broadcaster:
        type: franka_robot_state_broadcaster/FrankaRobotStateBroadcaster
      cartesian_impedance_example_controller:
        type: franka_example_controllers/CartesianImpedanceExampleController

  cartesian_impedance_example_controller:
    ros__parameters:
      arm_id: fr3
      arm_prefix: ""
      # From activation until the first command: a soft hold.
      translational_stiffness: 368.0
      rotational_stiffness: 30.0
      # Its damped pseudo-inverse leaks this spring into the free axes, so keep it weak.
      nullspace_stiffness: 0.05  # More leaks into the free axes, and moves a limp hand.
