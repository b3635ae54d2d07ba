"""The functions of one arm, each made to run along a whole plan, and compiled."""

import functools
from collections.abc import Callable, Mapping, Sequence

import casadi as ca

from comanip.model.arm import Arm
from comanip.model.symbolic import SymbolicArm
from comanip.planning.compiler import load_functions
from comanip.planning.expressions import guess_kernels, ilqr_kernels, problem_kernels
from comanip.planning.expressions.layout import repeat
from comanip.planning.expressions.step import Form

Kernel = Callable[[SymbolicArm, Form], ca.Function]
Kernels = Mapping[str, ca.Function]
Recipes = Mapping[str, tuple[Kernel, Form, int]]  # the number is how many calls make a sweep


def solver_recipes(forms: Sequence[Form], steps: int) -> Recipes:
    """What the fast solver needs for some forms of the problem."""
    kernels = {"backward": ilqr_kernels.backward_kernel, "rollout": ilqr_kernels.rollout_kernel}
    return {
        name + form.suffix: (kernel, form, steps + 1)
        for name, kernel in kernels.items()
        for form in forms
    }


def load_kernels(arm: Arm, space: str, steps: int, recipes: Recipes) -> Kernels:
    """A solver's functions, and those that write a problem, guess at it and report on it."""
    form, symbolic = Form(space), SymbolicArm(arm)
    recipes = {
        **recipes,
        "pace": (guess_kernels.pace_kernel, form, len(guess_kernels.TRIAL_DURATIONS)),
        "follow": (guess_kernels.follow_kernel, form, steps + 1),
        "report": (ilqr_kernels.report_kernel, form, steps + 1),
        "locate": (ilqr_kernels.locate_kernel, form, 2),
        "frame": (problem_kernels.frame_kernel, form, 1),
        "rows": (problem_kernels.rows_kernel, form, steps + 1),
    }

    def build(kernel: Kernel, form: Form, count: int) -> ca.Function:
        return repeat(kernel(symbolic, form), count)

    builders = {name: functools.partial(build, *recipe) for name, recipe in recipes.items()}
    identity = f"{symbolic.fingerprint()} {space} {steps}"
    return load_functions(builders, identity, f"the planner for {arm.name}")
