"""Takes one participant through a protocol, trial by trial."""

import json
import math
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from comanip.errors import ComanipError, RefusedError
from comanip.experiment.controls import STARTING_TIME, Controls, Status, can_arm, describe_release
from comanip.experiment.journal import Journal
from comanip.experiment.protocol import PlannedTrial, Protocol
from comanip.messages import Cue, DiscardAttempt, Home, Phase, Reason, Request

PAUSE = 0.7  # s before the way back, before a cue, and from a cue until the robot leads
AT_START = 0.005  # m, within which the arm need not return
NEAR_START = 0.04  # m, within which a trial may begin
FALSE_START = 0.02  # m; a trial that ends this near its start was a twitch
MOST_FAILURES = 3  # in a row, after which the operator is asked


class _PausedError(RefusedError):
    """The operator has stopped the protocol."""


class Conductor:
    """`run_block` moves the arm. Any other thread may meanwhile `pause`, `repeat` or `discard`.

    A trial is done once the recorder has it on the disk. Every other attempt is discarded.
    `report` is given a line of news, and the figures of the trial that it is about, if any.
    """

    def __init__(
        self,
        protocol: Protocol,
        journal: Journal,
        controls: Controls,
        report: Callable[[str, dict[str, Any] | None], object],
    ) -> None:
        self.journal = journal
        self._protocol, self._controls, self._report = protocol, controls, report
        self._paused = False
        self._lock = threading.RLock()  # over the journal, and over setting the arm in motion
        self._under_way: Cue | None = None

    def describe_progress(self) -> str:
        total, pending = len(self.journal.trials), self.journal.pending
        if not pending:
            return f"all {total} trials are done"
        cue, blocks = pending[0].cue, self.journal.trials[-1].cue.block
        practice = " (practice)" if cue.practice else ""
        return f"block {cue.block} of {blocks}, trial {cue.trial} of {total}{practice}"

    def describe_next(self) -> str:
        if not (pending := self.journal.pending):
            return f"Participant {self.journal.participant} has finished."
        name = pending[0].condition
        condition = self._protocol.design.conditions[name]
        return (
            f"Next is {self.describe_progress()}: {name} ({condition.task}, {condition.strategy}). "
            "`go` arms the robot if need be, with hands off, and brings it to the start."
        )

    def prepare(self) -> None:
        """Do what comes before the first block, and moves nothing."""
        self._controls.call("save_bag")
        self._controls.set("experiment", "participant", str(self.journal.participant))
        self._controls.announce("cue", Cue("wait"))
        for trial, attempt in self.journal.list_void():  # The last run may have died first.
            self._void(trial, attempt)

    def resume(self) -> None:
        """Take back a `pause`, before `run_block`."""
        self._paused = False

    def run_block(self) -> None:
        """Play trials up to the end of a block, or a pause. Raises if the arm cannot go on."""
        if not self.journal.pending:
            return
        try:
            self._arm()
            block, failures = self.journal.pending[0].cue.block, 0
            while (pending := self.journal.pending) and pending[0].cue.block == block:
                failures = 0 if self._play(pending[0]) else failures + 1
                if failures == MOST_FAILURES:
                    raise RefusedError(f"{failures} attempts in a row have failed.")
            self._go_to_start()
            self._controls.announce("cue", Cue("rest" if self.journal.pending else "done"))
        except _PausedError:
            self._withdraw_cue()
        except BaseException:
            with suppress(ComanipError):  # The nodes may be gone. `prepare` makes up for it.
                self._withdraw_cue()
            raise

    def pause(self) -> None:
        """Start nothing more. Once it returns, a `stop` is sure to end the last motion."""
        self._paused = True
        with self._lock:
            pass

    def repeat(self, number: int | None) -> str:
        return f"Trial {self._take_back('repeat', number)} will be played again."

    def discard(self, number: int | None) -> str:
        return f"Trial {self._take_back('discard', number)} does not count, and is not repeated."

    def _take_back(self, event: str, number: int | None) -> int:
        journal = self.journal
        with self._lock:
            number = journal.last_done if number is None else number
            if self._under_way and self._under_way.trial == number:
                raise RefusedError(f"Trial {number} is under way: `stop` it, or let it end.")
            if not journal.attempts[number]:
                which = f"Trial {number} has not" if number else "No trial has"
                raise RefusedError(f"{which} been played yet.")
            attempt = journal.counted.get(number)
            journal.note(event, trial=number)
            if attempt:
                self._void(number, attempt)
        self._controls.call("save_bag")
        return number

    def _void(self, trial: int, attempt: int) -> None:
        void = DiscardAttempt(str(self.journal.participant), trial, attempt)
        self._controls.announce("discard_attempt", void)

    def _withdraw_cue(self) -> None:
        cue, self._under_way = self._under_way, None
        self._controls.announce("cue", Cue("wait"))
        if cue:
            self._void(cue.trial, cue.attempt)

    def _arm(self) -> None:
        hand = self._controls.wait(lambda now: self._paused or can_arm(now), STARTING_TIME)["hand"]
        if self.journal.start is None and hand:
            self._protocol.check_start(np.array(hand))
        self._controls.announce("cue", Cue("wait"))
        with self._lock:
            self._check_pause()
            self._controls.arm(patience=0)
        hand = self._wait_until_ready()["hand"]
        if self.journal.start is None:
            with self._lock:
                self.journal.note("start", position=hand)
        self._controls.announce("home", Home(np.array(self.journal.start)))

    def _play(self, trial: PlannedTrial) -> bool:
        """One attempt. Returns whether it counts."""
        controls, journal = self._controls, self.journal
        self._go_to_start()
        if trial.rest and not journal.attempts[trial.cue.trial]:
            self._report(f"A rest of {trial.rest:g} s.", None)
            controls.announce("cue", Cue("rest"))
            self._wait(lambda _: False, trial.rest)
            controls.announce("cue", Cue("wait"))
            self._go_to_start()
        for name, value in self._protocol.design.conditions[trial.condition].settings.items():
            controls.set("authority", name, value)
        controls.set("experiment", "condition", trial.condition)
        controls.announce("goals", trial.known_goals)
        ended = controls.read_status()["trials_ended"]
        if self._wait(lambda now: now["trials_begun"] > ended, PAUSE)["trials_begun"] > ended:
            self._report("The hand moved before the cue.", None)
            return False
        with self._lock:
            if trial is not next(iter(journal.pending), None):  # The operator has stepped in.
                return True
            cue = self._under_way = replace(
                trial.cue, attempt=journal.attempts[trial.cue.trial] + 1
            )
            journal.note("cued", trial=cue.trial, attempt=cue.attempt)
        controls.announce("cue", cue)
        if cue.prompt == "follow":
            self._lead(cue, ended)
        return self._judge(cue, self._wait(lambda now: now["trials_ended"] > ended))

    def _lead(self, cue: Cue, ended: int) -> None:
        if self._wait(lambda now: now["trials_begun"] > ended, PAUSE)["trials_begun"] == ended:
            with self._lock:
                self._check_pause()
                self._controls.hand_over("lead_to", json.dumps(cue.position), cue.position)

    def _judge(self, cue: Cue, status: Status) -> bool:
        figures = status["last_trial"]
        if problem := _find_problem(cue, status):
            self._withdraw_cue()
            self._report(f"Trial {cue.trial} is played again. {problem}", None)
            if figures["release_reason"] == Reason.OPERATOR:  # from another terminal
                raise _PausedError
            return False
        bag = self._controls.call("save_bag")
        with self._lock:
            self.journal.note(
                "done", trial=cue.trial, attempt=cue.attempt, bag=bag, stamp=figures["stamp"]
            )
            self._under_way = None
        self._report("", figures)
        return True

    def _go_to_start(self) -> None:
        assert self.journal.start is not None
        status = self._wait_until_ready()
        for tolerance in (AT_START, NEAR_START):  # A weighing may cut the first return short.
            if math.dist(status["hand"], self.journal.start) <= tolerance:
                break
            self._wait(lambda _: False, PAUSE)
            before = self._wait_until_ready()["release"]
            with self._lock:
                self._check_pause()
                self._controls.request(Request.RETURN_TO_START)
            status = self._wait_until_ready()
            if status["release"] == before or status["release"]["reason"] != Reason.LOAD:
                break
        if (away := math.dist(status["hand"], self.journal.start)) > NEAR_START:
            raise RefusedError(
                f"The hand stays {100 * away:.0f} cm from the start. {describe_release(status)}"
            )

    def _wait_until_ready(self) -> Status:
        return self._wait(lambda now: now["phase"] == Phase.READY and now["hand"])

    def _wait(self, until: Callable[[Status], object], timeout: float = math.inf) -> Status:
        def is_over(status: Status) -> object:
            self._check_pause()
            if status["phase"] == Phase.DISARMED:
                raise RefusedError(f"The arm is disarmed. {describe_release(status)}")
            return until(status)

        return self._controls.wait(is_over, timeout)

    def _check_pause(self) -> None:
        if self._paused:
            raise _PausedError


def _find_problem(cue: Cue, status: Status) -> str:
    """Why the trial that has just ended is no attempt at this cue. A miss or a yield is one."""
    figures = status["last_trial"]
    if (figures["protocol_trial"], figures["attempt"]) != (cue.trial, cue.attempt):
        return "The hand moved before the cue."
    if figures["status"] != "ok":
        return figures["reason"]
    if figures["release_reason"] in (Reason.OPERATOR, Reason.LAPSE, Reason.LOAD):
        return figures["release"]
    if figures["distance"] < FALSE_START:
        return f"The hand hardly moved. {figures['release']}"
    return ""
