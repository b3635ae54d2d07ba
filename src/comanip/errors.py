"""Errors that a user can act on. Each message names the cause and the way out."""


class ComanipError(Exception):
    """The root of our errors: the command line prints these without a traceback."""


class InputError(ComanipError):
    """A file, argument or message cannot be used as given."""


class ConfigError(InputError):
    """A parameter is unknown or out of range."""


class PlanningError(ComanipError):
    """No plan reaches the goal within the limits and the deadline."""


class RefusedError(ComanipError):
    """An operator's request is not allowed in the present state."""


class SetupError(ComanipError):
    """Something that the command needs is not installed or not running."""
