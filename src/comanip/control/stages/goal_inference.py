"""The hand's path in; the goal out."""

import math
from dataclasses import replace

from comanip.arrays import Array
from comanip.config import Config
from comanip.control.estimation.recent_states import RecentStates
from comanip.control.goals.assent import Assent, is_pushed
from comanip.control.goals.expected_goals import ExpectedGoals
from comanip.control.goals.operator_model import OperatorModel
from comanip.control.goals.outside_evidence import OutsideEvidence
from comanip.control.goals.submovements import SubmovementDetector
from comanip.control.strategies.registry import find_strategy
from comanip.errors import InputError, PlanningError
from comanip.inference.profile import Profile
from comanip.messages import (
    PLANNING_PHASES,
    Goal,
    GoalLikelihoods,
    GoalProbabilities,
    Guess,
    KnownGoals,
    Labels,
    Onset,
    Pace,
    Phase,
    Rest,
    Solve,
    Start,
    State,
    StrategyChoice,
)
from comanip.model.arm import Arm

MEMORY = 12.0  # s of the path
ROUNDING = 1e-6  # s; stamps lose this much on their way through messages
CERTAIN = 0.9  # the probability of a known goal that is not worth waiting for t_o to confirm

NO_GUESS = (
    "inference.method is paper, which needs one guess of the goal: set inference.guess, publish "
    "a guess, or teach exactly one goal. Or set inference.method to posterior."
)


class GoalInference:
    """Fires at onset + t_o by the samples' stamps, or at once for a requested hand-over.

    For a strategy that replans it fires sooner if a known goal is certain, and then keeps firing.
    Once the robot leads to a goal, the motion is the robot's own and no evidence: that goal stands
    until the person withdraws their assent, or pushes towards another known one. A goal that the
    operator asked for always stands.
    Where it cannot give a goal, a `Solve` says why.
    """

    inputs = (
        *(State, Onset, Start, Rest, Phase, StrategyChoice),
        *(Guess, KnownGoals, GoalLikelihoods, Labels),
    )
    outputs = (Goal, GoalProbabilities, Pace, Solve)

    def __init__(self, arm: Arm, config: Config, profile: Profile) -> None:
        self._settings = config.inference
        self._period = 1 / config.task.replan_rate
        self._sample_time = 1 / config.task.rate
        self._strategy = find_strategy(config.task.strategy)
        self._expected = ExpectedGoals(arm, config, profile)
        self._evidence = OutsideEvidence()
        self._recent = RecentStates(round(MEMORY * config.task.rate))
        self._operator = OperatorModel(profile, config.inference, self._recent)
        self._phase = Phase.DISARMED
        self._onset: Onset | None = None
        self._is_own_reach = False
        self._start: Start | None = None
        self._submovements: SubmovementDetector | None = None
        self._due = -math.inf
        self._has_fired = False
        self._is_led_to_known_goal = False
        self._led: tuple[Goal, Assent] | None = None
        if config.inference.method == "paper":
            from comanip.planning.paper_estimator import PaperEstimator

            self._paper = PaperEstimator(arm, profile.motor, config.planner)

    def handle(self, message: object) -> list[object]:
        match message:
            case State():
                self._recent.add(message)
                if self._phase in PLANNING_PHASES:
                    self._is_own_reach = self._start is None
                    return self._estimate_if_due(message) if self._strategy.plans else []
            case Onset():
                self._onset, self._submovements = message, None
            case Start():
                self._start = message
                if not self._has_fired:
                    self._due = -math.inf
            case Rest():
                return self._learn(message)
            case Labels():
                self._operator.meet(message.participant)
            case GoalLikelihoods():
                latest = self._recent.get_state(math.inf)
                self._evidence.note(message, latest.stamp if latest else math.inf)
            case Phase():
                if self._phase in PLANNING_PHASES and message not in PLANNING_PHASES:
                    self._evidence.forget()
                self._is_own_reach &= message is not Phase.DISARMED
                self._phase = message
                self._expected.note(message)
                if message not in PLANNING_PHASES:
                    self._forget_trial()
            case StrategyChoice():
                self._strategy = find_strategy(message.name)
            case Guess() | KnownGoals():
                self._expected.note(message)
        return []

    def _learn(self, rest: Rest) -> list[object]:
        onset = self._onset if self._is_own_reach else None
        self._onset, self._is_own_reach = None, False
        try:
            if onset:
                self._operator.learn(onset.stamp, rest.stamp)
        except InputError as error:
            return [Solve(rest.stamp, 0.0, str(error))]
        return []

    def _forget_trial(self) -> None:
        self._start = self._submovements = self._led = None
        self._due, self._has_fired = -math.inf, False

    def _estimate_if_due(self, state: State) -> list[object]:
        onset, replans = self._onset, self._strategy.replans
        if onset and replans:
            self._submovements = self._submovements or SubmovementDetector(onset, state)
            self._submovements.update(state)
        now = state.stamp + ROUNDING
        observed = onset is not None and now >= onset.stamp + self._settings.observation_time
        if now < self._due and (self._has_fired or not observed):
            return []
        # Counted from when it was due, so that the rate holds between samples.
        on_time = 0 <= now - self._due < self._sample_time
        self._due = (self._due if on_time else state.stamp) + self._period
        found = self._find_goal(state, observed)
        self._has_fired |= bool(found)
        if found and not replans:
            self._due = math.inf
        return found

    def _find_goal(self, state: State, observed: bool) -> list[object]:
        if self._led and (self._start or (self._led[1].update(state) and not is_pushed(state))):
            return self._repeat(state)
        if self._start and not observed:
            only = self._expected.find_only_goal(self._start.position)
            return [self._lead_to(only.position, only.covariance, state)] if only else []
        if self._onset is None:
            return []
        if self._settings.method == "paper":
            return self._estimate_as_the_paper(self._onset, state) if observed else []
        if observed or self._strategy.replans:
            return self._estimate(self._onset, state, not (observed or self._has_fired))
        return []

    def _estimate(self, onset: Onset, state: State, only_if_certain: bool) -> list[object]:
        prior = self._evidence.weigh(self._expected.choose(onset.position), onset.stamp)
        if only_if_certain and prior.widths is None:
            return []
        began = (self._submovements.onset if self._submovements else onset).stamp
        try:
            estimate = self._operator.estimate(began, prior)
        except InputError as error:
            return [Solve(state.stamp, 0.0, str(error))]
        if estimate is None:
            return []
        chances = estimate.probabilities
        is_known = chances is not None and int(chances.argmax()) < len(chances) - 1
        if chances is not None and only_if_certain and chances[:-1].max() < CERTAIN:
            return []
        if self._led and self._led[1].is_given and self._is_led_to_known_goal and not is_known:
            return self._repeat(state)
        goal = Goal(state.stamp, estimate.position, estimate.covariance)
        self._is_led_to_known_goal = is_known
        if is_known or self._phase is Phase.LEADING:
            goal = self._lead_to(goal.position, goal.covariance, state)
        else:
            self._led = None
        found = [Pace(estimate.pace), goal]
        return found if chances is None else [*found, GoalProbabilities(chances)]

    def _lead_to(self, position: Array, covariance: Array, state: State) -> Goal:
        goal = Goal(state.stamp, position, covariance)
        self._led = goal, Assent.renew(self._led[1] if self._led else None, position, state)
        return goal

    def _repeat(self, state: State) -> list[object]:
        assert self._led is not None
        return [replace(self._led[0], stamp=state.stamp)]

    def _estimate_as_the_paper(self, onset: Onset, state: State) -> list[object]:
        guess = self._expected.find_only_goal(onset.position)
        if guess is None:
            return [Solve(state.stamp, 0.0, NO_GUESS)]
        first = self._recent.get_state(onset.stamp)
        if first is None:
            return [Solve(state.stamp, 0.0, "The state at the onset never arrived.")]
        width = self._expected.find_width(onset.position, guess.position)
        try:
            goal = self._paper.estimate(
                first.q, state.q, state.dq, state.stamp - onset.stamp, guess.position, width
            )
        except PlanningError as error:
            return [Solve(state.stamp, 0.0, f"The paper's estimator found no goal. {error}")]
        return [Goal(state.stamp, *goal)]
