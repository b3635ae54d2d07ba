"""The parameters of the task."""

from typing import Annotated, Literal

from pydantic import Field

from comanip.settings.declaration import Section, parameter

TaskName = Literal["sync", "handover"]
Stiffness = Annotated[float, Field(ge=0, le=900)]
AxisStiffness = tuple[Stiffness, Stiffness, Stiffness]


class TaskSettings(Section):
    """What the robot does in a trial, and between trials."""

    name: TaskName = parameter(
        "sync", "", "`sync` moves along with the person; `handover` leads, then lets go."
    )
    strategy: str = parameter("one_shot", "", "A strategy's name, or your own as `module:Class`.")
    stiffness: AxisStiffness = parameter(
        (400.0, 400.0, 400.0), "N/m", "Of `one_shot` in the synchronised task: 0 to 900 per axis."
    )
    follow: Literal["progress", "clock"] = parameter(
        "progress", "", "`one_shot` follows its plan by the hand's `progress`, or by the `clock`."
    )
    adaptive_stiffness: AxisStiffness = parameter(
        (400.0, 400.0, 400.0), "N/m", "The most for the other strategies there: 0 to 900 per axis."
    )
    handover_stiffness: float = parameter(
        400.0, "N/m", "On every axis, while the robot leads a hand-over.", gt=0, le=900
    )
    landing: bool = parameter(
        True, "", "Help with the end of a motion after letting go. If not, only brake an overshoot."
    )
    turning: Literal["held", "vertical", "free"] = parameter(
        "held", "", "How a person may turn the hand: not at all, about the `vertical`, or `free`."
    )
    rotational_stiffness: float = parameter(
        30.0, "N·m/rad", "Holds the orientation in every phase.", ge=5, le=60
    )
    rate: float = parameter(250.0, "Hz", "Of the filtered state and the commands.", ge=200, le=1000)
    priority: int = parameter(
        10, "", "The real-time priority of `authority`, where allowed. 0: none.", ge=0, le=49
    )
    filter_bandwidth: float = parameter(
        100.0, "rad/s", "Of the filter on joint positions.", ge=20, le=500
    )
    replan_rate: float = parameter(
        50.0, "Hz", "Of the estimates and plans of a strategy that replans.", ge=5, le=100
    )
    plan_deadline: float = parameter(
        0.1, "s", "A plan from a state older than this is dropped.", gt=0, le=0.25
    )
    return_speed: float = parameter(
        0.2, "m/s", "The peak speed on the way back to the start.", gt=0, le=0.3
    )
