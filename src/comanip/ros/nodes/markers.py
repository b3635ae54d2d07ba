"""The `markers` node: what the other nodes think, drawn for RViz."""

import functools
import itertools
import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import pinocchio as pin
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker, MarkerArray

from comanip import messages as m
from comanip.arrays import Array
from comanip.messages.topics import Delivery
from comanip.ros.runtime.interfaces import qos
from comanip.ros.runtime.node import ComanipNode
from comanip.tables.goal_files import read_goal_file

MARKERS = "comanip/markers"
PERIOD = 1 / 15  # s
REGION = 2.5  # standard deviations that hold 90 % of a Gaussian in three dimensions
LEAST_SIZE = 0.001  # m; RViz complains of a scale of zero
TRIAL_KINDS = (m.Goal, m.Path, m.Transition)

Colour = tuple[float, float, float, float]
GREY, GREEN, BLUE = (0.6, 0.6, 0.6, 0.6), (0.0, 0.62, 0.45, 0.8), (0.34, 0.71, 0.91, 1.0)
ORANGE, HAZE, PINK = (0.9, 0.62, 0.0, 1.0), (0.9, 0.62, 0.0, 0.25), (0.8, 0.47, 0.65, 1.0)
WHITE, RED, YELLOW = (1.0, 1.0, 1.0, 1.0), (1.0, 0.35, 0.25, 1.0), (0.94, 0.89, 0.26, 1.0)
UP = np.array([0.0, 0.0, 1.0])


class MarkersNode(ComanipNode):
    """Each message is the whole picture, so a late RViz and a bag's player miss nothing."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._latest: dict[type, Any] = {}
        if file := self.config.inference.goals_file:
            goals = read_goal_file(file, self.config.inference.width)
            self._latest[m.KnownGoals] = m.KnownGoals(*goals)
        self._publisher = self.create_publisher(MarkerArray, MARKERS, qos(Delivery.EVENT, 1))
        self.listen(m.Phase, self._note, lazy=True)
        for kind in (m.State, m.KnownGoals, m.Cue, *TRIAL_KINDS):
            self.listen(kind, self._note, lazy=True, depth=1)
        self.create_timer(PERIOD, self._publish)

    def _note(self, message: object) -> None:
        if message is m.Phase.OBSERVING or message is m.Phase.DISARMED:
            for kind in TRIAL_KINDS:
                self._latest.pop(kind, None)
        self._latest[type(message)] = message

    def _publish(self) -> None:
        if self._publisher.get_subscription_count():
            markers = [Marker(action=Marker.DELETEALL), *self._workspace, *self._draw()]
            self._publisher.publish(MarkerArray(markers=markers))

    def _draw(self) -> Iterator[Marker]:
        latest = self._latest
        if known := latest.get(m.KnownGoals):
            for number, name in enumerate(known.names):
                place, width = known.positions[number], known.widths[number]
                yield self._ball("known goals", GREEN, place, width, number)
                yield self._text(
                    "goal names", GREEN, place - UP * (width / 2 + 0.02), name, 0.03, number
                )
        if (cue := latest.get(m.Cue)) and cue.has_goal:
            place = np.array(cue.position)
            yield self._ball("cue", YELLOW, place, 1.05 * cue.width)
            yield self._text("cue name", YELLOW, place + UP * (cue.width / 2 + 0.06), cue.goal, 0.1)
        if goal := latest.get(m.Goal):
            yield self._ball("goal", ORANGE, goal.position, 0.015)
            yield self._region(goal)
        if path := latest.get(m.Path):
            yield self._line("plan", Marker.LINE_STRIP, BLUE, path.position, 0.004)
        if transition := latest.get(m.Transition):
            yield self._ball("transition", PINK, transition.position, 0.02)
        if state := latest.get(m.State):
            yield self._line("arm", Marker.LINE_STRIP, GREY, self._find_skeleton(state), 0.015)
        if phase := latest.get(m.Phase):
            colour = RED if phase is m.Phase.DISARMED else WHITE
            above = self.arm.base_placement[:3, 3] + (0.4, 0.0, 0.9)
            yield self._text("phase", colour, above, phase.value, 0.06)

    @functools.cached_property
    def _workspace(self) -> list[Marker]:
        limits, base = self.config.limits, self.arm.base_placement
        bounds = zip(limits.workspace_min, limits.workspace_max, strict=True)
        corners = np.array(list(itertools.product(*bounds)))
        edges = [
            pair for pair in itertools.combinations(corners, 2) if sum(pair[0] != pair[1]) == 1
        ]
        ends = np.reshape(edges, (-1, 3)) @ base[:3, :3].T + base[:3, 3]
        return [self._line("working space", Marker.LINE_LIST, GREY, ends, 0.002)]

    def _find_skeleton(self, state: m.State) -> Array:
        self.arm.hand_pose(state.q, check=False)
        joints = [placement.translation for placement in self.arm.data.oMi[1:]]
        return np.array([self.arm.base_placement[:3, 3], *joints, state.position])

    def _region(self, goal: m.Goal) -> Marker:
        variances, axes = np.linalg.eigh(goal.covariance)
        axes[:, 0] *= math.copysign(1, np.linalg.det(axes))
        size = 2 * REGION * np.sqrt(variances.clip(0))
        marker = self._start("uncertainty", Marker.SPHERE, HAZE, size)
        marker.pose = self.encoder.pose(goal.position, pin.Quaternion(axes).coeffs())
        return marker

    def _ball(self, name: str, colour: Colour, place: Array, size: float, id_: int = 0) -> Marker:
        marker = self._start(name, Marker.SPHERE, colour, np.full(3, size))
        marker.id, marker.pose = id_, self.encoder.pose(place)
        return marker

    def _text(
        self, name: str, colour: Colour, place: Array, text: str, size: float, id_: int = 0
    ) -> Marker:
        marker = self._start(name, Marker.TEXT_VIEW_FACING, colour, np.full(3, size))
        marker.id, marker.pose, marker.text = id_, self.encoder.pose(place), text
        return marker

    def _line(self, name: str, shape: int, colour: Colour, points: Array, width: float) -> Marker:
        marker = self._start(name, shape, colour, np.full(3, width))
        marker.points = [self.encoder.vector(point, "geometry_msgs/msg/Point") for point in points]
        return marker

    def _start(self, name: str, shape: int, colour: Colour, size: Array) -> Marker:
        # A stamp of zero means the latest transform, whatever the robot's clock says.
        return Marker(
            header=self.encoder.header(0.0),
            ns=name,
            type=shape,
            scale=self.encoder.vector(size.clip(LEAST_SIZE)),
            color=ColorRGBA(**dict(zip("rgba", colour, strict=True))),
        )
