<?xml version="1.0"?>
<package format="3">
  <name>comanip</name>
  <version>0.1.0</version>
  <description>A Franka arm that carries things with a person</description>
  <!-- The format requires an address. This one is reserved, and reaches nobody. -->
  <maintainer email="comanip@example.org">The comanip project</maintainer>
  <license>Apache-2.0</license>

  <buildtool_depend>ament_cmake</buildtool_depend>
  <buildtool_depend>ament_cmake_python</buildtool_depend>

  <!-- The Python libraries come from pip, in the versions that pyproject.toml asks for. -->
  <exec_depend>controller_manager_msgs</exec_depend>
  <exec_depend>diagnostic_msgs</exec_depend>
  <exec_depend>geometry_msgs</exec_depend>
  <exec_depend>launch</exec_depend>
  <exec_depend>launch_ros</exec_depend>
  <exec_depend>nav_msgs</exec_depend>
  <exec_depend>rcl_interfaces</exec_depend>
  <!-- From Humble's to Jazzy's: ros/runtime/loop.py calls into its private wait set. -->
  <exec_depend version_gte="3.3" version_lt="8">rclpy</exec_depend>
  <exec_depend>robot_state_publisher</exec_depend>
  <exec_depend>ros2launch</exec_depend>
  <exec_depend>rosgraph_msgs</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>
  <exec_depend>std_msgs</exec_depend>
  <exec_depend>std_srvs</exec_depend>
  <exec_depend>trajectory_msgs</exec_depend>
  <exec_depend>visualization_msgs</exec_depend>

  <export>
    <build_type>ament_cmake</build_type>
  </export>
</package>
