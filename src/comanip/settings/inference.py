"""The parameters of onset detection and goal inference."""

from typing import Literal

from comanip.settings.declaration import Section, Vector3, parameter

PriorKind = Literal["none", "learned"]


class OnsetSettings(Section):
    """What counts as the start of a reach, and as rest."""

    speed: float = parameter(0.03, "m/s", "A reach begins above this speed.", gt=0, le=1)
    distance: float = parameter(0.002, "m", "A reach begins this far from rest.", gt=0, le=0.1)
    confirm_distance: float = parameter(
        0.008, "m", "A motion that stays shorter is a knock, not a reach.", gt=0, le=0.2
    )
    confirm_time: float = parameter(
        0.06, "s", "A motion that ends sooner is a knock, not a reach.", ge=0, le=1
    )
    rest_speed: float = parameter(0.02, "m/s", "The hand may be at rest below this.", gt=0, le=1)
    rest_time: float = parameter(0.25, "s", "How long it must stay that slow.", gt=0, le=10)


class InferenceSettings(Section):
    """How the goal is estimated, and what is known about it beforehand."""

    method: str = parameter(
        "posterior",
        "",
        "`posterior`; `paper`, which needs a guess; or your own estimator, as module:Class.",
        pattern=r"^(posterior|paper|[\w.]+:[\w.]+)$",
    )
    observation_time: float = parameter(
        0.2, "s", "Time from onset to the first estimate, t_o.", gt=0, le=10
    )
    prior: PriorKind = parameter(
        "learned", "", "`learned` follows the operator's pace, distances and places; or `none`."
    )
    guess: Vector3 = parameter(
        (0.0, 0.0, 0.0), "m", "A rough goal, as an offset from the hand's start. Zero means none."
    )
    guess_spread: float = parameter(
        0.05, "m", "The standard deviation of that guess on each axis.", gt=0, le=2
    )
    goals_file: str = parameter("", "", "A file of known goals: columns x, y, z and width.")
    unlisted_probability: float = parameter(
        0.1, "", "The chance that a reach heads for none of the expected goals.", ge=0, lt=1
    )
    width: float = parameter(
        0.02, "m", "The target's full width where none is known.", ge=0.001, le=0.5
    )
