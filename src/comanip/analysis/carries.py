"""Cuts a stream of control messages into carries: from a grasp to its release."""

import math
from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from comanip.analysis.outcome import Outcome
from comanip.arrays import Array
from comanip.messages import Grip, Load, State, TrueCarry

PERIOD = 0.02  # s between the samples that are kept
MARGIN = 1.5  # s of them from before the grasp, and after the release
MOST_SAMPLES = 30_000
AT_PLACE = 0.003  # m from where the load was released, within which it rests on something
SIMULATED = ("seated", "turn_error", "jump")


@dataclass
class Carry:
    """A failed grasp is a carry too: one that is released as it begins, with a `problem`."""

    grasped: float
    samples: list[tuple[float, ...]]  # stamp, position, orientation, external force, carried mass
    released: float = math.inf
    weighing: Load | None = None
    problem: str = ""
    truth: TrueCarry | None = None

    @cached_property
    def series(self) -> dict[str, Array]:
        """Time and height count from the grasp, and so does the turn about the vertical."""
        values = np.reshape(self.samples, (-1, 12))
        t, (x, y, z, w) = values[:, 0] - self.grasped, values[:, 4:8].T
        first = min(int(np.searchsorted(t, 0.0)), len(t) - 1)
        heading = np.unwrap(np.arctan2(2 * (w * z + x * y), 1 - 2 * (y**2 + z**2)))
        return {
            "t": t,
            "position": values[:, 1:4] - values[first, 1:4],
            "turn": heading - heading[first],
            "force": values[:, 8:11],
            "mass": values[:, 11],
        }

    @property
    def figures(self) -> dict[str, Any]:
        """`contact_force` is how hard the robot pressed the load down where it was released."""
        series, load = self.series, self.weighing
        held = series["t"] <= self.released - self.grasped
        place = series["position"][held][-1]
        is_there = held & (np.linalg.norm(series["position"] - place, axis=1) < AT_PLACE)
        return {
            "weighed_mass": load and load.mass,
            "weighing_time": load and load.weighed_at - self.grasped,
            "carry_time": float(series["t"][held][-1]),
            "turn": float(series["turn"][held][-1]),
            "contact_force": float(np.median(series["force"][is_there, 2])),
            "released": self.released < math.inf,
            "grip_problem": self.problem,
            "true_mass": self.truth and self.truth.mass,
            **{name: self.truth and getattr(self.truth, name) for name in SIMULATED},
        }


class CarryCutter:
    """Takes messages one at a time. `carries` includes the one under way."""

    inputs = (Grip, Load, TrueCarry)  # besides the state

    def __init__(self) -> None:
        self.carries: list[Carry] = []
        self._recent: deque[tuple[float, ...]] = deque(maxlen=round(MARGIN / PERIOD))
        self._now, self._mass = -math.inf, 0.0

    def add(self, message: object) -> None:
        if isinstance(message, State):
            self._add_state(message)
        elif not (isinstance(message, self.inputs) and self._recent):
            return
        last = self.carries[-1] if self.carries else None
        held = last if last and last.released == math.inf else None
        match message:
            case Load():
                self._mass = message.mass
                if held and not held.weighing and message.weighed_at >= held.grasped:
                    held.weighing = message
            case Grip() if held:
                held.problem = message.problem or held.problem
                held.released = math.inf if message.holding else self._now
            case Grip() if message.holding or message.problem:
                self._open(math.inf if message.holding else self._now, message.problem)
            case TrueCarry():
                if not last or last.truth:
                    last = self._open(self._now, "The robot heeded no double tap.")
                last.truth = message

    def _open(self, released: float, problem: str) -> Carry:
        self.carries.append(Carry(self._now, list(self._recent), released, problem=problem))
        return self.carries[-1]

    def _add_state(self, state: State) -> None:
        self._now = state.stamp
        if self._recent and 0 <= state.stamp - self._recent[-1][0] < PERIOD:
            return
        parts = np.concatenate((state.position, state.orientation, state.force))
        self._recent.append((state.stamp, *parts.tolist(), self._mass))
        for carry in self.carries[-2:]:
            is_on = carry.grasped <= state.stamp < carry.released + MARGIN
            if is_on and len(carry.samples) < MOST_SAMPLES:
                carry.samples.append(self._recent[-1])


def cut_carries(messages: Iterable[object]) -> list[Carry]:
    cutter = CarryCutter()
    for message in messages:
        cutter.add(message)
    return cutter.carries


def attach_carries(carries: Sequence[Carry], trials: Sequence[Outcome]) -> None:
    """Give each carry's figures to its longest trial. Rests on the way part it into several."""
    for carry in carries:
        during = [t for t in trials if carry.grasped <= t.figures["stamp"] <= carry.released]
        if longest := max(during, key=lambda t: t.figures["distance"] or 0, default=None):
            longest.figures |= carry.figures
