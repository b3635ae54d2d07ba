"""The simulated robot as URDF: the description that it publishes, and the one that engines load."""

from collections.abc import Iterable
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from comanip.config import Config
from comanip.model.arm import Arm
from comanip.model.description import find_root_and_tip, parse_description, read_description

LOAD_LINK = "comanip_load"
LOAD_COLOUR = (0.9, 0.55, 0.1, 1.0)
GOAL_COLOUR = (0.1, 0.7, 0.3, 0.6)
FLOOR_COLOUR = (0.55, 0.6, 0.65, 1.0)
GOAL_RADIUS = 0.036  # m; it stays in sight around the load
LEAST_MASS = 1e-6  # kg; engines refuse a body without mass


def describe_robot(config: Config) -> str:
    """The robot's own description, with the simulation's arm prefix and mounting height."""
    prefix = config.sim.arm_prefix + config.robot.joint_prefix
    settings = config.robot.model_copy(update={"joint_prefix": prefix})
    robot = parse_description(read_description(settings))
    if config.sim.base_height:
        root, _ = find_root_and_tip(robot, settings)
        SubElement(robot, "link", name="floor")
        fix_link(robot, "floor", root, (0.0, 0.0, config.sim.base_height))
    return ElementTree.tostring(robot, encoding="unicode")


def build_scene(arm: Arm, load_mass: float, load_radius: float) -> Element:
    """The arm from its root frame on, with the true load and nothing that needs another file."""
    robot = parse_description(arm.urdf)
    kept = _find_descendants(robot, arm.root_frame)
    for part in list(robot):
        parent = part.find("parent")
        link = part.get("name") if parent is None else parent.get("link")
        if part.tag != "material" and not (part.tag in ("link", "joint") and link in kept):
            robot.remove(part)
    for joint in robot.findall("joint"):
        if joint.get("name") not in arm.joint_names:
            joint.set("type", "fixed")
            joint[:] = [child for child in joint if child.tag in ("parent", "child", "origin")]
    for body in robot.findall("link"):
        body[:] = [
            child
            for child in body
            if child.tag != "collision" and child.find("geometry/mesh") is None
        ]
    _add_load(robot, arm, max(load_mass, LEAST_MASS), load_radius)
    return robot


def spell(values: Iterable[float]) -> str:
    """Numbers as URDF and SDF write them."""
    return " ".join(str(float(value)) for value in values)


def _find_descendants(robot: Element, root: str) -> list[str]:
    links = [root]
    for link in links:  # the list grows while it is read
        links += [
            joint.findall("child")[0].attrib["link"]
            for joint in robot.findall("joint")
            if joint.findall("parent")[0].get("link") == link
        ]
    return links


def _add_load(robot: Element, arm: Arm, mass: float, radius: float) -> None:
    link = SubElement(robot, "link", name=LOAD_LINK)
    inertial = SubElement(link, "inertial")
    SubElement(inertial, "mass", value=str(mass))
    ball = str(0.4 * mass * radius**2)
    SubElement(inertial, "inertia", ixx=ball, iyy=ball, izz=ball, ixy="0", ixz="0", iyz="0")
    visual = SubElement(link, "visual")
    SubElement(SubElement(visual, "geometry"), "sphere", radius=str(radius / 2))
    SubElement(SubElement(visual, "material", name="load"), "color", rgba=spell(LOAD_COLOUR))
    fix_link(robot, arm.tip_frame, LOAD_LINK, tuple(arm.payload.centre))


def fix_link(robot: Element, parent: str, child: str, offset: tuple[float, ...]) -> None:
    joint = SubElement(robot, "joint", name=f"{child}_mount", type="fixed")
    SubElement(joint, "parent", link=parent)
    SubElement(joint, "child", link=child)
    SubElement(joint, "origin", xyz=spell(offset))
