"""URDF text: ours, a user's file, or a robot's own."""

from importlib import resources
from pathlib import Path
from xml.etree import ElementTree

from comanip.errors import ConfigError, InputError
from comanip.settings.robot import BUILT_IN_ARMS, RobotSettings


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
    parents = {parent.get("link") for parent in robot.findall("joint/parent")}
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
        or [link for link in ours if link not in parents]
    )
    if len(tips) != 1:
        raise ConfigError(
            f"The hand could be any of {', '.join(tips or ours)}. Name it in robot.tip_frame."
        )
    return root, tips[0]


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
