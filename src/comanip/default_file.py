"""config/default.yaml, which lists every parameter. `make parameters` prints it anew."""

import sys
import textwrap
from pathlib import Path
from typing import Any

import yaml
from pydantic.fields import FieldInfo

from comanip.config import CONFIG_VERSION, Config, declarations, flatten
from comanip.shipped import find_shipped

BOUND_SIGNS = {"ge": ">=", "gt": ">", "le": "<=", "lt": "<"}
HEADING = f"""\
# Every parameter, with its default. To change one, remove the `#` before its name: here, or in
# a copy that you name with --config FILE or config:=FILE.
/**:
  ros__parameters:
    config_version: {CONFIG_VERSION}
"""


def find_default_file() -> Path:
    return find_shipped("config/default.yaml")


def describe_meaning(field: FieldInfo) -> str:
    """The description, then the unit."""
    extra = field.json_schema_extra
    unit = extra.get("unit") if isinstance(extra, dict) else ""
    return f"{field.description} [{unit}]" if unit else field.description or ""


def describe_range(field: FieldInfo) -> str:
    """Such as `> 0, <= 1`. Empty if there are no bounds."""
    return ", ".join(
        f"{sign} {getattr(bound, key):g}"
        for bound in field.metadata
        for key, sign in BOUND_SIGNS.items()
        if hasattr(bound, key)
    )


def as_yaml(value: Any) -> str:
    """One value on one line."""
    # Quotes keep a text such as 007 or `on` from becoming a number or a truth value.
    style = '"' if isinstance(value, str) else None
    text = yaml.safe_dump(value, default_style=style, default_flow_style=True, width=sys.maxsize)
    return text.removesuffix("...\n").strip()


def write_default_file() -> str:
    defaults = flatten(Config())
    lines = []
    for name, field in declarations().items():
        if name != "config_version":
            bounds = describe_range(field)
            note = describe_meaning(field) + (f" ({bounds})" if bounds else "")
            notes = textwrap.wrap(note, 100, initial_indent="    ## ", subsequent_indent="    ## ")
            lines += ["", *notes, f"    #{name}: {as_yaml(defaults[name])}"]
    return HEADING + "\n".join(lines) + "\n"


if __name__ == "__main__":
    print(write_default_file(), end="")
