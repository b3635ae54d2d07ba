"""URDF text: ours, a user's file, or a robot's own."""

import re
from importlib import resources
from pathlib import Path
from xml.etree import ElementTree

from comanip.errors import ConfigError, InputError
from comanip.settings.robot import BUILT_IN_ARMS, RobotSettings

# What descriptions call the tool's frame, the most telling first.
TOOL_NAMES = ("tcp", "tool0", "tool_frame", "ee_link", "end_effector(_link)?", "eef?", "flange")


def read_description(settings: RobotSettings) -> str:
    """The URDF text that the settings name."""
    if settings.name in BUILT_IN_ARMS:
        return _built_in_description(settings)
    path = Path(settings.name).expanduser()
    if not path.is_file():
        raise ConfigError(
            f"robot.name is '{settings.name}', which is not a file. "
            f"Give one of {', '.join(BUILT_IN_ARMS)}, or the path of a URDF file."
        )
    return ElementTree.tostring(parse_description(path.read_bytes()), encoding="unicode")


def parse_description(text: str | bytes) -> ElementTree.Element:
    """The <robot> element, once it is known to be plain URDF."""
    if not isinstance(text, str | bytes):
        raise InputError("Give the text of a URDF. To name its file, set robot.name.")
    try:
        robot = ElementTree.fromstring(text.lstrip())
    except ElementTree.ParseError as error:
        raise InputError(f"The robot description is not XML ({error}). Give a URDF.") from error
    if robot.tag != "robot":
        raise InputError(f"The robot description starts with <{robot.tag}>. A URDF has <robot>.")
    if any("xacro" in element.tag for element in robot.iter()):
        raise InputError("The robot description has xacro macros. Expand it with `xacro` first.")
    return robot


def find_root_and_tip(robot: ElementTree.Element, settings: RobotSettings) -> tuple[str, str]:
    """The names of the root link and of the link whose motion is planned."""
    links = [link.get("name", "") for link in robot.findall("link")]
    children = {child.get("link") for child in robot.findall("joint/child")}
    root = next(link for link in links if link not in children)
    if settings.tip_frame:
        for tip in (settings.tip_frame, settings.joint_prefix + settings.tip_frame):
            if tip in links:
                return root, tip
        raise ConfigError(
            f"robot.tip_frame is '{settings.tip_frame}', but the links are {', '.join(links)}."
        )
    ours = [link for link in links if link.startswith(settings.joint_prefix)]
    if not ours:
        raise ConfigError(
            f"robot.joint_prefix is '{settings.joint_prefix}', but the links are "
            f"{', '.join(links)}."
        )
    tips = (
        [link for link in ours if settings.hand and link.endswith("_hand_tcp")]
        or [link for link in ours if link.endswith("_link8")]
        or _find_tools(robot, ours)
    )
    if len(tips) != 1:
        raise ConfigError(
            f"The hand could be any of {', '.join(tips or ours)}. Name it in robot.tip_frame."
        )
    return root, tips[0]


def lock_side_joints(robot: ElementTree.Element, tip: str) -> None:
    """Make every joint fixed that does not move the tip, in place."""
    chain = _trace(robot)[tip]
    for joint in robot.findall("joint"):
        if joint not in chain:
            joint.set("type", "fixed")


def find_massless_links(urdf: str, tip: str) -> list[str]:
    """The moving links on the way to the tip that have no mass on them, or fixed to them."""
    robot = parse_description(urdf)
    chains = _trace(robot)
    weighted = {
        chain[-1]
        for link in robot.findall("link")
        if (chain := chains[link.attrib["name"]])
        and any(float(mass.get("value", 0)) > 0 for mass in link.iterfind("inertial/mass"))
    }
    return [_find_link(joint, "child") for joint in chains[tip] if joint not in weighted]


def _trace(robot: ElementTree.Element) -> dict[str, list[ElementTree.Element]]:
    """For each link, the joints that move it, from the root on."""
    above = {_find_link(joint, "child"): joint for joint in robot.findall("joint")}
    chains = {}
    for link in robot.findall("link"):
        name, chain = link.attrib["name"], []
        while name in above and above[name] not in chain:
            chain.append(above[name])
            name = _find_link(above[name], "parent")
        chains[link.attrib["name"]] = [j for j in reversed(chain) if j.get("type") != "fixed"]
    return chains


def _find_link(joint: ElementTree.Element, end: str) -> str:
    return joint.findall(end)[0].attrib["link"]


def _find_tools(robot: ElementTree.Element, links: list[str]) -> list[str]:
    """The one moving leaf, or else a link that is named as a tool, or else the farthest leaves."""
    chains = _trace(robot)
    parents = {_find_link(joint, "parent") for joint in robot.findall("joint")}
    moving = [link for link in links if chains[link]]
    leaves = [link for link in moving if link not in parents]
    if len(leaves) == 1:
        return leaves
    for name in TOOL_NAMES:
        if named := [link for link in moving if re.fullmatch(f"(.*_)?{name}", link, re.I)]:
            return named
    most = max((len(chains[link]) for link in leaves), default=0)
    return [link for link in leaves if len(chains[link]) == most]


def _built_in_description(settings: RobotSettings) -> str:
    file = resources.files("comanip.model") / "urdf" / f"{settings.name}.urdf"
    robot = parse_description(file.read_bytes())
    for part in robot.findall("link") + robot.findall("joint"):
        name = part.attrib["name"]
        if not settings.hand and ("_hand" in name or "finger" in name):
            robot.remove(part)
        part.set("name", settings.joint_prefix + name)
    for end in robot.findall("joint/parent") + robot.findall("joint/child"):
        end.set("link", settings.joint_prefix + end.attrib["link"])
    return ElementTree.tostring(robot, encoding="unicode")
