<?xml version="1.0"?>
<!-- One kilogram on three slides. Simulators refuse a moving link without mass, so each slide has a trace. -->
<robot name="point">
  <material name="white"><color rgba="0.92 0.92 0.92 1"/></material>
  <material name="dark"><color rgba="0.2 0.2 0.22 1"/></material>
  <link name="point_base"/>
  <joint name="point_joint1" type="prismatic">
    <parent link="point_base"/>
    <child link="point_slide_x"/>
    <origin xyz="0 0 0" rpy="0 0 0"/>
    <axis xyz="1 0 0"/>
    <limit lower="-2" upper="2" velocity="10" effort="200"/>
  </joint>
  <link name="point_slide_x">
    <inertial>
      <origin xyz="0 0 0"/>
      <mass value="1e-06"/>
      <inertia ixx="1e-09" ixy="0" ixz="0" iyy="1e-09" iyz="0" izz="1e-09"/>
    </inertial>
  </link>
  <joint name="point_joint2" type="prismatic">
    <parent link="point_slide_x"/>
    <child link="point_slide_y"/>
    <origin xyz="0 0 0" rpy="0 0 0"/>
    <axis xyz="0 1 0"/>
    <limit lower="-2" upper="2" velocity="10" effort="200"/>
  </joint>
  <link name="point_slide_y">
    <inertial>
      <origin xyz="0 0 0"/>
      <mass value="1e-06"/>
      <inertia ixx="1e-09" ixy="0" ixz="0" iyy="1e-09" iyz="0" izz="1e-09"/>
    </inertial>
  </link>
  <joint name="point_joint3" type="prismatic">
    <parent link="point_slide_y"/>
    <child link="point_tip"/>
    <origin xyz="0 0 0" rpy="0 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-2" upper="2" velocity="10" effort="200"/>
  </joint>
  <link name="point_tip">
    <inertial>
      <origin xyz="0 0 0"/>
      <mass value="1"/>
      <inertia ixx="0.001" ixy="0" ixz="0" iyy="0.001" iyz="0" izz="0.001"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0" rpy="0 0 0"/>
      <geometry><sphere radius="0.04"/></geometry>
      <material name="white"/>
    </visual>
  </link>
</robot>
