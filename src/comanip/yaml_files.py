"""The one way to read YAML that a user wrote: plain data of a sane size, with no key twice."""

from pathlib import Path
from typing import Any

import yaml

from comanip.errors import InputError

MAX_FILE_BYTES = 1_000_000
MAX_DEPTH = 32
MAX_VALUES = 200_000  # with aliases written out
MERGE_KEY = "<<"


def read_yaml(path: Path, what: str, error: type[InputError] = InputError) -> Any:
    """The document in a file. Messages call the file `what`, as in "parameter file"."""
    try:
        with path.open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
    except OSError as cause:
        raise error(f"Cannot read the {what} {path}: {cause.strerror}.") from cause
    if len(content) > MAX_FILE_BYTES:
        raise error(f"{path} is over 1 MB, so it is not a {what}.")
    return parse_yaml(content, f"the {what} {path}", error)


def parse_yaml(text: str | bytes, origin: str, error: type[InputError] = InputError) -> Any:
    """The document in a text. Messages name `origin`."""
    try:
        _check_size(text)
        _check_keys(yaml.compose(text, yaml.CSafeLoader), "", {})
        return yaml.load(text, yaml.CSafeLoader)
    except (yaml.YAMLError, ValueError) as cause:
        message = (
            str(cause).replace('in "<byte string>", ', "").replace('in "<unicode string>", ', "")
        )
        raise error(f"Cannot read {origin}: {' '.join(message.split())}") from cause


def _check_size(text: str | bytes) -> None:
    """Measure on the parser's events, before anything recurses or an alias is followed."""
    anchored: dict[str, tuple[int, int]] = {}  # each finished anchor's values and height
    open_nodes: list[tuple[str | None, int]] = []  # anchors, and the count at which each began
    heights = [0]
    count = 0
    for event in yaml.parse(text, yaml.CSafeLoader):
        line = event.start_mark.line + 1 if event.start_mark else 0
        if isinstance(event, yaml.CollectionStartEvent):
            open_nodes.append((event.anchor, count))
            heights.append(0)
            count += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            (anchor, before), height = open_nodes.pop(), heights.pop() + 1
            heights[-1] = max(heights[-1], height)
            if anchor:
                anchored[anchor] = count - before, height
        elif isinstance(event, yaml.AliasEvent):
            if any(anchor == event.anchor for anchor, _ in open_nodes):
                raise ValueError(f"line {line}: *{event.anchor} holds itself. Write the value out.")
            values, height = anchored.get(event.anchor or "", (1, 0))
            heights[-1] = max(heights[-1], height)
            count += values
        elif isinstance(event, yaml.ScalarEvent):
            count += 1
        if len(open_nodes) + heights[-1] > MAX_DEPTH:
            raise ValueError(f"line {line} is nested over {MAX_DEPTH} deep. Check its brackets.")
        if count > MAX_VALUES:
            raise ValueError(f"by line {line} it has over {MAX_VALUES:,} values, with its aliases.")


def _check_keys(node: yaml.Node | None, prefix: str, lines: dict[str, int]) -> None:
    """Refuse a repeated key. As in ROS, `a.b: 1` and `a: {b: 1}` are the same one."""
    if isinstance(node, yaml.SequenceNode):
        for item in node.value:
            _check_keys(item, "", {})
    elif isinstance(node, yaml.MappingNode):
        for key, value in node.value:
            if not isinstance(key, yaml.ScalarNode) or key.value == MERGE_KEY:
                continue
            name, line = prefix + key.value, key.start_mark.line + 1
            if name in lines:
                raise ValueError(
                    f"{name.rpartition('ros__parameters.')[2]} is set twice, on lines "
                    f"{lines[name]} and {line}. Keep one of them."
                )
            lines[name] = line
            _check_keys(value, f"{name}.", lines)
