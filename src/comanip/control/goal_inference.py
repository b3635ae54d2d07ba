"""The hand's path in; the goal out."""

from comanip.config import Config
from comanip.control.expected_goals import ExpectedGoals
from comanip.control.messages import (
    PLANNING_PHASES,
    Goal,
    GoalProbabilities,
    Guess,
    KnownGoals,
    Onset,
    Phase,
    Rest,
    Start,
    State,
    StrategyChoice,
)
from comanip.control.recent_states import RecentStates
from comanip.control.strategies.registry import find_strategy
from comanip.errors import PlanningError
from comanip.inference.posterior import GoalEstimator
from comanip.inference.profile import Profile
from comanip.model.arm import Arm

MEMORY = 12.0  # s of the path
LEAD_IN = 0.5  # s of it before the onset that an estimate sees
ROUNDING = 1e-6  # s; stamps lose this much on their way through messages


class GoalInference:
    """Fires at onset + t_o by the samples' stamps, or at once for a requested hand-over."""

    inputs = (State, Onset, Start, Rest, Phase, StrategyChoice, Guess, KnownGoals)
    outputs = (Goal, GoalProbabilities)

    def __init__(self, arm: Arm, config: Config, profile: Profile) -> None:
        self._settings = config.inference
        self._strategy = find_strategy(config.task.strategy)
        self._expected = ExpectedGoals(config, profile)
        self._estimator = GoalEstimator(profile, config.inference)
        self._recent = RecentStates(round(MEMORY * config.task.rate))
        self._phase = Phase.DISARMED
        self._onset: Onset | None = None
        self._start: Start | None = None
        self._fired = False
        self._in_trial = False
        if config.inference.method == "paper":
            from comanip.planning.paper_estimator import PaperEstimator

            self._paper = PaperEstimator(arm, profile.motor, config.planner)

    def handle(self, message: object) -> list[object]:
        match message:
            case State():
                self._recent.add(message)
                return self._estimate_if_due(message)
            case Onset():
                self._onset = message
            case Start():
                self._start = message
            case Rest():
                if self._in_trial and self._onset:
                    self._expected.add_past_goal(message.position)
                self._onset, self._in_trial = None, False
            case Phase():
                self._phase = message
                if message not in PLANNING_PHASES:
                    self._start, self._fired = None, False
            case StrategyChoice():
                self._strategy = find_strategy(message.name)
            case Guess() | KnownGoals():
                self._expected.note(message)
        return []

    def _estimate_if_due(self, state: State) -> list[object]:
        if self._phase not in PLANNING_PHASES or self._fired or not self._strategy.plans:
            return []
        self._in_trial = True
        if self._start and (only := self._expected.find_only_goal(self._start.position)):
            self._fired = True
            return [Goal(state.stamp, only.position, only.covariance)]
        onset = self._onset
        if onset is None or state.stamp < onset.stamp + self._settings.observation_time - ROUNDING:
            return []
        self._fired = True
        if self._settings.method == "paper":
            return self._estimate_as_the_paper(onset, state)
        t, positions = self._recent.get_path(onset.stamp - LEAD_IN)
        prior = self._expected.choose(onset.position)
        estimate = self._estimator.estimate(t, positions, onset.stamp, prior)
        goal = Goal(state.stamp, estimate.position, estimate.covariance)
        if estimate.probabilities is None:
            return [goal]
        return [goal, GoalProbabilities(estimate.probabilities)]

    def _estimate_as_the_paper(self, onset: Onset, state: State) -> list[object]:
        guess = self._expected.find_only_goal(onset.position)
        first = self._recent.get_state(onset.stamp)
        if guess is None or first is None:
            return []
        width = self._expected.find_width(onset.position, guess.position)
        try:
            goal = self._paper.estimate(
                first.q, state.q, state.dq, state.stamp - onset.stamp, guess.position, width
            )
        except PlanningError:
            return []  # with no goal the arm stays limp
        return [Goal(state.stamp, *goal)]
