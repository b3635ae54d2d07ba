<?xml version="1.0"?>
<!-- Origins, inertias, limits and friction are figures from franka_description (Franka Robotics,
     Apache-2.0). The shapes are ours, and only for show. The fingers are fixed. -->
<robot name="fr3">
  <material name="white"><color rgba="0.92 0.92 0.92 1"/></material>
  <material name="dark"><color rgba="0.2 0.2 0.22 1"/></material>
  <link name="fr3_link0">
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
  <joint name="fr3_joint1" type="revolute">
    <parent link="fr3_link0"/>
    <child link="fr3_link1"/>
    <origin xyz="0 0 0.333" rpy="0 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-2.7437" upper="2.7437" velocity="2.62" effort="87.0"/>
    <dynamics damping="0.003" friction="0.2"/>
  </joint>
  <link name="fr3_link1">
    <inertial>
      <origin xyz="4.128e-07 -0.0181251324 -0.038603597"/>
      <mass value="2.927465345"/>
      <inertia ixx="0.02392732" ixy="1.33179e-05" ixz="-0.0001140477" iyy="0.02248216" iyz="-0.001995032" izz="0.006350098"/>
    </inertial>
    <visual>
      <origin xyz="0 0 -0.0965" rpy="0 0 0"/>
      <geometry><cylinder radius="0.06" length="0.193"/></geometry>
      <material name="white"/>
    </visual>
  </link>
  <joint name="fr3_joint2" type="revolute">
    <parent link="fr3_link1"/>
    <child link="fr3_link2"/>
    <origin xyz="0 0 0" rpy="-1.570796326794897 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-1.7837" upper="1.7837" velocity="2.62" effort="87.0"/>
    <dynamics damping="0.003" friction="0.2"/>
  </joint>
  <link name="fr3_link2">
    <inertial>
      <origin xyz="0.0031828864 -0.0743221644 0.0088146084"/>
      <mass value="2.935537034"/>
      <inertia ixx="0.04193895" ixy="0.0002025733" ixz="0.004077784" iyy="0.02514515" iyz="-0.004225216" izz="0.06170214"/>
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
  <joint name="fr3_joint3" type="revolute">
    <parent link="fr3_link2"/>
    <child link="fr3_link3"/>
    <origin xyz="0 -0.316 0" rpy="1.570796326794897 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-2.9007" upper="2.9007" velocity="2.62" effort="87.0"/>
    <dynamics damping="0.003" friction="0.2"/>
  </joint>
  <link name="fr3_link3">
    <inertial>
      <origin xyz="0.0407015686 -0.0048200565 -0.0289730823"/>
      <mass value="2.24490137"/>
      <inertia ixx="0.02410143" ixy="0.002404695" ixz="-0.002856269" iyy="0.01974053" iyz="-0.002104213" izz="0.01904449"/>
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
  <joint name="fr3_joint4" type="revolute">
    <parent link="fr3_link3"/>
    <child link="fr3_link4"/>
    <origin xyz="0.0825 0 0" rpy="1.570796326794897 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-3.0421" upper="-0.1518" velocity="2.62" effort="87.0"/>
    <dynamics damping="0.003" friction="0.2"/>
  </joint>
  <link name="fr3_link4">
    <inertial>
      <origin xyz="-0.0459100965 0.063049296 -0.0085187868"/>
      <mass value="2.615595579"/>
      <inertia ixx="0.03452998" ixy="0.01322552" ixz="0.01015143" iyy="0.02888162" iyz="-0.0009762834" izz="0.04125471"/>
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
  <joint name="fr3_joint5" type="revolute">
    <parent link="fr3_link4"/>
    <child link="fr3_link5"/>
    <origin xyz="-0.0825 0.384 0" rpy="-1.570796326794897 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-2.8065" upper="2.8065" velocity="5.26" effort="12.0"/>
    <dynamics damping="0.003" friction="0.2"/>
  </joint>
  <link name="fr3_link5">
    <inertial>
      <origin xyz="-0.0016039605 0.0292536262 -0.097296599"/>
      <mass value="2.327120759"/>
      <inertia ixx="0.05161028" ixy="-0.005715173" ixz="-0.003567317" iyy="0.0478773" iyz="0.01067399" izz="0.01642363"/>
    </inertial>
    <visual>
      <origin xyz="0 0 -0.1295" rpy="0 0 0"/>
      <geometry><cylinder radius="0.044" length="0.259"/></geometry>
      <material name="white"/>
    </visual>
  </link>
  <joint name="fr3_joint6" type="revolute">
    <parent link="fr3_link5"/>
    <child link="fr3_link6"/>
    <origin xyz="0 0 0" rpy="1.570796326794897 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="0.5445" upper="4.5169" velocity="4.18" effort="12.0"/>
    <dynamics damping="0.003" friction="0.2"/>
  </joint>
  <link name="fr3_link6">
    <inertial>
      <origin xyz="0.0597131221 -0.0410294666 -0.0101692726"/>
      <mass value="1.817037652"/>
      <inertia ixx="0.005412334" ixy="0.006193456" ixz="0.001421929" iyy="0.01405833" iyz="-0.001314075" izz="0.01608082"/>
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
  <joint name="fr3_joint7" type="revolute">
    <parent link="fr3_link6"/>
    <child link="fr3_link7"/>
    <origin xyz="0.088 0 0" rpy="1.570796326794897 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-3.0159" upper="3.0159" velocity="5.26" effort="12.0"/>
    <dynamics damping="0.003" friction="0.2"/>
  </joint>
  <link name="fr3_link7">
    <inertial>
      <origin xyz="0.0045225817 0.0086261921 -0.0161633251"/>
      <mass value="0.6271432862"/>
      <inertia ixx="0.0002109239" ixy="-2.433299e-05" ixz="4.56448e-05" iyy="0.0001771857" iyz="8.74407e-05" izz="5.993191e-05"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.031" rpy="0 0 0"/>
      <geometry><cylinder radius="0.043" length="0.152"/></geometry>
      <material name="white"/>
    </visual>
  </link>
  <joint name="fr3_joint8" type="fixed">
    <parent link="fr3_link7"/>
    <child link="fr3_link8"/>
    <origin xyz="0 0 0.107" rpy="0 0 0"/>
  </joint>
  <link name="fr3_link8"/>
  <joint name="fr3_hand_joint" type="fixed">
    <parent link="fr3_link8"/>
    <child link="fr3_hand"/>
    <origin xyz="0 0 0" rpy="0 0 -0.7853981633974483"/>
  </joint>
  <link name="fr3_hand">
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
  <joint name="fr3_leftfinger_mount" type="fixed">
    <parent link="fr3_hand"/>
    <child link="fr3_leftfinger"/>
    <origin xyz="0 0.03 0.0584" rpy="0 0 0"/>
  </joint>
  <link name="fr3_leftfinger">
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
  <joint name="fr3_rightfinger_mount" type="fixed">
    <parent link="fr3_hand"/>
    <child link="fr3_rightfinger"/>
    <origin xyz="0 -0.03 0.0584" rpy="0 0 3.141592653589793"/>
  </joint>
  <link name="fr3_rightfinger">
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
  <joint name="fr3_hand_tcp_joint" type="fixed">
    <parent link="fr3_hand"/>
    <child link="fr3_hand_tcp"/>
    <origin xyz="0 0 0.1034" rpy="0 0 0"/>
  </joint>
  <link name="fr3_hand_tcp"/>
</robot>
