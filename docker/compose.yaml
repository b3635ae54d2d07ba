# From the repository's root: docker compose -f docker/compose.yaml run --rm demo
name: comanip

x-comanip: &comanip
  image: comanip
  build:
    context: ..
    dockerfile: docker/Dockerfile
    args:
      BASE_IMAGE: ${BASE_IMAGE:-ros:jazzy-ros-base}
  init: true
  user: ${COMANIP_USER:-1000:1000}
  stop_grace_period: 20s  # The bag is closed in this time.
  volumes:
    - ${COMANIP_DATA:-..}:/data  # Results go to runs/ in there.
  environment: &environment
    COMANIP_CACHE: /data/runs/.cache
    OVERLAY: ${OVERLAY:-}

x-beside-the-robot: &beside-the-robot
  <<: *comanip
  network_mode: host
  ulimits:
    rtprio: 49  # For the command stream.
  environment:
    <<: *environment
    ROS_DOMAIN_ID: ${ROS_DOMAIN_ID:-0}
    # Shared memory does not reach another container, and Fast DDS would then lose all data.
    FASTDDS_BUILTIN_TRANSPORTS: UDPv4

# Each service has a profile, so that a bare `up` starts nothing, and never the robot's nodes.
services:
  demo:
    <<: *comanip
    profiles: [demo]
    network_mode: none
    command: [comanip, demo]

  sim:
    <<: *comanip
    profiles: [sim]
    network_mode: none
    command: [ros2, launch, comanip, sim.launch.py]

  nodes:
    <<: *beside-the-robot
    profiles: [nodes]
    command: [ros2, launch, comanip, hardware.launch.py, "bringup:=false"]

  operate:
    <<: *beside-the-robot
    profiles: [operate]
    stdin_open: true
    tty: true
    command: [comanip, operate]
