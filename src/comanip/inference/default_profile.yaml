profile_version: 1
source: 2634 reaches of 6 people in planar.csv.gz
motor: {space: hand, effort: 0.004429, noise: 0.03471, sideways_noise: 0.02, damping: 0.3399, discount_time: 10.82,
  feedback_rate: 3.331, rise_time: 0.1755, density_reward: false}
goal:
  model_reach:
    duration: 0.7317
    slowing: 0.2345
    log_speed: [-1.975, -1.016, -0.2448, 0.1756, 0.219, -0.1015, -1.423, -4.445, -10.49]
  free:
    correction: [-0.1323, -0.3642, -0.3988, -0.371, -0.3588, -0.4859, -0.2121, 0.5822, 0.2185]
    pace: 1.115
    pace_spread: 0.1513
    slowing: 0.04408
    onset_phase: 0.04881
    wander: 0.2428
    wander_growth: 1.639
    wander_memory: 0.601
    jitter: 0.02441
    late_spread: 0.7403
    end_spread: 0.005
    tails: 6.296
  carrying:
    correction: [-0.5497, -0.8546, -0.8472, -0.6416, -0.4824, -0.6726, -0.6957, -0.08325, 0.79]
    pace: 1.128
    pace_spread: 0.2064
    slowing: -0.05312
    onset_phase: 0.03747
    wander: 0.1586
    wander_growth: 2.732
    wander_memory: 0.3161
    jitter: 0.004859
    late_spread: 0.5962
    end_spread: 0.005
    tails: 7.898
  bearing: {bend: 0.4748, spread: 0.1304, turn_spread: 1.2, floor: 0.005237}
  distances: [0.08311, 0.08487, 0.08738, 0.2077, 0.2096, 0.211, 0.213, 0.217, 0.2224, 0.3334, 0.3349,
    0.3361, 0.3385, 0.3405, 0.3449, 0.3517]
  distance_spread: 0.15
  calibration: [0.7729, 0.9042, 0.7632, 0.6614, 0.6508, 0.6508]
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
