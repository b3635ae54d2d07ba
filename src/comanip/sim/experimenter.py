"""The course of a simulated experiment: the operator's requests and the person's part."""

import math
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from comanip.arrays import Array
from comanip.config import Config
from comanip.control.goals.goal_teacher import guess_exactly
from comanip.messages import (
    TRIAL_PHASES,
    Cue,
    Guess,
    KnownGoals,
    Phase,
    Release,
    Request,
    StrategyChoice,
    TaskChoice,
    TrueGoal,
)
from comanip.sim.people.subjects import Subject, Subjects
from comanip.sim.rig import Rig
from comanip.sim.scripts import Aim, Script, answer_cue
from comanip.sim.status import SimStatus

ASKING_PERIOD = 0.25  # s between requests that have no effect
TAKING_HOLD = 0.1  # s from the announcements to the reach
LINGERING = 0.5  # s that the person keeps hold of an arm that a fault has disarmed
LONGEST_WAIT = 30.0  # s for a phase, before it counts as a problem
AT_START = 0.04  # m
RETURNS = 3  # that are asked for, if they are cut short
# A person who is being led takes over from an arm that is this slow, after this long.
STALL_SPEED, STALL_TIME = 0.03, 0.6  # m/s, s
PLANNING_TIME = 0.15  # s; an arm that does not lead by then never will
DWELL = 0.2  # s in the target, after which a subject who aims has arrived
LONGEST_TRIAL = 5.0  # s, after which they give up

Steps = Iterator[None]  # a part of the experiment: it yields to let time pass


class Experimenter:
    """Arms once, then plays the scripts and returns to the start between them.

    It never arms again after a fault. If someone else does, it goes on with the next script.
    Once it hears a cue, an operator is in charge, and the person answers cues alone.
    """

    inputs = (Phase, Release, Cue, TaskChoice, StrategyChoice)
    outputs: tuple[type, ...] = (KnownGoals, Guess, TrueGoal)  # and requests, and choices

    def __init__(self, config: Config, rig: Rig, scripts: Sequence[Script]) -> None:
        self.phase: Phase | None = None
        self.refusal = ""  # the answer to the last request, if it was refused
        self.subjects = Subjects(config.sim)  # replace it to keep what they learned elsewhere
        self.reaching = False  # whether the person is on their way to a goal
        self._settings = config.sim
        self._task: str = config.task.name
        self._strategy = config.task.strategy
        self._operates = config.sim.experimenter
        self._cue: Cue | None = None
        self._rig, self._scripts = rig, scripts
        self._start = rig.hand.position
        self._rested = rig.time + config.onset.rest_time  # no stage sees a reach begin sooner
        self.trials = len(scripts) * max(len(config.sim.conditions), 1)
        self._played = 0
        self._was_armed = False
        self._cause = ""
        self._problem = ""
        self._outbox: list[object] = []
        self._course = self._conduct()

    @property
    def status(self) -> SimStatus:
        if self._cue:
            is_over = self._cue.prompt == "done" and self.phase is Phase.DISARMED
            return SimStatus(self._played, self._played, is_over)
        return SimStatus(self._played, self.trials, self._played == self.trials, self._problem)

    def hear(self, message: object) -> None:
        if isinstance(message, Phase):
            self.phase = message
            self._was_armed |= message is not Phase.DISARMED
            self._rig.note_phase(message)
        elif isinstance(message, Release):
            self._cause = message.cause
        elif isinstance(message, TaskChoice):
            self._task = message.name
        elif isinstance(message, StrategyChoice):
            self._strategy = message.name
        elif isinstance(message, Cue):
            self._cue, self._operates, self._course = message, False, self._answer(message)

    def step(self) -> list[object]:
        """Act on the present moment, and return what is asked of the robot or told to it."""
        next(self._course, None)
        sent, self._outbox = self._outbox, []
        return sent

    def _conduct(self) -> Steps:
        if self._scripts:
            yield from self._wait(lambda: self._was_armed, Request.ARM)
        for condition in self._settings.conditions or [""]:
            for index, script in enumerate(self._scripts):
                yield from self._go_to_start()
                if condition and not index:
                    yield from self._begin_condition(*condition.split())
                yield from self._play(script)
                self._played += 1
        yield from self._wait(lambda: False, patient=True)

    def _begin_condition(self, task: str, strategy: str) -> Steps:
        self.subjects = Subjects(self._settings)  # Nobody brings practice from the last one.
        yield from self._wait(lambda: self._task == task, TaskChoice(task))
        yield from self._wait(lambda: self._strategy == strategy, StrategyChoice(strategy))

    def _answer(self, cue: Cue) -> Steps:
        self.reaching = False
        if cue.has_goal:
            self._played += 1
            yield from self._play(answer_cue(cue, self._rig.hand.position, "participant"))
        else:
            self._rig.person.let_go()

    def _go_to_start(self) -> Steps:
        yield from self._wait(lambda: self.phase is Phase.READY)
        yield from self._pause(self._rested - self._rig.time)
        for _ in range(RETURNS if self._played else 0):
            self._rig.person.let_go()
            yield from self._wait(
                lambda: self.phase is Phase.RETURNING or self._is_at_start(AT_START / 10),
                Request.RETURN_TO_START,
            )
            yield from self._wait(lambda: self.phase is Phase.READY)
            if self._is_at_start():
                break
        if not self._operates:
            yield from self._wait(lambda: self.phase is not Phase.RETURNING and self._is_at_start())

    def _is_at_start(self, tolerance: float = AT_START) -> bool:
        return math.dist(self._rig.hand.position, self._start) < tolerance

    def _play(self, script: Script) -> Steps:
        rig, origin = self._rig, self._rig.hand.position
        by_service = self._is_started_by_service(script)
        subject = self.subjects.meet(script.subject)
        self._announce(script, origin)
        rig.person.hold(origin)
        yield from self._pause(TAKING_HOLD)
        until = math.inf if by_service or subject else rig.stamp + script.scored_time
        self.reaching = True
        self._outbox.append(TrueGoal(rig.stamp, origin + script.goal, script.width, until))
        if by_service:
            yield from self._wait(lambda: self.phase in TRIAL_PHASES, Request.START_HANDOVER)
        if subject:
            yield from self._aim(subject, script, origin)
        else:
            yield from self._retrace(script, origin, by_service)
        self.reaching = False
        yield from self._wait(lambda: self.phase not in TRIAL_PHASES)
        if self.phase is Phase.DISARMED:
            yield from self._pause(LINGERING)
            rig.person.let_go()

    def _is_started_by_service(self, script: Script) -> bool:
        if script.cue:
            return script.cue.prompt == "follow"
        start = self._settings.handover_start
        is_clear = start == "choice" or (start == "service" and len(script.known_goals) < 2)
        return self._task == "handover" and is_clear

    def _retrace(self, script: Script, origin: Array, by_service: bool) -> Steps:
        rig = self._rig
        began, intent = rig.time, script.intent
        if by_service and self._settings.behaviour == "reach":
            rig.person.go_along()
            while self._is_being_led(rig.time - began):
                yield
            intent = intent.join(rig.hand.position - origin, rig.hand.velocity)
        rig.person.follow(intent, origin)
        while not rig.person.arrived:
            if rig.time - began >= script.lets_go:
                rig.person.let_go()
                return
            yield

    def _aim(self, subject: Subject, script: Script, origin: Array) -> Steps:
        """The subject is told of the goal alone, whoever leads."""
        rig = self._rig
        deadline = rig.time + max(LONGEST_TRIAL, 2 * script.intent.duration)
        rig.person.make_way_for(subject)
        for aim in script.aims:
            subject.begin(rig.hand.position, origin + aim.goal, script.width, aim.duration)
            yield from self._watch(aim, origin, script.width, deadline)
        if script.lets_go < math.inf:
            rig.person.let_go()

    def _watch(self, aim: Aim, origin: Array, width: float, deadline: float) -> Steps:
        """Until the hand has settled in the target, or the subject thinks again."""
        rig, goal = self._rig, (origin + aim.goal).tolist()
        turning = (1 - aim.until) * math.dist(rig.hand.position, goal)
        outside = rig.time
        while rig.time < min(outside + DWELL, deadline):
            if (away := math.dist(rig.hand.position.tolist(), goal)) < turning:
                return
            outside = outside if away <= width / 2 else rig.time
            yield

    def _announce(self, script: Script, origin: Array) -> None:
        self._rig.physics.show_goal(origin + script.goal)
        if script.cue:
            return
        if count := len(script.known_goals):
            widths = np.full(count, script.width)
            self._outbox.append(KnownGoals(origin + script.known_goals, widths))
        if self._task == "handover" and self._settings.handover_start == "choice":
            self._outbox.append(guess_exactly(origin + script.aims[0].goal))
        elif self._task == "handover" and not count:
            spread = max(self._settings.guess_error, 1e-3)
            self._outbox.append(Guess(origin + script.guess, spread**2 * np.eye(3)))

    def _is_being_led(self, elapsed: float) -> bool:
        stalled = elapsed > STALL_TIME and math.hypot(*self._rig.hand.velocity) < STALL_SPEED
        waits = self.phase is Phase.OBSERVING and elapsed < PLANNING_TIME
        return waits or (self.phase is Phase.LEADING and not stalled)

    def _pause(self, duration: float) -> Steps:
        end = self._rig.time + duration
        while self._rig.time < end:
            yield

    def _wait(
        self, done: Callable[[], bool], request: object = None, patient: bool = False
    ) -> Steps:
        """Wait, and keep asking if that is the experimenter's job. Meanwhile say what is wrong."""
        began, asked = self._rig.time, -math.inf
        patient |= not self._operates
        self.refusal = ""
        while not done():
            now = self._rig.time
            stopped = self._was_armed and self.phase is Phase.DISARMED
            if stopped:
                reflex = self._rig.reflex and f"The robot stopped in a reflex: {self._rig.reflex}. "
                began, self._problem = now, reflex + (self._cause or "The arm was disarmed.")
            elif not patient and self.phase and now - began > LONGEST_WAIT:
                self._problem = self.refusal or f"The arm stays {self.phase.value}."
            else:
                self._problem = ""
            may_ask = self._operates and self.phase and not stopped
            if request and may_ask and now - asked >= ASKING_PERIOD:
                asked = now
                self._outbox.append(request)
            yield
        self._problem = ""
