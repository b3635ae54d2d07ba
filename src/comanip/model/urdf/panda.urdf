<?xml version="1.0"?>
<!-- Origins, inertias, limits and friction are figures from franka_description (Franka Robotics,
     Apache-2.0). The shapes are ours, and only for show. The fingers are fixed. -->
<robot name="panda">
  <material name="white"><color rgba="0.92 0.92 0.92 1"/></material>
  <material name="dark"><color rgba="0.2 0.2 0.22 1"/></material>
  <link name="panda_link0">
    <inertial>
      <origin xyz="-0.0172 0.0004 0.0745"/>
      <mass value="2.3966"/>
      <inertia ixx="0.009" ixy="0" ixz="0.002" iyy="0.0115" iyz="0" izz="0.0085"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.07" rpy="0 0 0"/>
      <geometry><cylinder radius="0.08" length="0.14"/></geometry>
      <material name="dark"/>
    </visual>
  </link>
  <joint name="panda_joint1" type="revolute">
    <parent link="panda_link0"/>
    <child link="panda_link1"/>
    <origin xyz="0 0 0.333" rpy="0 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-2.8973" upper="2.8973" velocity="2.175" effort="87.0"/>
    <dynamics damping="0.003" friction="0.2"/>
  </joint>
  <link name="panda_link1">
    <inertial>
      <origin xyz="0.00033 -0.02204 -0.04762"/>
      <mass value="2.7907"/>
      <inertia ixx="0.01564783" ixy="5.31236e-06" ixz="-3.676721e-05" iyy="0.01439884" iyz="-0.002484808" izz="0.00500444"/>
    </inertial>
    <visual>
      <origin xyz="0 0 -0.0965" rpy="0 0 0"/>
      <geometry><cylinder radius="0.06" length="0.193"/></geometry>
      <material name="white"/>
    </visual>
  </link>
  <joint name="panda_joint2" type="revolute">
    <parent link="panda_link1"/>
    <child link="panda_link2"/>
    <origin xyz="0 0 0" rpy="-1.570796326794897 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-1.7628" upper="1.7628" velocity="2.175" effort="87.0"/>
    <dynamics damping="0.003" friction="0.2"/>
  </joint>
  <link name="panda_link2">
    <inertial>
      <origin xyz="0.00038 -0.09211 0.01908"/>
      <mass value="2.542"/>
      <inertia ixx="0.01662428" ixy="3.086077e-05" ixz="8.3594e-06" iyy="0.004625013" iyz="0.003558998" izz="0.01545125"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0" rpy="0 0 0"/>
      <geometry><cylinder radius="0.062" length="0.17"/></geometry>
      <material name="dark"/>
    </visual>
    <visual>
      <origin xyz="0 -0.095 0" rpy="0 1.5708 -1.5708"/>
      <geometry><cylinder radius="0.056" length="0.19"/></geometry>
      <material name="white"/>
    </visual>
  </link>
  <joint name="panda_joint3" type="revolute">
    <parent link="panda_link2"/>
    <child link="panda_link3"/>
    <origin xyz="0 -0.316 0" rpy="1.570796326794897 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-2.8973" upper="2.8973" velocity="2.175" effort="87.0"/>
    <dynamics damping="0.003" friction="0.2"/>
  </joint>
  <link name="panda_link3">
    <inertial>
      <origin xyz="0.05152 0.01696 -0.02971"/>
      <mass value="2.2513"/>
      <inertia ixx="0.00631742" ixy="0.0009730996" ixz="0.002925258" iyy="0.008662855" iyz="0.0009346922" izz="0.006578041"/>
    </inertial>
    <visual>
      <origin xyz="0 0 -0.088" rpy="0 0 0"/>
      <geometry><cylinder radius="0.054" length="0.076"/></geometry>
      <material name="white"/>
    </visual>
    <visual>
      <origin xyz="0.0412 0 -0.035" rpy="0 0.8672 0"/>
      <geometry><cylinder radius="0.05" length="0.1082"/></geometry>
      <material name="white"/>
    </visual>
  </link>
  <joint name="panda_joint4" type="revolute">
    <parent link="panda_link3"/>
    <child link="panda_link4"/>
    <origin xyz="0.0825 0 0" rpy="1.570796326794897 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-3.0718" upper="-0.0698" velocity="2.175" effort="87.0"/>
    <dynamics damping="0.003" friction="0.2"/>
  </joint>
  <link name="panda_link4">
    <!-- The published inertia breaks the triangle inequality: 0.00111 is added to its diagonal. -->
    <inertial>
      <origin xyz="-0.05113 0.05825 0.01698"/>
      <mass value="2.2037"/>
      <inertia ixx="0.008955856" ixy="-0.00339592" ixz="0.001587041" iyy="0.007605431" iyz="-0.001814779" izz="0.0111408"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0" rpy="0 0 0"/>
      <geometry><cylinder radius="0.056" length="0.15"/></geometry>
      <material name="dark"/>
    </visual>
    <visual>
      <origin xyz="-0.0412 0.04 0" rpy="0 1.5708 2.3716"/>
      <geometry><cylinder radius="0.05" length="0.1149"/></geometry>
      <material name="white"/>
    </visual>
    <visual>
      <origin xyz="-0.0825 0.0925 0" rpy="0 1.5708 1.5708"/>
      <geometry><cylinder radius="0.052" length="0.065"/></geometry>
      <material name="white"/>
    </visual>
  </link>
  <joint name="panda_joint5" type="revolute">
    <parent link="panda_link4"/>
    <child link="panda_link5"/>
    <origin xyz="-0.0825 0.384 0" rpy="-1.570796326794897 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-2.8973" upper="2.8973" velocity="2.61" effort="12.0"/>
    <dynamics damping="0.003" friction="0.2"/>
  </joint>
  <link name="panda_link5">
    <inertial>
      <origin xyz="-5e-05 0.0373 -0.0928"/>
      <mass value="2.2855"/>
      <inertia ixx="0.02297015" ixy="-9.49345e-06" ixz="-2.063156e-05" iyy="0.02095061" iyz="0.003823458" izz="0.004306066"/>
    </inertial>
    <visual>
      <origin xyz="0 0 -0.1295" rpy="0 0 0"/>
      <geometry><cylinder radius="0.044" length="0.259"/></geometry>
      <material name="white"/>
    </visual>
  </link>
  <joint name="panda_joint6" type="revolute">
    <parent link="panda_link5"/>
    <child link="panda_link6"/>
    <origin xyz="0 0 0" rpy="1.570796326794897 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-0.0175" upper="3.7525" velocity="2.61" effort="12.0"/>
    <dynamics damping="0.003" friction="0.2"/>
  </joint>
  <link name="panda_link6">
    <inertial>
      <origin xyz="0.06572 -0.00371 0.00153"/>
      <mass value="1.353"/>
      <inertia ixx="0.0008796452" ixy="-0.0002148781" ixz="-0.0001191166" iyy="0.00277797" iyz="1.274322e-05" izz="0.00286702"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0" rpy="0 0 0"/>
      <geometry><cylinder radius="0.048" length="0.12"/></geometry>
      <material name="dark"/>
    </visual>
    <visual>
      <origin xyz="0.044 0 0" rpy="0 1.5708 0"/>
      <geometry><cylinder radius="0.04" length="0.088"/></geometry>
      <material name="white"/>
    </visual>
  </link>
  <joint name="panda_joint7" type="revolute">
    <parent link="panda_link6"/>
    <child link="panda_link7"/>
    <origin xyz="0.088 0 0" rpy="1.570796326794897 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-2.8973" upper="2.8973" velocity="2.61" effort="12.0"/>
    <dynamics damping="0.003" friction="0.2"/>
  </joint>
  <link name="panda_link7">
    <inertial>
      <origin xyz="0.00089 -0.00044 0.05491"/>
      <mass value="0.35973"/>
      <inertia ixx="0.0001954106" ixy="1.65231e-06" ixz="1.48826e-06" iyy="0.0001921036" iyz="-1.31132e-06" izz="0.0001793626"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.031" rpy="0 0 0"/>
      <geometry><cylinder radius="0.043" length="0.152"/></geometry>
      <material name="white"/>
    </visual>
  </link>
  <joint name="panda_joint8" type="fixed">
    <parent link="panda_link7"/>
    <child link="panda_link8"/>
    <origin xyz="0 0 0.107" rpy="0 0 0"/>
  </joint>
  <link name="panda_link8"/>
  <joint name="panda_hand_joint" type="fixed">
    <parent link="panda_link8"/>
    <child link="panda_hand"/>
    <origin xyz="0 0 0" rpy="0 0 -0.7853981633974483"/>
  </joint>
  <link name="panda_hand">
    <inertial>
      <origin xyz="-3.76e-05 0.0119128 0.020726"/>
      <mass value="0.6544"/>
      <inertia ixx="0.00186" ixy="0" ixz="0" iyy="0.0003" iyz="-2e-05" izz="0.00174"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.03" rpy="0 0 0"/>
      <geometry><box size="0.05 0.2 0.06"/></geometry>
      <material name="white"/>
    </visual>
  </link>
  <joint name="panda_leftfinger_mount" type="fixed">
    <parent link="panda_hand"/>
    <child link="panda_leftfinger"/>
    <origin xyz="0 0.03 0.0584" rpy="0 0 0"/>
  </joint>
  <link name="panda_leftfinger">
    <inertial>
      <origin xyz="0 0.015285 0.0219675"/>
      <mass value="0.0291"/>
      <inertia ixx="8.49e-06" ixy="0" ixz="0" iyy="8.53e-06" iyz="-1.06e-06" izz="1.77e-06"/>
    </inertial>
    <visual>
      <origin xyz="0 0.007 0.027" rpy="0 0 0"/>
      <geometry><box size="0.02 0.014 0.054"/></geometry>
      <material name="dark"/>
    </visual>
  </link>
  <joint name="panda_rightfinger_mount" type="fixed">
    <parent link="panda_hand"/>
    <child link="panda_rightfinger"/>
    <origin xyz="0 -0.03 0.0584" rpy="0 0 3.141592653589793"/>
  </joint>
  <link name="panda_rightfinger">
    <inertial>
      <origin xyz="0 0.015285 0.0219675"/>
      <mass value="0.0291"/>
      <inertia ixx="8.49e-06" ixy="0" ixz="0" iyy="8.53e-06" iyz="-1.06e-06" izz="1.77e-06"/>
    </inertial>
    <visual>
      <origin xyz="0 0.007 0.027" rpy="0 0 0"/>
      <geometry><box size="0.02 0.014 0.054"/></geometry>
      <material name="dark"/>
    </visual>
  </link>
  <joint name="panda_hand_tcp_joint" type="fixed">
    <parent link="panda_hand"/>
    <child link="panda_hand_tcp"/>
    <origin xyz="0 0 0.1034" rpy="0 0 0"/>
  </joint>
  <link name="panda_hand_tcp"/>
</robot>
