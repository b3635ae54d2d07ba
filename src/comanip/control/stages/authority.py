"""Who leads: the phases of a trial, and the only source of commands."""

import math
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from comanip.config import Config
from comanip.control.controllers.adapter import CommandAdapter
from comanip.control.goals.expected_goals import ExpectedGoals
from comanip.control.phases.between_trials import Hold, Return
from comanip.control.safety.conflict import ConflictWatch
from comanip.control.safety.forces import explain_load
from comanip.control.safety.limiter import Limiter
from comanip.control.safety.liveness import Liveness
from comanip.control.safety.load_watch import LoadWatch
from comanip.control.safety.sag import SagWatch, Verdict
from comanip.control.safety.workspace import Workspace
from comanip.control.spring import LIMP, Spring
from comanip.control.strategies.registry import find_strategy
from comanip.control.trial import TrialContext, is_sound
from comanip.errors import RefusedError
from comanip.inference.profile import Profile
from comanip.messages import (
    PLANNING_PHASES,
    TRIAL_PHASES,
    Command,
    Fault,
    Goal,
    Guess,
    Heartbeat,
    KnownGoals,
    Onset,
    Path,
    Phase,
    Release,
    Request,
    Rest,
    Solve,
    Start,
    State,
    StrategyChoice,
    Tick,
    Transition,
)
from comanip.model.arm import Arm

PULLING_PHASES = frozenset({Phase.ASSISTING, Phase.LEADING, Phase.RETURNING})
ARMING_TIME = 1.0  # s limp and untouched, in which a wrong payload shows
RELEASED_TIME = 0.25  # s; the hand's recoil after a release is not a new reach
MISSED_REST = 1.0  # s; a restarted state_estimator may report rest before we can hear it
START_TIMEOUT = 1.0  # s for a requested hand-over to get a plan


class Authority:
    """Starts disarmed. After a fault it is disarmed again, until someone arms it."""

    inputs = (
        *(Tick, State, Heartbeat, Fault, Onset, Rest, Goal, Path, Transition, Solve),
        *(Guess, KnownGoals, Request, StrategyChoice),
    )
    outputs = (Command, Phase, Release, Start, StrategyChoice)

    def __init__(self, arm: Arm, config: Config, profile: Profile) -> None:
        self.phase = Phase.DISARMED
        self.strategy_name = config.task.strategy
        self.last_release: Release | None = None
        self.state: State | None = None
        self.liveness = Liveness(config.limits)
        self._arm, self._config, self._profile = arm, config, profile
        self._strategy_class = find_strategy(self.strategy_name)
        self._workspace = Workspace(arm, config.limits)
        self._expected = ExpectedGoals(config, profile)
        # Some controllers deliver less than the spring that is commanded.
        exact = config.controller.description.fixed_damping
        self._controller_model = None if exact else CommandAdapter(config)
        self._outbox: list[object] = [self.phase, StrategyChoice(self.strategy_name)]
        self._phase_began = -math.inf
        self._moving = False
        self._last_motion = -math.inf
        self._hold: Hold | None = None
        self._home: State | None = None
        self._sag_watch: SagWatch | None = None

    def handle(self, message: object) -> list[object]:
        match message:
            case Tick():
                self._on_tick(message.now)
            case State():
                self._on_state(message)
            case Heartbeat():
                self.liveness.note_heartbeat(message.node)
            case Fault():
                self._disarm(message.cause, fault=True)
            case Onset():
                self._on_onset(message)
            case Rest():
                self._on_rest(message)
            case Goal() | Path() | Transition() | Solve():
                self._on_planning(message)
            case Guess() | KnownGoals():
                self._expected.note(message)
            case Request():
                self._on_request(message)
            case StrategyChoice():
                self._choose_strategy(message.name)
        sent, self._outbox = self._outbox, []
        return sent

    def _on_state(self, state: State) -> None:
        if not math.isfinite(state.stamp + state.q.sum() + state.dq.sum()):
            return  # the last good state goes stale, which releases the arm
        if self.state is None:
            self._limiter = Limiter(self._arm, self._config, state)
        elif state.stamp < self.state.stamp:
            self._disarm("The state's stamps jumped back: check the robot's clock.", fault=True)
        self.state = state
        self.liveness.note_state(state.stamp)
        if math.hypot(*state.velocity) > self._config.onset.rest_speed:
            self._last_motion = state.stamp
        elif abs(state.stamp - self._last_motion) > self._config.onset.rest_time + MISSED_REST:
            self._moving = False

    def _on_onset(self, onset: Onset) -> None:
        self._moving, self._last_motion = True, onset.stamp
        if self.phase is Phase.READY and self.state and not self._sag_watch:
            self._sag_watch = SagWatch(self._arm, self._config, onset, self.state)
            self._tell_reach_from_sag(self._sag_watch, self.state)

    def _on_rest(self, rest: Rest) -> None:
        self._moving = False
        if self.phase in PLANNING_PHASES and rest.stamp > self._trial.stamp:
            self._release("The hand came to rest.")

    def _on_planning(self, message: Goal | Path | Transition | Solve) -> None:
        if self.phase not in PLANNING_PHASES or not message.stamp >= self._trial.stamp:
            return
        age = self.liveness.robot_time - message.stamp
        in_time = abs(age) <= self._config.task.plan_deadline
        match message:
            case Goal() if in_time:
                self._trial.goal = message
            case Transition() if in_time and np.isfinite(message.position).all():
                self._trial.transition = message
            case Path() if in_time and is_sound(message):
                self._trial.path = message
            case Path() if not self._strategy.replans:
                self._release(f"The plan was dropped: it is unsound or late ({1e3 * age:.0f} ms).")
            case Solve() if message.error and not self._strategy.replans:
                self._release(f"There is no plan. {message.error}")

    def _on_request(self, request: Request) -> None:
        match request:
            case Request.ARM:
                self._begin_arming()
            case Request.DISARM:
                self._disarm("The operator disarmed the arm.", fault=False)
            case Request.STOP if self.phase in PLANNING_PHASES | PULLING_PHASES:
                self._release("The operator stopped the motion.")
            case Request.START_HANDOVER:
                self._start_handover()
            case Request.RETURN_TO_START:
                state = self._require_ready("return to the start")
                assert self._home is not None
                self._return = Return(self._config, state, self._home.position)
                self._conflict = ConflictWatch(self._arm, self._config, state)
                self._enter(Phase.RETURNING)

    def _begin_arming(self) -> None:
        if self.phase is not Phase.DISARMED:
            return
        if problem := self.liveness.find_problem(pulling=False):
            raise RefusedError(f"Cannot arm. {problem}")
        assert self.state is not None
        if not self._workspace.contains(self.state.position):
            place = self._workspace.in_base_frame(self.state.position).round(2).tolist()
            raise RefusedError(
                f"Cannot arm. The hand is at {place} m from the base, outside "
                "limits.workspace_min and limits.workspace_max: guide it inside."
            )
        # A fault interrupts an experiment; its start stays where it was.
        if self._home is None or not (self.last_release and self.last_release.fault):
            self._home = self.state
        self._load_watch = LoadWatch(self._arm, self._config, self.state)
        self._enter(Phase.ARMING)

    def _start_handover(self) -> None:
        if self._config.task.name != "handover":
            raise RefusedError("Cannot start a hand-over in the sync task: launch task:=handover.")
        state = self._require_ready("start a hand-over")
        if self._expected.find_only_goal(state.position) is None:
            raise RefusedError(
                "Cannot start a hand-over without knowing where to: teach exactly one goal, "
                "publish a guess, or set inference.guess. Or let the person start it with a push."
            )
        start = Start(state.stamp, state.position)
        self._outbox.append(start)
        self._begin_trial(start)

    def _choose_strategy(self, name: str) -> None:
        if name == self.strategy_name:
            return
        if self.phase in TRIAL_PHASES:
            raise RefusedError("Cannot change the strategy during a trial: wait for its end.")
        self._strategy_class, self.strategy_name = find_strategy(name), name
        self._outbox.append(StrategyChoice(name))

    def _require_ready(self, action: str) -> State:
        if self.phase is not Phase.READY or self.state is None:
            way_out = "arm it first" if self.phase is Phase.DISARMED else "wait until it is ready"
            raise RefusedError(f"Cannot {action} while the arm is {self.phase.value}: {way_out}.")
        return self.state

    def _begin_trial(self, beginning: Onset | Start) -> None:
        assert self.state is not None
        self._trial = TrialContext(beginning.stamp, beginning.position)
        self._conflict = ConflictWatch(self._arm, self._config, self.state)
        self._enter(Phase.OBSERVING)
        with self._guarding_the_strategy():
            self._strategy = self._strategy_class(self._arm, self._config, self._profile)

    @contextmanager
    def _guarding_the_strategy(self) -> Iterator[None]:
        """A lab's own class must not take the command stream down."""
        try:
            yield
        except Exception as error:
            self._disarm(f"The strategy {self.strategy_name} failed: {error!r}.", fault=True)

    def _on_tick(self, now: float) -> None:
        self.liveness.note_tick(now)
        if self.state is None:
            return
        if self.phase is not Phase.DISARMED and (
            problem := self.liveness.find_problem(pulling=self.phase in PULLING_PHASES)
        ):
            self._disarm(problem, fault=True)
        stamp = self.liveness.robot_time
        if not self.liveness.state_is_fresh:
            self._hold = None  # the hand may be anywhere by the time that state is back
            self._send(self._limiter.release(max(stamp, self.state.stamp), self.state), self.state)
            return
        spring = self._advance(self.state)
        if self.phase is Phase.DISARMED:
            self._hold = self._hold or Hold(self._config, self.state.position)
            spring = self._hold.pull(self.state)
        dt = min(self.liveness.tick_gap, 2 / self._config.task.rate)
        walls = self.phase is not Phase.DISARMED
        self._send(self._limiter.command(stamp, dt, self.state, spring, walls), self.state)

    def _send(self, command: Command, state: State) -> None:
        self._outbox.append(command)
        if self._controller_model:
            self._controller_model.adapt(command, state)

    def _should_yield(self, state: State) -> bool:
        model = self._controller_model
        pull = model.compute_pull(state) if model else self._limiter.force
        return self._conflict.should_yield(state, pull)

    def _advance(self, state: State) -> Spring:
        """Move on to the next phase if it is time, and return the spring that is wanted."""
        waited = state.stamp - self._phase_began
        if self.phase in PULLING_PHASES and self._should_yield(state):
            self._release("The person pulled against the arm, and it yielded.")
        elif self.phase in PLANNING_PHASES:
            return self._assist(state, waited)
        elif self.phase is Phase.RETURNING:
            if not self._return.is_over(state):
                return self._return.pull(state)
            if not self._moving:
                self._enter(Phase.READY)
        elif self._sag_watch:
            return self._tell_reach_from_sag(self._sag_watch, state)
        elif self.phase is not Phase.DISARMED:
            self._stay_limp(state, waited)
        return LIMP

    def _tell_reach_from_sag(self, watch: SagWatch, state: State) -> Spring:
        match watch.judge(state):
            case Verdict.REACH:
                self._begin_trial(watch.onset)
            case Verdict.SAG:
                self._disarm(explain_load(watch.weight), fault=True)
            case Verdict.OVER:
                self._sag_watch = None
            case None:
                return watch.pull(state)
        return LIMP

    def _stay_limp(self, state: State, waited: float) -> None:
        arming = self.phase is Phase.ARMING
        if cause := self._load_watch.find_wrong_load(state, self._limiter.force, untouched=arming):
            self._disarm(cause, fault=True)
        elif waited > (ARMING_TIME if arming else RELEASED_TIME) and not self._moving:
            self._enter(Phase.READY)

    def _assist(self, state: State, waited: float) -> Spring:
        handover = self._config.task.name == "handover"
        rest, stiffness = np.zeros((2, 3))
        with self._guarding_the_strategy():
            spring = self._strategy.assist(self._trial, state)
            finished = bool(self._strategy.is_finished(self._trial, state))
            if spring is not None:
                rest[:], stiffness[:] = np.reshape(spring.rest, 3), spring.stiffness
        if self.phase is Phase.DISARMED:
            return LIMP
        if handover and self._trial.is_past_transition(state.position):
            self._release("The hand passed the transition point.")
        elif finished:
            self._release("The motion is complete.")
        elif spring is not None:
            self._enter(Phase.LEADING if handover else Phase.ASSISTING)
            return Spring(rest, stiffness)
        elif not self._moving and waited > START_TIMEOUT:
            self._release("No plan arrived.")
        return LIMP

    def _release(self, cause: str) -> None:
        self._record_release(cause, fault=False)
        self._enter(Phase.RELEASED)

    def _disarm(self, cause: str, fault: bool) -> None:
        # The first cause is the one to mend; a fault often brings others after it.
        if self.phase is not Phase.DISARMED:
            self._record_release(cause, fault)
            # A wall that carries a wrong load hands it to the hold, or the hand would sink further.
            assert self.state is not None
            self._hold = Hold(self._config, self._workspace.pull_inside(self.state.position))
            self._enter(Phase.DISARMED)

    def _record_release(self, cause: str, fault: bool) -> None:
        self.last_release = Release(self.liveness.robot_time, cause, fault)
        self._outbox.append(self.last_release)

    def _enter(self, phase: Phase) -> None:
        if phase is not self.phase:
            assert self.state is not None
            self.phase, self._phase_began, self._sag_watch = phase, self.state.stamp, None
            self._outbox.append(phase)
