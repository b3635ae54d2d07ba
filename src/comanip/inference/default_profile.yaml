profile_version: 1
source: ''
motor: {space: hand, effort: 0.016, noise: 0.058, sideways_noise: 0.02, damping: 1.3, discount_time: 6.0,
  feedback_rate: 2.9, density_reward: false}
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
