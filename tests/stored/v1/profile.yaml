profile_version: 1
source: a stored profile of version 1, which every later comanip must read
motor: {space: hand, effort: 0.003464, noise: 0.02793, sideways_noise: 0.02, damping: 0.4666, discount_time: 8.025,
  feedback_rate: 3.052, rise_time: 0.1578, density_reward: false}
goal:
  model_reach:
    duration: 0.7263
    slowing: 0.2276
    log_speed: [-1.903, -1.011, -0.2589, 0.1618, 0.2176, -0.08572, -1.421, -4.484, -10.61]
  free:
    correction: [-0.1657, -0.322, -0.3346, -0.3093, -0.3174, -0.4755, -0.2063, 0.5843, 0.0602]
    pace: 1.094
    pace_spread: 0.1515
    slowing: 0.04688
    onset_phase: 0.04958
    wander: 0.2473
    wander_growth: 1.625
    wander_memory: 0.5991
    jitter: 0.02447
    late_spread: 0.7473
    end_spread: 0.005
    tails: 6.354
  carrying:
    correction: [-0.612, -0.8372, -0.8038, -0.5894, -0.4341, -0.6313, -0.6348, 0.02464, 0.8658]
    pace: 1.121
    pace_spread: 0.2064
    slowing: -0.05684
    onset_phase: 0.03987
    wander: 0.1619
    wander_growth: 2.722
    wander_memory: 0.3243
    jitter: 0.00482
    late_spread: 0.5904
    end_spread: 0.005
    tails: 7.802
  bearing: {bend: 0.4739, spread: 0.1303, turn_spread: 1.2, floor: 0.005317}
  distances: [0.08311, 0.08487, 0.08738, 0.2077, 0.2096, 0.211, 0.213, 0.217, 0.2224, 0.3334, 0.3349,
    0.3361, 0.3385, 0.3405, 0.3449, 0.3517]
  distance_spread: 0.15
  calibration: [0.8872, 0.9893, 0.8696, 0.7387, 0.7043, 0.7077]
transition:
  arm_length: 0.584
  mean: 0.8497
  amplitude: 0.09441
  length_scales: [0.2503, 2.082]
  points:
  - {distance_over_arm: 0.15, width: 0.005, fraction: 0.83, std: 0.05612}
  - {distance_over_arm: 0.15, width: 0.01, fraction: 0.81, std: 0.05102}
  - {distance_over_arm: 0.15, width: 0.02, fraction: 0.88, std: 0.03}
  - {distance_over_arm: 0.15, width: 0.04, fraction: 0.95, std: 0.03}
  - {distance_over_arm: 0.375, width: 0.005, fraction: 0.68, std: 0.04592}
  - {distance_over_arm: 0.375, width: 0.01, fraction: 0.79, std: 0.04337}
  - {distance_over_arm: 0.375, width: 0.02, fraction: 0.83, std: 0.05612}
  - {distance_over_arm: 0.375, width: 0.04, fraction: 0.95, std: 0.03}
  - {distance_over_arm: 0.6, width: 0.005, fraction: 0.73, std: 0.07143}
  - {distance_over_arm: 0.6, width: 0.01, fraction: 0.76, std: 0.07908}
  - {distance_over_arm: 0.6, width: 0.02, fraction: 0.77, std: 0.04082}
  - {distance_over_arm: 0.6, width: 0.04, fraction: 0.77, std: 0.05102}
