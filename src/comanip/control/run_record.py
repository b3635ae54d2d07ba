"""What a run stores in its bag, on `comanip/run`, so that the bag alone can reproduce it."""

import json
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from comanip import __version__
from comanip.config import Config, flatten, load_config
from comanip.errors import ConfigError, InputError
from comanip.inference.profile import Profile, parse_profile
from comanip.messages import KnownGoals
from comanip.model.description import read_description
from comanip.settings.robot import BUILT_IN_ARMS
from comanip.tables.goal_files import read_goal_file

RECORD_VERSION = 2  # 2 has `comanip/state`, with the force. In 1, `comanip/joints` stands for it.


@dataclass(frozen=True)
class RunRecord:
    """It holds the content of each file that the parameters name, since files move and change."""

    version: str  # of comanip
    parameters: dict[str, Any]  # by dotted name
    profile: dict[str, Any]
    description: str | None  # URDF text, unless the arm is one of ours
    goals: list[list[float]]  # x, y, z and width, from `inference.goals_file`

    @classmethod
    def of(cls, config: Config, profile: Profile, description: str | None = None) -> "RunRecord":
        """`description` is the robot's own URDF text, if the run uses it."""
        if description is None and config.robot.name not in BUILT_IN_ARMS:
            description = read_description(config.robot)
        goals = []
        if file := config.inference.goals_file:
            goals = np.column_stack(read_goal_file(file, config.inference.width)[:2]).tolist()
        profile_values = profile.model_dump(mode="json")
        return cls(__version__, flatten(config), profile_values, description, goals)

    @classmethod
    def from_json(cls, text: str) -> "RunRecord":
        try:
            fields = dict(json.loads(text))
            if fields.pop("record_version") > RECORD_VERSION:
                raise InputError(
                    f"It was recorded by comanip {fields.get('version')}, in a format that "
                    f"comanip {__version__} cannot read: upgrade comanip, or give --from-joints."
                )
            fields["parameters"] = dict(fields["parameters"])
            return cls(**fields)
        except (ValueError, TypeError, KeyError) as error:
            raise InputError(
                f"The settings stored on comanip/run are damaged ({error!r}). "
                "Give --from-joints to do without them."
            ) from error

    def to_json(self) -> str:
        return json.dumps({"record_version": RECORD_VERSION, **asdict(self)})

    def load_config(self) -> Config:
        """The run's parameters, without the names of the files that are stored here."""
        values = self.parameters | {"profile": "", "inference.goals_file": ""}
        try:
            return load_config(overrides=values)
        except ConfigError as error:
            raise InputError(
                f"comanip {__version__} cannot use the settings that comanip {self.version} "
                f"stored. {error} Upgrade comanip, or give --from-joints to do without them."
            ) from error

    def load_profile(self) -> Profile:
        return parse_profile(self.profile, "The profile stored on comanip/run")

    def load_goals(self) -> KnownGoals | None:
        rows = np.reshape(self.goals, (-1, 4))
        return KnownGoals(rows[:, :3], rows[:, 3]) if len(rows) else None
