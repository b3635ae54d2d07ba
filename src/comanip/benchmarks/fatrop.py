"""Against Fatrop, a library solver that uses the problem's structure as ours does."""

import contextlib
import multiprocessing
from collections.abc import Iterator
from multiprocessing.connection import Connection
from typing import Any

import casadi as ca
import numpy as np

from comanip.benchmarks.cases import Case, Cases
from comanip.benchmarks.peers import Peer, compare
from comanip.benchmarks.rows import Row, Run
from comanip.errors import PlanningError, SetupError
from comanip.model.symbolic import SymbolicArm
from comanip.planning.expressions.step import Form, exact_step
from comanip.planning.planner import Planner

OPTIONS = {"tol": 1e-3, "max_iter": 200, "print_level": 0}
PATIENCE = 10.0  # s for one problem


def measure(run: Run) -> Iterator[Row]:
    """Fatrop's function evaluations are not counted, as if compiling made them free."""
    if not ca.has_nlpsol("fatrop"):
        raise SetupError("This CasADi has no Fatrop. Install the one from PyPI.")
    cases = Cases(run)
    planner = cases.make_planner()
    with contextlib.closing(_Worker(_Fatrop(planner))) as peer:
        yield from compare("Fatrop", peer, planner, cases.draw(run.count(50, 5)), 2)


class _Worker:
    """Fatrop can loop for ever on a value that is not finite, so it gets its own process."""

    def __init__(self, peer: Peer) -> None:
        self._peer = peer
        self._start()

    def __call__(self, case: Case) -> tuple[float, float]:
        self._pipe.send(case)
        if not self._pipe.poll(PATIENCE):
            self.close()
            self._start()
            raise PlanningError("Fatrop did not return.")
        if isinstance(result := self._pipe.recv(), PlanningError):
            raise result
        return result

    def close(self) -> None:
        self._process.kill()
        self._process.join()

    def _start(self) -> None:
        context = multiprocessing.get_context("fork")
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(target=self._serve, args=(theirs,), daemon=True)
        self._process.start()

    def _serve(self, pipe: Connection) -> None:
        self._pipe.close()
        with contextlib.suppress(EOFError, KeyboardInterrupt):
            while True:
                try:
                    pipe.send(self._peer(pipe.recv()))
                except PlanningError as error:
                    pipe.send(error)


class _Fatrop:
    """A stage's state is two knots and the covariance, and its control is the next knot."""

    def __init__(self, planner: Planner) -> None:
        self._planner, problem = planner, planner.problem
        qs, step = exact_step(SymbolicArm(problem.arm), Form(problem.motor.space))
        state = ca.vertcat(*qs[:2], step.covariance)
        outputs = [step.objective + step.penalty, ca.vertcat(*qs[1:], step.next_covariance)]
        self._stage = step.given.function("stage", [state, qs[2]], outputs)

        count, size, n = len(problem.rows), state.numel(), len(problem.q)
        states, controls = ca.SX.sym("x", size, count + 1), ca.SX.sym("u", n, count)
        first, rows = ca.SX.sym("first", size), ca.SX.sym("rows", *problem.rows.T.shape)
        shared = ca.SX.sym("shared", problem.shared.size)
        costs, following = self._stage.map(count)(states[:, :-1], controls, rows, shared)
        gaps = states[:, 1:] - following
        nlp = {
            "x": ca.veccat(ca.vertcat(states[:, :-1], controls), states[:, -1]),
            "p": ca.veccat(first, rows, shared),
            "f": ca.sum2(costs),
            "g": ca.veccat(gaps[:, 0], states[:, 0] - first, gaps[:, 1:]),
        }
        options: dict[str, Any] = {
            "structure_detection": "auto",
            "equality": [True] * states.numel(),
            "print_time": False,
            "record_time": True,
            "show_eval_warnings": False,
            "fatrop": OPTIONS,
        }
        self._solver = ca.nlpsol("fatrop", "fatrop", nlp, options)

    def __call__(self, case: Case) -> tuple[float, float]:
        problem = self._planner.problem
        self._planner.write_problem(*case)
        knots, states = problem.knots, np.zeros((len(problem.covariances), self._stage.nnz_in(0)))
        states[0, : knots[:2].size] = knots[:2].ravel()
        for k, row in enumerate(problem.rows):
            states[k + 1] = self._stage(states[k], knots[k + 2], row, problem.shared)[1].nonzeros()
        guess = np.append(np.hstack([states[:-1], knots[2:]]), states[-1])
        numbers = np.concatenate([states[0], problem.rows, problem.shared], axis=None)
        result = self._solver(x0=guess, p=numbers, lbg=0, ubg=0)
        statistics = self._solver.stats()
        if not statistics["success"]:
            raise PlanningError("Fatrop did not converge.")
        evaluating = sum(x for name, x in statistics.items() if name.startswith("t_proc_nlp"))
        return 1e3 * (statistics["t_proc_total"] - evaluating), float(
            result["f"] * problem.given.scale
        )
