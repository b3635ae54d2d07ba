"""Who leads: the state machine of the phases, and the only source of commands."""

import copy
import math
from collections.abc import Collection
from dataclasses import replace

from comanip.config import Config
from comanip.control.goals.next_goal import NextGoalWatch
from comanip.control.load.carrier import Carrier
from comanip.control.load.contact import ContactGuard
from comanip.control.phases.base import Context, Done, Ending, Motion, Outcome, PhaseState
from comanip.control.phases.calibrating import Calibrating
from comanip.control.phases.guided import Released, Returning
from comanip.control.phases.handling import AT_HAND, Change, Handling
from comanip.control.phases.idle import Disarmed, Ready
from comanip.control.phases.trial import InTrial
from comanip.control.phases.weighing import Arming, Lifting
from comanip.control.safety.limiter import Limiter
from comanip.control.safety.liveness import Liveness
from comanip.control.safety.wrist import Pose, Turning
from comanip.control.spring import LIMP, Spring
from comanip.control.strategies.base import Strategy
from comanip.control.strategies.between_trials import BetweenTrials
from comanip.control.strategies.registry import find_strategy
from comanip.errors import RefusedError
from comanip.inference.profile import Profile
from comanip.messages import (
    TRIAL_PHASES,
    Command,
    Fault,
    Goal,
    Grip,
    GripRequest,
    Guess,
    Heartbeat,
    Home,
    KnownGoals,
    Load,
    NextGoal,
    Onset,
    Path,
    Phase,
    Reason,
    Release,
    Request,
    Rest,
    Solve,
    Start,
    State,
    StrategyChoice,
    TaskChoice,
    Tick,
    Transition,
)
from comanip.model.arm import Arm


class Authority:
    """Starts disarmed. After a fault it is disarmed again, until someone arms it.

    Each phase is a class in `control.phases`. Every change from one to another is made here.
    """

    inputs = (
        *(Tick, State, Heartbeat, Fault, Onset, Rest, Goal, Path, Transition, Solve),
        *(Guess, KnownGoals, Home, Request, StrategyChoice, TaskChoice, Grip),
    )
    outputs = (
        Command,
        Phase,
        Release,
        Start,
        StrategyChoice,
        TaskChoice,
        NextGoal,
        Load,
        GripRequest,
    )

    def __init__(self, arm: Arm, config: Config, profile: Profile) -> None:
        self.config = config  # with the task and the strategy as they are chosen now
        self.phase = Phase.DISARMED
        self.last_release: Release | None = None
        self.state: State | None = None
        self.liveness = Liveness(config.limits)
        self._limiter = Limiter(copy.deepcopy(arm), config)  # Strategies get the original.
        self._bare_arm, self.carrier, self._handling = arm, Carrier(config), Handling()
        self._contact = ContactGuard()
        self._context = Context(arm, config, profile, self._limiter, Motion(config), self.carrier)
        self._current: PhaseState | None = None  # None until there is a state to hold
        self._strategy = find_strategy(config.task.strategy)
        self._between_trials: BetweenTrials | None = None
        self._next_goal = NextGoalWatch(arm, config, profile)
        self._start: Pose | None = None
        self._last_stamp = math.inf
        task = config.task
        self._outbox: list[object] = [
            self.phase,
            StrategyChoice(task.strategy),
            TaskChoice(task.name),
        ]

    def handle(self, message: object) -> list[object]:
        match message:
            case Tick():
                self._on_tick(message.now)
            case State():
                self._on_state(message)
            case Heartbeat():
                self.liveness.note_heartbeat(message.node)
            case Fault():
                self._follow(Ending(Reason.FAULT, message.cause))
            case Onset() | Rest():
                self._context.motion.note(message)
                self._pass_on(message)
            case Goal() | Path() | Transition() | Solve():
                self._pass_on(message)
            case Guess() | KnownGoals():
                self._next_goal.note(message, self.liveness.robot_time)
            case Grip() if self.state:
                self._change(self._handling.hear(self._context, self.state, self.phase, message))
            case Home() if self._start:
                place = self._limiter.workspace.pull_inside(message.position)
                self._start = Pose(place, self._start.orientation)
            case Request():
                self._on_request(message)
            case StrategyChoice():
                self._choose(message, "strategy", "task.strategy", self.config.task.strategy)
            case TaskChoice():
                self._choose(message, "task", "task.name", self.config.task.name)
        self._pass_on_load()
        sent, self._outbox = self._outbox, []
        return sent

    @property
    def loaded_arm(self) -> Arm:
        return self._context.arm

    def find_obstacle(self) -> str:
        """Why the arm cannot be armed now. Empty if it can."""
        if problem := self.liveness.find_loss() or self.liveness.find_lapse(pulling=False):
            return problem
        workspace = self._limiter.workspace
        if self.state and not workspace.contains(self.state.position):
            place = workspace.in_base_frame(self.state.position).round(2).tolist()
            return (
                f"The hand is at {place} m from the base, outside "
                "limits.workspace_min and limits.workspace_max: guide it inside."
            )
        return ""

    def part(self) -> Command | None:
        """The command to leave behind when no other will follow. None if there has been none."""
        if self.state is None:
            return None
        return self._limiter.hold_blind(self.liveness.robot_time, math.inf, self.state)

    def _on_state(self, state: State) -> None:
        if self.state and state.stamp < self.state.stamp:
            cause = "The state's stamps jumped back: check the robot's clock."
            self._follow(Ending(Reason.FAULT, cause))
        self.state = state
        self.liveness.note_state(state.stamp)
        self._context.motion.note(state)

    def _on_tick(self, now: float) -> None:
        self.liveness.note_tick(now)
        state = self.state
        if state is None:
            return
        self._check_liveness()
        stamp = state.stamp if self.liveness.state_is_fresh else self.liveness.robot_time
        dt = min(max(stamp - self._last_stamp, 0.0), 2 / self.config.task.rate)
        self._last_stamp = stamp
        if not self.liveness.state_is_fresh:
            if self.phase is Phase.DISARMED:
                self._current = None  # The hand may be anywhere by the time that state is back.
            self._outbox.append(self._limiter.hold_blind(stamp, dt, state))
            return
        self._current = self._current or Disarmed(self._context, state)
        self._change(self._handling.watch(self._context, state, self.phase))
        if outcome := self._current.advance(state):
            self._follow(outcome)
            self._follow(self._current.advance(state))
        self._announce_phase(self._current.phase)
        support = self.carrier.compute_support(state.orientation, self._current.wrist_torque)
        self._limiter.set_support(support)
        current = self._current
        turning = Turning(current.is_turnable, self._strategy is not Strategy, current.goal_pose)
        spring = self._find_spring(current, state)
        if not current.holds:
            spring = self._contact.soften(state, spring, self.carrier.holding)
        command = self._limiter.command(dt, state, spring, current.holds, turning)
        self._outbox.append(command)
        self.carrier.last_command = command
        if self.phase not in TRIAL_PHASES:
            self._outbox += self._next_goal.update(state)

    def _check_liveness(self) -> None:
        if self._current is None or self.phase is Phase.DISARMED:
            return
        if loss := self.liveness.find_loss():
            self._follow(Ending(Reason.FAULT, loss))
        elif lapse := self.liveness.find_lapse(self._current.pulls):
            # Without fresh state, a controller that has no clip is stopped.
            if not (self.liveness.state_is_fresh or self.config.controller.description.clips_error):
                self._follow(Ending(Reason.FAULT, lapse))
            elif self._is_active:
                self._follow(Ending(Reason.LAPSE, lapse))

    def _pass_on(self, message: object) -> None:
        if self._current:
            self._follow(self._current.hear(message, self.liveness.robot_time))

    def _on_request(self, request: Request) -> None:
        match request:
            case Request.ARM if self.phase is Phase.DISARMED:
                self._arm()
            case Request.DISARM:
                self._disarm(Ending(Reason.OPERATOR, "The operator disarmed the arm."))
            case Request.STOP if self._is_active:
                self._follow(Ending(Reason.OPERATOR, "The operator stopped the motion."))
            case Request.STOP if self._current and self._current.holds:
                self._disarm(Ending(Reason.OPERATOR, "The operator stopped the arm."))
            case Request.GRASP | Request.RELEASE:
                state = self._require_ready(request.value, AT_HAND)
                act = self._handling.grasp if request is Request.GRASP else self._handling.release
                self._change(act(self._context, state))
            case Request.CALIBRATE:
                self._enter(Calibrating(self._context, self._require_ready("calibrate")))
            case Request.START_HANDOVER:
                self._start_handover()
            case Request.RETURN_TO_START:
                state = self._require_ready("return to the start")
                assert self._start is not None
                self._enter(Returning(self._context, state, self._start))

    @property
    def _is_active(self) -> bool:
        """Whether the robot pulls, or is about to."""
        current = self._current
        return current is not None and (current.pulls or isinstance(current, InTrial))

    def _arm(self) -> None:
        if obstacle := self.find_obstacle():
            raise RefusedError(f"Cannot arm. {obstacle}")
        assert self.state is not None
        # A fault interrupts an experiment; its start stays where it was.
        if self._start is None or not (self.last_release and self.last_release.fault):
            place, held = self.state.position, self._limiter.orientation
            orientation = self.state.orientation if held is None else held
            self._start = Pose(self._limiter.workspace.pull_inside(place), orientation)
        self._enter((Lifting if self.carrier.holding else Arming)(self._context, self.state))

    def _start_handover(self) -> None:
        if self.config.task.name != "handover":
            raise RefusedError(
                "Cannot start a hand-over in the sync task: choose the task handover."
            )
        state = self._require_ready("start a hand-over")
        if problem := self._next_goal.find(state).problem:
            raise RefusedError(f"Cannot start a hand-over. {problem}")
        self._outbox += self._next_goal.update(state)
        start = Start(state.stamp, state.position)
        self._outbox.append(start)
        self._begin_trial(state, start)

    def _begin_trial(self, state: State, beginning: Onset | Start) -> None:
        known = self._next_goal.expected.find_known_goals()
        trial = InTrial(self._context, state, beginning, self.config, self._strategy, known)
        if self._between_trials:
            trial.allowance = self._between_trials.allowance or trial.allowance
        self._enter(trial)

    def _find_spring(self, current: PhaseState, state: State) -> Spring:
        """The phase's own, or else the strategy's help outside a trial."""
        if current.spring is not LIMP or self.phase not in (Phase.READY, Phase.RELEASED):
            self._between_trials = None
            return current.spring
        if self._between_trials is None:
            self._between_trials = BetweenTrials(self._context.arm, self.config, self._strategy)
        return self._between_trials.assist(state, self._limiter.pull, self.phase, self.last_release)

    def _choose(
        self, choice: StrategyChoice | TaskChoice, what: str, parameter: str, now: str
    ) -> None:
        if choice.name == now:
            return
        if self.phase in TRIAL_PHASES:
            raise RefusedError(f"Cannot change the {what} during a trial: wait for its end.")
        config = self.config.with_values({parameter: choice.name})
        self._strategy, self.config = find_strategy(config.task.strategy), config
        self._outbox.append(choice)
        self._between_trials = None

    def _require_ready(self, action: str, phases: Collection[Phase] = (Phase.READY,)) -> State:
        if self.phase not in phases or self.state is None:
            way_out = "arm it first" if self.phase is Phase.DISARMED else "wait until it is ready"
            raise RefusedError(f"Cannot {action} while the arm is {self.phase.value}: {way_out}.")
        return self.state

    def _follow(self, outcome: Outcome) -> None:
        """Go where a phase's outcome leads."""
        context, state = self._context, self.state
        if outcome is None or state is None or self._current is None:
            return
        if change := self._handling.conclude(context, state, self._current, outcome):
            self._change(change)
            return
        match outcome:
            case Done():
                self._enter(Ready(context, state))
            case Onset():
                self._begin_trial(state, outcome)
            case Ending(reason=Reason.FAULT):
                self._disarm(outcome)
            case Ending():
                landing = self._current.prepare_landing(state, outcome.reason)
                self._record(outcome)
                self._enter(Released(context, state, landing, self._current.goal_pose))

    def _change(self, change: Change | None) -> None:
        """Go where the handling of a load leads."""
        if change is None or self.state is None:
            return
        if change.notice and change.notice.reason is Reason.FAULT:
            self._disarm(change.notice)
            return
        if change.notice:
            self._record(change.notice)
        self._enter(change.entered or Ready(self._context, self.state))

    def _pass_on_load(self) -> None:
        while self.carrier.outbox:
            self._outbox.append(message := self.carrier.outbox.pop(0))
            if isinstance(message, Load):
                arm = self._bare_arm.carrying(message.mass, message.moment)
                self._context = replace(self._context, arm=arm)

    def _disarm(self, ending: Ending) -> None:
        # The first cause is the one to mend; a fault often brings others after it.
        if self.phase is not Phase.DISARMED and self.state:
            self._record(ending)
            self._enter(Disarmed(self._context, self.state))

    def _record(self, ending: Ending) -> None:
        fault = ending.reason is Reason.FAULT
        self.last_release = Release(self.liveness.robot_time, ending.cause, fault, ending.reason)
        self._outbox.append(self.last_release)

    def _enter(self, entered: PhaseState) -> None:
        self._pass_on_load()  # first, so that whoever hears of the phase knows the load
        self._current = entered
        self._announce_phase(entered.phase)

    def _announce_phase(self, phase: Phase) -> None:
        if phase is not self.phase:
            self.phase = phase
            self._outbox.append(phase)
            self._next_goal.note(phase, self.liveness.robot_time)
