"""Cuts any stream of control messages into trials: a bag, a lockstep run or live topics."""

import math
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, TypeVar

import numpy as np

from comanip.arrays import Array
from comanip.messages import (
    PLANNING_PHASES,
    TRIAL_PHASES,
    Command,
    Cue,
    Discard,
    DiscardAttempt,
    Fault,
    Goal,
    GoalLikelihoods,
    Guess,
    KnownGoals,
    Labels,
    Onset,
    Path,
    PersonForce,
    Phase,
    Reason,
    Release,
    Rest,
    Solve,
    Start,
    State,
    StrategyChoice,
    TaskChoice,
    Transition,
    TrueGoal,
)

LEAD_IN = 1.0  # s of samples that a trial keeps from before its start
LONGEST_TRIAL = 60.0  # s; bounds the memory that a motion without rest can take
LONGEST_GAP = 0.25  # s without a state, after which a trial's figures would be guesses
CORRECTION_TIME = 1.0  # s in which a hand that rests off its cued goal may still set off for it
SAME_TRIAL = 0.1  # s by which two detections of one onset may differ

Status = Literal["ok", "unfinished", "dropped", "discarded"]
DISCARDED: tuple[Status, str] = ("discarded", "The operator discarded it.")
PLANNING = (Goal, Path, Transition, Solve)
Sample = TypeVar("Sample", State, PersonForce, Command)


@dataclass
class Trial:
    """One reach, from its onset or requested start to the hand's rest, with a lead-in."""

    number: int  # from 1, in its stream
    opening: Onset | Start
    labels: Labels
    strategy: str
    true_goal: TrueGoal | None
    guess: Guess | None
    known_goals: KnownGoals | None
    states: list[State]
    forces: list[PersonForce]
    commands: list[Command]
    onset: Onset | None = None
    onset_known: float = math.inf  # the stamp at which the onset, which is dated back, was reported
    rest: Rest | None = None
    phases: list[tuple[float, Phase]] = field(default_factory=list)
    goals: list[Goal] = field(default_factory=list)
    paths: list[Path] = field(default_factory=list)
    transitions: list[Transition] = field(default_factory=list)
    solves: list[Solve] = field(default_factory=list)
    release: Release | None = None
    latency: float | None = None  # s from sample to command, where a recorder timed their arrival
    status: Status = "ok"
    reason: str = ""
    task: str = ""  # empty where the stream does not say
    cue: Cue | None = None
    # Each with the stamp of the last sample before it. The first may be from before the trial.
    likelihoods: list[tuple[float, GoalLikelihoods]] = field(default_factory=list)

    @property
    def stamp(self) -> float:
        """The stamp that names the trial."""
        return self.opening.stamp

    @property
    def end(self) -> float:
        """When the hand came to rest or, if it did not, the last sample's stamp."""
        return self.rest.stamp if self.rest else self.states[-1].stamp

    @property
    def attempt(self) -> DiscardAttempt | None:
        """The message that would discard this trial of a protocol."""
        cue = self.cue
        return DiscardAttempt(self.labels.participant, cue.trial, cue.attempt) if cue else None

    @property
    def is_off_target(self) -> bool:
        """Whether the person was meant to reach a goal, and the hand is now outside it."""
        goal = self.cue or self.true_goal
        return (
            goal is not None and math.dist(self.states[-1].position, goal.position) > goal.width / 2
        )

    @cached_property
    def t(self) -> Array:
        return np.array([state.stamp for state in self.states])

    @cached_property
    def position(self) -> Array:
        return np.array([state.position for state in self.states])

    @cached_property
    def velocity(self) -> Array:
        return np.array([state.velocity for state in self.states])

    def entered(self, *phases: Phase) -> float | None:
        """The stamp of the last sample before the trial first entered one of these phases."""
        return next((stamp for stamp, phase in self.phases if phase in phases), None)


class TrialCutter:
    """Takes messages one at a time, and hands back each trial as it ends.

    A trial lasts while the phase is one of a trial's, and over the pause before a correction
    towards its cued goal. Topics are recorded independently, so an event may come before or after
    the phase that it belongs to. `trial` is the one under way, and `discarded` holds the numbers of
    those that the operator has discarded so far.
    `discarded_attempts` may also name a protocol's trials in other streams.
    """

    def __init__(self, strategy: str = "") -> None:
        self._strategy = strategy
        self._task = ""
        self._labels = Labels("", "")
        self._cue: Cue | None = None
        self._true_goal: TrueGoal | None = None
        self._guess: Guess | None = None
        self._likelihoods: list[tuple[float, GoalLikelihoods]] = []  # the last, if it still holds
        self._known_goals: KnownGoals | None = None
        self._states: deque[State] = deque(maxlen=3000)
        self._forces: deque[PersonForce] = deque(maxlen=3000)
        self._commands: deque[Command] = deque(maxlen=3000)
        self._early: deque[Goal | Path | Transition | Solve] = deque(maxlen=8)
        self._paused_at: float | None = None
        self._phase = Phase.DISARMED
        self._opening: Onset | Start | None = None
        self.trial: Trial | None = None
        self._onset_known = math.inf
        self._stamps: list[float] = []
        self._used: tuple[Guess | None, KnownGoals | None] = (None, None)
        self._attempts: dict[DiscardAttempt, int] = {}
        self.discarded: set[int] = set()
        self.discarded_attempts: set[DiscardAttempt] = set()

    def add(self, message: object) -> Trial | None:
        """Take the next message. Types that say nothing about a trial are ignored."""
        trial = self.trial
        if isinstance(message, State):
            return self._add_state(message)
        if isinstance(message, PersonForce):
            self._forces.append(message)
            if trial:
                trial.forces.append(message)
        elif isinstance(message, Command):
            self._commands.append(message)
            if trial:
                trial.commands.append(message)
        elif isinstance(message, Phase):
            return self._change_phase(message)
        elif isinstance(message, Fault):
            return self._drop(message.cause)
        elif self._paused_at is not None and isinstance(message, Cue | TrueGoal | Start):
            ended = self._close()
            self._remember(message)
            return ended
        else:
            self._remember(message)
            if trial:
                _attach(trial, message)
                trial.onset_known = min(trial.onset_known, self._onset_known)
            else:
                self._early += [message] if isinstance(message, PLANNING) else []
                self._open()
        return None

    def finish(self) -> Trial | None:
        """Hand back the trial, if any, that the end of the stream cut short."""
        if self.trial and self.trial.rest:
            return self._close()
        return self._close("unfinished", "The recording ends before the hand rests.")

    def restart(self, strategy: str) -> Trial | None:
        """Note that the nodes started anew, and forgot the goals that earlier trials were told."""
        ended = self.finish()
        self._strategy = strategy
        if self._guess is self._used[0]:
            self._guess = None
        if self._known_goals is self._used[1]:
            self._known_goals = None
        return ended

    def _add_state(self, state: State) -> Trial | None:
        ended = None
        step = state.stamp - self._states[-1].stamp if self._states else 0.0
        if not 0 <= step <= LONGEST_GAP:
            way = "back" if step < 0 else "ahead"
            ended = self._drop(f"The stamps jump {way} by {abs(step):.3f} s.")
            self._opening = None
            for samples in (self._states, self._forces, self._commands):
                samples.clear()
        self._states.append(state)
        if self.trial:
            self.trial.states.append(state)
            if state.stamp > self.trial.stamp + LONGEST_TRIAL:
                return self._close("unfinished", f"There is no rest within {LONGEST_TRIAL:.0f} s.")
            if self._paused_at is not None and state.stamp > self._paused_at + CORRECTION_TIME:
                return self._close()
        elif self._opening:
            self._open()
        return ended

    def _change_phase(self, phase: Phase) -> Trial | None:
        # A return that is cut short ends in a release too, and is no trial.
        if phase is self._phase or (phase, self._phase) == (Phase.RELEASED, Phase.RETURNING):
            return None
        if self._phase in PLANNING_PHASES and phase not in PLANNING_PHASES:
            self._likelihoods = []
        self._phase = phase
        if phase in TRIAL_PHASES:
            self._paused_at = None
            if self.trial:
                self.trial.phases.append((self.trial.states[-1].stamp, phase))
            self._open()
            return None
        self._opening = None
        if self.trial and phase is Phase.DISARMED:
            release = self.trial.release
            return self._drop(release.cause if release else "The arm was disarmed.")
        if phase is Phase.READY and (trial := self.trial) and _may_go_on(trial):
            self._paused_at = trial.states[-1].stamp
            return None
        return self._close()

    def _remember(self, message: object) -> None:
        """Keep what holds for the trials to come."""
        if isinstance(message, Start):
            self._opening, self._onset_known = message, math.inf
        elif isinstance(message, Onset):
            self._onset_known = self._states[-1].stamp if self._states else message.stamp
            if not isinstance(self._opening, Start):
                self._opening = message
        elif isinstance(message, Rest):
            if isinstance(self._opening, Onset):
                self._opening = None
        elif isinstance(message, TrueGoal):
            self._true_goal = message
        elif isinstance(message, Guess):
            self._guess = message
        elif isinstance(message, GoalLikelihoods):
            self._likelihoods = [(self._states[-1].stamp if self._states else math.inf, message)]
            if self.trial:
                self.trial.likelihoods += self._likelihoods
        elif isinstance(message, KnownGoals):
            self._known_goals = message
        elif isinstance(message, Labels):
            self._labels = Labels(str(message.participant), str(message.condition))
        elif isinstance(message, StrategyChoice):
            self._strategy = message.name
        elif isinstance(message, TaskChoice):
            self._task = message.name
        elif isinstance(message, Cue):
            self._cue = message if message.has_goal else None
        elif isinstance(message, DiscardAttempt):
            self.discarded_attempts.add(message)
            if message in self._attempts:
                self.discarded.add(self._attempts[message])
        elif isinstance(message, Discard):
            stamps = enumerate(self._stamps, start=1)
            meant = [number for number, at in stamps if abs(at - message.stamp) < SAME_TRIAL]
            self.discarded.update(meant[-1:])  # Stamps repeat if the clock started again.

    def _open(self) -> None:
        opening = self._opening
        if self.trial or opening is None or self._phase not in TRIAL_PHASES or not self._states:
            return
        since = min(opening.stamp, self._states[-1].stamp) - LEAD_IN
        self._stamps.append(opening.stamp)
        self._used = (self._guess, self._known_goals)
        self.trial = Trial(
            len(self._stamps),
            opening,
            self._labels,
            self._strategy,
            self._true_goal,
            self._guess,
            self._known_goals,
            states=_since(self._states, since),
            forces=_since(self._forces, since),
            commands=_since(self._commands, since),
            onset=opening if isinstance(opening, Onset) else None,
            onset_known=self._onset_known,
            phases=[(self._states[-1].stamp, self._phase)],
            task=self._task,
            cue=self._cue,
            likelihoods=[(min(at, self._states[-1].stamp), each) for at, each in self._likelihoods],
        )
        while self._early:
            if (event := self._early.popleft()).stamp >= opening.stamp:
                _attach(self.trial, event)
        if attempt := self.trial.attempt:
            self._attempts[attempt] = self.trial.number
        self._true_goal = self._cue = None

    def _drop(self, reason: str) -> Trial | None:
        """End the trial for a fault. One that came after the hand's rest did it no harm."""
        harmless = self.trial and self.trial.rest
        return self._close() if harmless else self._close("dropped", reason)

    def _close(self, status: Status = "ok", reason: str = "") -> Trial | None:
        trial, self.trial = self.trial, None
        if trial:
            if self._paused_at is not None and not (trial.rest and trial.is_off_target):
                # The hand has crept on, too slowly for a new onset or a new phase.
                trial.rest = Rest(trial.states[-1].stamp, trial.states[-1].position)
            trial.status, trial.reason = status, reason
            self._opening = self._paused_at = None
        return trial


def _may_go_on(trial: Trial) -> bool:
    is_stopped = trial.release and trial.release.reason is Reason.OPERATOR
    return trial.is_off_target and not is_stopped


def _since(samples: Iterable[Sample], stamp: float) -> list[Sample]:
    return [sample for sample in samples if sample.stamp >= stamp]


def _attach(trial: Trial, message: object) -> None:
    """File an event under the running trial, unless it is a late one from an earlier trial."""
    if isinstance(message, Onset):
        trial.onset = trial.onset or message
        trial.rest = None
    elif isinstance(message, Release):
        trial.release = message
    elif getattr(message, "stamp", -np.inf) < trial.stamp - LEAD_IN / 10:
        return
    elif isinstance(message, Rest):
        trial.rest = message
    elif isinstance(message, Goal):
        trial.goals.append(message)
    elif isinstance(message, Path):
        trial.paths.append(message)
    elif isinstance(message, Transition):
        trial.transitions.append(message)
    elif isinstance(message, Solve):
        trial.solves.append(message)
    elif isinstance(message, TrueGoal) and trial.true_goal is None:
        trial.true_goal = message


def cut_trials(messages: Iterable[object]) -> list[Trial]:
    """Return every trial in a stream. For a long one, use `TrialCutter`, which keeps only one."""
    cutter = TrialCutter()
    trials = [trial for trial in map(cutter.add, messages) if trial]
    if last := cutter.finish():
        trials.append(last)
    for trial in trials:
        if trial.number in cutter.discarded:
            trial.status, trial.reason = DISCARDED
    return trials
