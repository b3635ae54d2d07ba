"""The files that Gazebo loads: the arm, its world and the window's layout."""

from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement
from xml.sax.saxutils import escape

from comanip.model.arm import Arm
from comanip.sim.arms.scene import (
    FLOOR_COLOUR,
    GOAL_COLOUR,
    GOAL_RADIUS,
    build_scene,
    fix_link,
    spell,
)
from comanip.sim.arms.true_arm import TrueArm
from comanip.sim.people.intent import STEP

UNLIMITED = "1e9"
BROADCASTER = (
    '<plugin filename="gz-sim-scene-broadcaster-system" name="gz::sim::systems::SceneBroadcaster"/>'
)
WORLD = """<sdf version="1.9"><world name="comanip">
  <physics name="stepped" type="dart">
    <max_step_size>{step}</max_step_size><real_time_factor>0</real_time_factor>
  </physics>
  <gravity>0 0 -9.81</gravity>
  <plugin filename="gz-sim-physics-system" name="gz::sim::systems::Physics"/>
  {broadcaster}
  <scene><grid>false</grid></scene>
  <light type="directional" name="sun">
    <direction>-0.4 0.4 -1</direction><cast_shadows>true</cast_shadows><visualize>false</visualize>
  </light>
  <model name="floor"><static>true</static><link name="floor"><visual name="floor">
    <geometry><plane><normal>0 0 1</normal><size>20 20</size></plane></geometry>
    <material><ambient>{floor}</ambient><diffuse>{floor}</diffuse></material>
  </visual></link></model>
  <model name="goal"><static>true</static><link name="goal"><visual name="goal">
    <geometry><sphere><radius>{radius}</radius></sphere></geometry>
    <transparency>{transparency}</transparency>
    <material><ambient>{goal}</ambient><diffuse>{goal}</diffuse></material>
  </visual></link></model>
  <include><uri>{arm}</uri><name>arm</name></include>
</world></sdf>
"""
# It has no pause button: time is the simulator node's to give.
WINDOW = """<window>
  <width>960</width><height>720</height><dialog_on_exit>false</dialog_on_exit>
</window>
<plugin filename="MinimalScene" name="3D View">
  <gz-gui>
    <property type="bool" key="showTitleBar">false</property>
    <property type="string" key="state">docked</property>
  </gz-gui>
  <engine>ogre2</engine><scene>scene</scene>
  <ambient_light>0.6 0.6 0.6</ambient_light><background_color>0.85 0.88 0.92</background_color>
  <camera_pose>{camera} 0 0.31 2.27</camera_pose>
</plugin>
<plugin filename="GzSceneManager" name="Scene Manager">{hidden}</plugin>
<plugin filename="InteractiveViewControl" name="View Control">{hidden}</plugin>
"""
HIDDEN = """<gz-gui>
  <property type="string" key="state">floating</property>
  <property type="bool" key="showTitleBar">false</property>
  <property type="double" key="width">5</property><property type="double" key="height">5</property>
</gz-gui>"""
CAMERA = (0.8, -0.65, 0.65)  # m from the base


def write_world(
    folder: Path, arm: Arm, true_arm: TrueArm, load_mass: float, load_radius: float, view: bool
) -> tuple[Path, Path]:
    """Returns the world's file and the window's."""
    urdf, world, window = (folder / name for name in ("arm.urdf", "world.sdf", "window.config"))
    ElementTree.ElementTree(_build_arm(arm, true_arm, load_mass, load_radius)).write(urdf)
    world.write_text(
        WORLD.format(
            step=STEP,
            broadcaster=BROADCASTER if view else "",
            floor=spell(FLOOR_COLOUR),
            goal=spell((*GOAL_COLOUR[:3], 1)),
            transparency=1 - GOAL_COLOUR[3],
            radius=GOAL_RADIUS,
            arm=escape(str(urdf)),
        ),
        encoding="utf-8",
    )
    camera = spell(arm.base_placement[:3, 3] + CAMERA)
    window.write_text(WINDOW.format(camera=camera, hidden=HIDDEN), encoding="utf-8")
    return world, window


def _build_arm(arm: Arm, true_arm: TrueArm, load_mass: float, load_radius: float) -> Element:
    robot = build_scene(arm, load_mass, load_radius)
    if arm.root_frame != "world":
        SubElement(robot, "link", name="world")
        fix_link(robot, "world", arm.root_frame, (0.0, 0.0, 0.0))
    joints = {joint.get("name"): joint for joint in robot.findall("joint")}
    dampings = true_arm.joint_damping + true_arm.rotor_inertia / STEP
    for name, damping in zip(arm.joint_names, dampings, strict=True):
        joint = joints[name]
        joint[:] = [child for child in joint if child.tag != "dynamics"]
        SubElement(joint, "dynamics", damping=str(damping), friction="0")  # see GazeboPhysics
        for limit in joint.findall("limit"):
            limit.attrib.update(effort=UNLIMITED, velocity=UNLIMITED)
    return robot
