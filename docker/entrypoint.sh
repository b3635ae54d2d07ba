#!/bin/bash
# OVERLAY names a further setup.bash, such as that of a base image's franka_ros2 workspace.
# shellcheck disable=SC1090
set -e
source "/opt/ros/$ROS_DISTRO/setup.bash" --
if [ -n "$OVERLAY" ]; then
  source "$OVERLAY" --
fi
exec "$@"
