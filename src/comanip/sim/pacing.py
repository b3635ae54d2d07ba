"""Back-pressure: simulated time waits for nodes that a busy computer has held up."""

import math
from collections import deque
from collections.abc import Collection

from comanip.config import Config
from comanip.control.safety.liveness import ATTENDANTS, LOST_ATTENDANT, LOST_WATCHDOG, WATCHED_NODES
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

COMMAND_PERIODS = 2.5  # of `task.rate`, by which commands may lag
STATE_LAG = 0.4  # of `limits.max_state_age`; a robot's samples are not all of use
SOLVE_LAG = 0.016  # s, for an estimate and for its plan
RECORDING_LAG = 0.3  # s; a socket's buffer holds somewhat more of the streams
SAME_STAMP = 1e-6  # s
# Of the silence that a listener bears. A heartbeat goes to one listener after another, so its
# sender can be held up between telling us and telling the others: they may lack the last one.
BEAT_LAG = 0.35
BEATING_NODES = (*WATCHED_NODES, *ATTENDANTS, "authority", "watchdog")
# What time waits for, and the nodes without which it cannot come.
DEBTORS = {
    "state_estimator": {"state_estimator"},
    "authority": {"authority"},
    "recorder": {"recorder"},
    **{f"{node}'s heartbeat": {node} for node in BEATING_NODES},
    "the goal": {"state_estimator", "goal_inference"},
    "the plan": {"state_estimator", "trajectory_planner"},
}


class Pacing:
    """Knows by when each node owes a sign of progress, in seconds of simulated time.

    A node is waited for from its first sign on. One that has been given up is not waited for
    until it is heard again, so time passes and the others notice that it is gone.
    """

    inputs = (Heartbeat, Phase, StrategyChoice, Onset, Goal, Solve)

    def __init__(self, config: Config) -> None:
        self._command_lag = COMMAND_PERIODS / config.task.rate
        self._state_lag = max(STATE_LAG * config.limits.max_state_age, self._command_lag)
        self._borne_silences = dict.fromkeys(WATCHED_NODES, config.limits.max_silence) | {
            "authority": config.controller.watchdog_timeout,
            "watchdog": LOST_WATCHDOG,
            **dict.fromkeys(ATTENDANTS, LOST_ATTENDANT),
        }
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

    def find_laggards(self, now: float, without: Collection[str] = ()) -> list[str]:
        """What is overdue, but for what the nodes in `without` owe."""
        overdue = [name for name, due in self._due.items() if due < now]
        return [name for name in overdue if DEBTORS[name].isdisjoint(without)]

    def give_up(self, laggards: list[str]) -> None:
        for name in laggards:
            self._due.pop(name, None)

    def note_state(self, stamp: float) -> None:
        self._due["state_estimator"] = stamp + self._state_lag

    def note_command(self, now: float) -> None:
        self._due["authority"] = now + self._command_lag

    def note_recorded(self, until: float) -> None:
        self._due["recorder"] = until + RECORDING_LAG

    def hear(self, message: object, now: float, stamp_offset: float) -> None:
        """`stamp_offset` is the robot's clock less the simulation's."""
        match message:
            case Heartbeat() if message.node in self._borne_silences:
                self._starting.discard(message.node)
                lag = BEAT_LAG * self._borne_silences[message.node]
                self._due[f"{message.node}'s heartbeat"] = now + lag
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
        if self._phase is not Phase.OBSERVING:  # Later, a goal may need no new plan.
            self._unsolved.clear()
        while self._unsolved and self._unsolved[0] <= self._answered + SAME_STAMP:
            self._unsolved.popleft()
        if self._unsolved:
            self._due["the plan"] = self._unsolved[0] + SOLVE_LAG
