"""Back-pressure: simulated time waits for nodes that a busy computer has held up."""

import math
from collections import deque

from comanip.config import Config
from comanip.control.safety.liveness import WATCHED_NODES
from comanip.control.strategies.registry import BUILT_IN, find_strategy
from comanip.messages import (
    PLANNING_PHASES,
    Goal,
    Heartbeat,
    Onset,
    Phase,
    Solve,
    StrategyChoice,
)

STREAM_PERIODS = 2.5  # of `task.rate`, by which state and commands may lag
SOLVE_LAG = 0.016  # s, for an estimate and for its plan
SAME_STAMP = 1e-6  # s


class Pacing:
    """Knows by when each node owes a sign of progress, in seconds of simulated time.

    A node is waited for from its first sign on. One that has been given up is not waited for
    until it is heard again, so time passes and the others notice that it is gone.
    """

    inputs = (Heartbeat, Phase, StrategyChoice, Onset, Goal, Solve)

    def __init__(self, config: Config) -> None:
        self._stream_lag = STREAM_PERIODS / config.task.rate
        self._beat_lag = config.limits.max_silence / 2
        self._observation_time = config.inference.observation_time
        self._due: dict[str, float] = {}
        self._unsolved: deque[float] = deque(maxlen=100)
        self._starting = set(WATCHED_NODES)
        self._answered = -math.inf
        self._onset = -math.inf
        self._phase = Phase.DISARMED
        self._strategy_plans = False

    @property
    def all_started(self) -> bool:
        """Whether the nodes that may first have to compile have been heard."""
        return not self._starting

    def find_laggards(self, now: float) -> list[str]:
        return [name for name, due in self._due.items() if due < now]

    def give_up(self, laggards: list[str]) -> None:
        for name in laggards:
            self._due.pop(name, None)

    def note_state(self, stamp: float) -> None:
        self._due["state_estimator"] = stamp + self._stream_lag

    def note_command(self, now: float) -> None:
        self._due["authority"] = now + self._stream_lag

    def hear(self, message: object, now: float, stamp_offset: float) -> None:
        """`stamp_offset` is the robot's clock less the simulation's."""
        match message:
            case Heartbeat() if message.node in WATCHED_NODES:
                self._starting.discard(message.node)
                self._due[message.node] = now + self._beat_lag
            case StrategyChoice():
                # A lab's own class may exist only where `authority` runs.
                known = message.name in BUILT_IN
                self._strategy_plans = known and find_strategy(message.name).plans
            case Onset():
                self._onset = message.stamp - stamp_offset
                self._expect_goal()
            case Phase():
                self._phase = message
                self._expect_goal()
                if message not in PLANNING_PHASES:
                    self._onset = -math.inf
                self._expect_plan()
            case Goal():
                self._onset = -math.inf
                self._unsolved.append(message.stamp - stamp_offset)
                self._expect_goal()
                self._expect_plan()
            case Solve():
                self._answered, self._onset = message.stamp - stamp_offset, -math.inf
                self._expect_goal()
                self._expect_plan()

    def _expect_goal(self) -> None:
        self._due.pop("the goal", None)
        if self._phase is Phase.OBSERVING and self._strategy_plans and self._onset > -math.inf:
            self._due["the goal"] = self._onset + self._observation_time + SOLVE_LAG

    def _expect_plan(self) -> None:
        self._due.pop("the plan", None)
        if self._phase not in PLANNING_PHASES:
            self._unsolved.clear()
        while self._unsolved and self._unsolved[0] <= self._answered + SAME_STAMP:
            self._unsolved.popleft()
        if self._unsolved:
            self._due["the plan"] = self._unsolved[0] + SOLVE_LAG
