"""The groups of `comanip bench` that run the live nodes."""

from comanip.ros.clients.live_run import require_ros

require_ros()  # so that a machine without rclpy skips these groups, and is told why
