<?xml version="1.0"?>
<!-- A person's upper arm and forearm in the horizontal plane. Inertias are about the centres of mass. -->
<robot name="planar">
  <material name="white"><color rgba="0.92 0.92 0.92 1"/></material>
  <material name="dark"><color rgba="0.2 0.2 0.22 1"/></material>
  <link name="planar_base">
    <visual>
      <origin xyz="0 0 -0.01" rpy="0 0 0"/>
      <geometry><cylinder radius="0.05" length="0.1"/></geometry>
      <material name="dark"/>
    </visual>
  </link>
  <joint name="planar_joint1" type="revolute">
    <parent link="planar_base"/>
    <child link="planar_link1"/>
    <origin xyz="0 0 0" rpy="0 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-3.1" upper="3.1" velocity="12" effort="60"/>
  </joint>
  <link name="planar_link1">
    <inertial>
      <origin xyz="0.11 0 0"/>
      <mass value="1.4"/>
      <inertia ixx="0.001" ixy="0" ixz="0" iyy="0.025" iyz="0" izz="0.025"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0" rpy="0 0 0"/>
      <geometry><cylinder radius="0.035" length="0.07"/></geometry>
      <material name="dark"/>
    </visual>
    <visual>
      <origin xyz="0.15 0 0" rpy="0 1.5708 0"/>
      <geometry><cylinder radius="0.025" length="0.3"/></geometry>
      <material name="white"/>
    </visual>
  </link>
  <joint name="planar_joint2" type="revolute">
    <parent link="planar_link1"/>
    <child link="planar_link2"/>
    <origin xyz="0.3 0 0" rpy="0 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="0.0" upper="3.0" velocity="12" effort="40"/>
  </joint>
  <link name="planar_link2">
    <inertial>
      <origin xyz="0.16 0 0"/>
      <mass value="1.1"/>
      <inertia ixx="0.001" ixy="0" ixz="0" iyy="0.045" iyz="0" izz="0.045"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0" rpy="0 0 0"/>
      <geometry><cylinder radius="0.035" length="0.07"/></geometry>
      <material name="dark"/>
    </visual>
    <visual>
      <origin xyz="0.175 0 0" rpy="0 1.5708 0"/>
      <geometry><cylinder radius="0.025" length="0.35"/></geometry>
      <material name="white"/>
    </visual>
  </link>
  <joint name="planar_tip_joint" type="fixed">
    <parent link="planar_link2"/>
    <child link="planar_tip"/>
    <origin xyz="0.35 0 0" rpy="0 0 0"/>
  </joint>
  <link name="planar_tip"/>
</robot>
