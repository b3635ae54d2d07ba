# CRISP under franka_bringup, as its `controllers_yaml`.
# hardware.launch.py fills in the joints, the frame, the damping and the clip for your set-up.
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
        type: crisp_controllers/CartesianController

  cartesian_impedance_controller:
    ros__parameters:
      joints: [fr3_joint1, fr3_joint2, fr3_joint3, fr3_joint4, fr3_joint5, fr3_joint6, fr3_joint7]
      end_effector_frame: fr3_hand_tcp
      task:
        # From activation until the first command: a hold that carries a wrong load.
        k_pos_x: 110.0
        k_pos_y: 110.0
        k_pos_z: 368.0
        k_rot_x: 30.0
        k_rot_y: 30.0
        k_rot_z: 30.0
        # Unless it is positive, damping follows k_pos above, not the streamed stiffness.
        d_pos_x: 15.0
        d_pos_y: 15.0
        d_pos_z: 15.0
        d_rot_x: 3.0
        d_rot_y: 3.0
        d_rot_z: 3.0
        # 400 N/m × 0.075 m = 30 N, whatever the target.
        error_clip: {x: 0.075, y: 0.075, z: 0.075, rx: 0.3, ry: 0.3, rz: 0.3}
      limit_error: true
      variable_stiffness:
        enabled: true
        topic: target_stiffness
      variable_max_stiffness:
        translational: 400.0
        rotational: 60.0
      filter:  # The weight of the old value: 1.0 freezes it.
        target_pose: 0.1
        q: 0.5
        dq: 0.5
        output_torque: 0.5  # This one is the weight of the new value.
      nullspace:
        stiffness: 1.0
        projector_type: kinematic
        max_tau: 5.0
      limit_torques: true
      max_delta_tau: 0.5
      use_operational_space: false
      use_local_jacobian: false
      use_gravity_compensation: false  # The robot compensates gravity itself.
      use_coriolis_compensation: false
      use_friction: false
      stop_commands: false
