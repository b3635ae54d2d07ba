<?xml version="1.0"?>
<package format="3">
  <name>franka_msgs</name>
  <version>0.0.0</version>
  <description>For tests only: types in the shape of Franka's.</description>
  <maintainer email="comanip@example.org">comanip</maintainer>
  <license>Apache-2.0</license>
  <buildtool_depend>ament_cmake</buildtool_depend>
  <depend>geometry_msgs</depend>
  <member_of_group>rosidl_interface_packages</member_of_group>
</package>
