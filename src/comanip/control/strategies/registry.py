"""Strategies by name."""

import pkgutil

from comanip.control.strategies.base import Strategy
from comanip.errors import ConfigError

BUILT_IN = {
    "one_shot": "comanip.control.strategies.one_shot:OneShot",
    "adaptive": "comanip.control.strategies.adaptive:Adaptive",
    "transparent": "comanip.control.strategies.base:Strategy",
    "admittance": "comanip.control.strategies.admittance:Admittance",
    "easing": "comanip.control.strategies.easing:Easing",
    "constant_velocity": "comanip.control.strategies.constant_velocity:ConstantVelocity",
    "minimum_jerk": "comanip.control.strategies.minimum_jerk:MinimumJerk",
}


def find_strategy(name: str) -> type[Strategy]:
    """A built-in strategy's class, or the one that `module:Class` names."""
    if name not in BUILT_IN and ":" not in name:
        raise ConfigError(
            f"There is no strategy {name!r}. Choose from {', '.join(BUILT_IN)}, "
            "or name your own as module:Class."
        )
    try:
        found = pkgutil.resolve_name(BUILT_IN.get(name, name))
    except Exception as error:  # importing a lab's module can raise anything
        raise ConfigError(
            f"Cannot load the strategy {name}: {error!r}. Is its module on PYTHONPATH?"
        ) from error
    if not (isinstance(found, type) and issubclass(found, Strategy)):
        raise ConfigError(f"{name} must be a subclass of {Strategy.__module__}.Strategy.")
    return found
