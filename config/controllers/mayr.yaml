# Mayr's Cartesian impedance controller under franka_bringup, as its `controllers_yaml`.
# hardware.launch.py fills in the joints and the frame for your set-up.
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
      cartesian_impedance_controller:
        type: cartesian_impedance_controller/CartesianImpedanceController

  cartesian_impedance_controller:
    ros__parameters:
      joints: [fr3_joint1, fr3_joint2, fr3_joint3, fr3_joint4, fr3_joint5, fr3_joint6, fr3_joint7]
      end_effector: fr3_hand_tcp
      wrench_ee_frame: fr3_hand_tcp
      update_frequency: 1000.0
      delta_tau_max: 1.0
      filtering:  # 1.0 bypasses a filter. The default, 0.1, lags by 9.5 s.
        pose: 1.0
        stiffness: 1.0
        nullspace_config: 1.0
        wrench: 1.0
      wrench:
        apply_wrench: false
      stiffness:  # From activation until the first command: a soft hold.
        translation: {x: 110.0, y: 110.0, z: 368.0}
        rotation: {x: 30.0, y: 30.0, z: 30.0}
        nullspace_stiffness: 0.05  # More leaks into the free axes, and moves a limp hand.
      damping:  # Factors on 2√k.
        translation: {x: 1.0, y: 1.0, z: 1.0}
        rotation: {x: 0.3, y: 0.3, z: 0.3}
        nullspace_damping: 1.0
