profile_version: 2
source: 2634 reaches of 6 people in planar.csv.gz
motor: {space: hand, effort: 0.002, noise: 0.03085, sideways_noise: 0.02049, damping: 0.4898, discount_time: 6.736,
  feedback_rate: 2.768, rise_time: 0.1117, density_reward: false}
goal:
  model_reach: {duration: 0.7043, slowing: 0.2987}
  reaches: []
  corrections:
    farther: [0.0, 0.0, 0.0, 0.0, 0.0, 0.0]
    vaguer: [0.0, 0.0, 0.0, 0.0, 0.0, 0.0]
    wider: [0.0, 0.0, 0.0, 0.0, 0.0, 0.0]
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
