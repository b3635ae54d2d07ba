# For the first run on a real arm. Copy it to lab.yaml, and fit the box to your cell.
/**:
  ros__parameters:
    config_version: 2
    limits:
      gentle: true  # Every strategy stays within 100 N/m, 20 N and 0.5 m/s.
      # The working space, in m from the base. Keep it clear of the table and of people's heads.
      workspace_min: [0.2, -0.35, 0.15]
      workspace_max: [0.7, 0.35, 0.7]
