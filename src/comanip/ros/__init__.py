"""The ROS 2 shells around the stages. Only this layer imports rclpy."""
