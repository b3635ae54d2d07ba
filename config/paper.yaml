# The synchronised task and the hand-over as Haninger and Peternel describe them (arXiv 2412.13474):
# limp until t_o, one plan, and its positions played by the clock as the rest pose.
#
# Their goal estimator needs a guess of the goal. To use it too, set inference.method to paper, and
# inference.guess. Their arm carried 1.5 kg: set robot.payload_mass only if yours does.
/**:
  ros__parameters:
    config_version: 2
    task:
      strategy: one_shot
      follow: clock
      stiffness: [0.0, 0.0, 400.0]
      handover_stiffness: 400.0
      landing: false
    inference:
      observation_time: 0.2
