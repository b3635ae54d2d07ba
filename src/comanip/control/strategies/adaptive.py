"""The strategy that keeps estimating and planning."""

from comanip.control.strategies.planned import Planned


class Adaptive(Planned):
    """Helps from the moment that a reach is noticed, and follows a change of mind."""

    replans = True
    waits = False
    setting_off_gain = 3.0
