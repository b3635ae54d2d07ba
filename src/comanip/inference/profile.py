"""The profile: all that `comanip fit` learns about people, in one versioned YAML file."""

from functools import cache
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from comanip.arrays import check_path
from comanip.errors import InputError
from comanip.folders import new_file
from comanip.inference.goal.model import GoalModel, migrate_goal_model
from comanip.inference.transition import TransitionModel
from comanip.settings.declaration import Section
from comanip.settings.planner import MotorModel
from comanip.yaml_files import read_yaml

PROFILE_VERSION = 2
DEFAULT_PROFILE = Path(__file__).with_name("default_profile.yaml")
SIGNIFICANT_DIGITS = 4


class Profile(Section):
    """How one operator, or people in general, reach."""

    profile_version: int = PROFILE_VERSION
    source: str = ""
    motor: MotorModel
    goal: GoalModel
    transition: TransitionModel


def load_profile(path: Path | str | None = None) -> Profile:
    """Read a profile. With no path, the shipped one."""
    return _load_default() if path is None else _read(check_path(path))


def parse_profile(document: object, origin: str) -> Profile:
    """Check a profile's plain form, as `Profile.model_dump` gives it. Messages name `origin`."""
    version = document.get("profile_version") if isinstance(document, dict) else None
    if not (isinstance(document, dict) and isinstance(version, int) and version >= 1):
        raise InputError(
            f"{origin} is not a profile: it has no profile_version. Run `comanip fit`."
        )
    if version > PROFILE_VERSION:
        raise InputError(
            f"{origin} has profile_version {version}, and this comanip reads up to "
            f"{PROFILE_VERSION}. Upgrade comanip, or fit the profile again."
        )
    try:
        if version == 1:
            goal = migrate_goal_model(document.get("goal"))
            document = document | {"profile_version": PROFILE_VERSION, "goal": goal}
        return Profile.model_validate(document)
    except ValidationError as error:
        problems = "; ".join(
            f"{'.'.join(map(str, problem['loc']))}: {problem['msg']}"
            for problem in error.errors()[:3]
        )
        raise InputError(f"{origin}: {problems}. Mend it, or fit the profile again.") from error


def save_profile(profile: Profile, path: Path | str) -> None:
    """Write the profile to a new file."""
    document = _round(profile.model_dump(mode="json"))
    text = yaml.safe_dump(
        document, sort_keys=False, default_flow_style=None, width=100, allow_unicode=True
    )
    with new_file(path) as draft:
        draft.write_text(text, encoding="utf-8")


@cache
def _load_default() -> Profile:
    return _read(DEFAULT_PROFILE)


def _read(path: Path) -> Profile:
    return parse_profile(read_yaml(path, "profile"), str(path))


def _round(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _round(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_round(item) for item in value]
    return float(f"{value:.{SIGNIFICANT_DIGITS}g}") if isinstance(value, float) else value
