profile_version: 1
source: ''
motor: {space: hand, effort: 0.003464, noise: 0.02793, sideways_noise: 0.02, damping: 0.4666, discount_time: 8.025,
  feedback_rate: 3.052, rise_time: 0.1578, density_reward: false}
goal:
  model_reach:
    duration: 0.6835
    slowing: 0.2578
    log_speed: [-1.183, -0.4092, 0.03341, 0.203, 0.1104, -0.2513, -1.451, -4.121, -9.461]
  free:
    correction: [-0.7173, -0.7415, -0.4492, -0.1978, -0.09481, -0.2411, -0.1453, 0.4206, 0.7677]
    pace: 0.9849
    pace_spread: 0.1113
    slowing: 0.03642
    onset_phase: 0.0468
    wander: 0.2564
    wander_growth: 1.528
    wander_memory: 0.5592
    jitter: 0.02469
    late_spread: 0.6814
    end_spread: 0.005
    tails: 6.44
  carrying:
    correction: [-1.518, -1.585, -1.236, -0.8067, -0.5189, -0.6046, -0.7661, -0.1212, 1.901]
    pace: 1.007
    pace_spread: 0.1663
    slowing: -0.08966
    onset_phase: 0.04401
    wander: 0.1249
    wander_growth: 2.857
    wander_memory: 0.351
    jitter: 0.004298
    late_spread: 0.4961
    end_spread: 0.005
    tails: 5.557
  bearing: {bend: 0.5556, spread: 0.128, turn_spread: 1.165, floor: 0.004321}
  distances: [0.08311, 0.08487, 0.08738, 0.2077, 0.2096, 0.211, 0.213, 0.217, 0.2224, 0.3334, 0.3349,
    0.3361, 0.3385, 0.3405, 0.3449, 0.3517]
  distance_spread: 0.18
  calibration: [0.9226, 0.9821, 0.9809, 0.8663, 0.8026, 0.8026]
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
