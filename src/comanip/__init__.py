"""Human-robot co-manipulation for Franka arms.

The public names load on first use, so that a node or command imports only what it needs.
"""

import importlib
from typing import TYPE_CHECKING, Any

from comanip.own_libraries import prefer_own_libraries

if TYPE_CHECKING:
    from comanip.config import Config as Config
    from comanip.config import load_config as load_config
    from comanip.inference.goal.estimator import Estimator as Estimator
    from comanip.inference.goal.estimator import GoalEstimate as GoalEstimate
    from comanip.inference.goal.estimator import MeasuredForce as MeasuredForce
    from comanip.inference.goal.posterior import GoalEstimator as GoalEstimator
    from comanip.inference.goal.priors import guess_prior as guess_prior
    from comanip.inference.goal.priors import known_goals_prior as known_goals_prior
    from comanip.inference.profile import Profile as Profile
    from comanip.inference.profile import load_profile as load_profile
    from comanip.model.arm import Arm as Arm
    from comanip.planning.plan import Plan as Plan
    from comanip.planning.planner import Planner as Planner
    from comanip.tables.reach import Reach as Reach
    from comanip.tables.reach_files import read_reaches as read_reaches

__version__ = "0.1.0"

prefer_own_libraries()

_HOMES = {
    "Arm": "model.arm",
    "Config": "config",
    "Estimator": "inference.goal.estimator",
    "GoalEstimate": "inference.goal.estimator",
    "GoalEstimator": "inference.goal.posterior",
    "MeasuredForce": "inference.goal.estimator",
    "Plan": "planning.plan",
    "Planner": "planning.planner",
    "Profile": "inference.profile",
    "Reach": "tables.reach",
    "guess_prior": "inference.goal.priors",
    "known_goals_prior": "inference.goal.priors",
    "load_config": "config",
    "load_profile": "inference.profile",
    "read_reaches": "tables.reach_files",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'comanip' has no attribute {name!r}")
    return getattr(importlib.import_module(f"comanip.{_HOMES[name]}"), name)
