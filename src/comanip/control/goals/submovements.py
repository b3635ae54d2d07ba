"""Noticing that a new reach has begun although the hand never came to rest."""

import math

from comanip.messages import Onset, State

DIP = 0.6  # of the top speed; a hand that gets slower than this has ended its transport
FRESH_START = 0.1  # m/s gained since then; corrections near a target gain less
TURN = math.radians(55)  # away from the heading at top speed; curved reaches turn less
TURN_TIME = 0.1  # s by which a turn began before it shows


class SubmovementDetector:
    """`onset` is the latest one's: the first reach, the next in a chain, or a change of mind."""

    def __init__(self, onset: Onset, state: State) -> None:
        self.onset = onset
        self._fastest = self._slowest = state

    def update(self, state: State) -> None:
        speed, top, least = (math.hypot(*s.velocity) for s in (state, self._fastest, self._slowest))
        if least < DIP * top and speed > least + FRESH_START:
            self.onset = Onset(self._slowest.stamp, self._slowest.position)
        elif speed > FRESH_START and self._has_turned(state, speed * top):
            position = state.position - TURN_TIME * state.velocity
            self.onset = Onset(state.stamp - TURN_TIME, position)
        elif speed < top:
            self._slowest = state if speed < least else self._slowest
            return
        self._fastest = self._slowest = state

    def _has_turned(self, state: State, speeds: float) -> bool:
        return bool(state.velocity @ self._fastest.velocity < math.cos(TURN) * speeds)
