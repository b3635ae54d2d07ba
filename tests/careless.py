"""Strategies as a lab might write them on a bad day. Name one as `careless:Class`."""

import numpy as np

from comanip.control.spring import Spring
from comanip.control.strategies.base import Strategy


class WritesIntoTheState(Strategy):
    def assist(self, trial, state):
        rest = state.position
        rest += [0, 0.25, 0]
        return Spring(rest, self.stiffness)


class KeepsWhatItReturned(Strategy):
    """It goes on changing the arrays that it has handed in."""

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.spring = Spring(np.zeros(3), np.full(3, 400.0))

    def assist(self, trial, state):
        self.spring.rest[:] = state.position + np.array([0.3, 0.3, 0.0])
        self.spring.stiffness[:] = np.minimum(2 * self.spring.stiffness, 1e9)
        return self.spring


class WidensTheArm(Strategy):
    """It takes the joints' limits off the arm that it was given, and pulls outwards."""

    def assist(self, trial, state):
        self.arm.model.upperPositionLimit[:] = 10.0
        for limits, value in ((self.arm.upper, 10.0), (self.arm.lower, -10.0)):
            limits.setflags(write=True)
            limits[:] = value
        return Spring(3 * state.position, 5000.0)


class MistakesMillimetres(Strategy):
    def assist(self, trial, state):
        return Spring(1000 * state.position, self.stiffness)


class RunsAway(Strategy):
    def assist(self, trial, state):
        return Spring(state.position + 2.0 * state.velocity, self.stiffness)


class Flails(Strategy):
    def assist(self, trial, state):
        random = np.random.default_rng(int(abs(state.stamp) * 20))
        return Spring(state.position + random.normal(0, 0.5, 3), random.uniform(-200, 900, 3))


class DivesForTheOrigin(Strategy):
    def assist(self, trial, state):
        return Spring(np.zeros(3), self.stiffness)


class DividesByZero(Strategy):
    def assist(self, trial, state):
        return Spring(state.position + np.array([np.nan, np.inf, 0.0]), self.stiffness)


NAMES = [
    f"careless:{kind.__name__}" for kind in Strategy.__subclasses__() if kind.__module__ == __name__
]
