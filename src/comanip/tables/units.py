"""The axes and units that a table's headings may name, as in `x_mm` or `Time [ms]`."""

import re

AXES = ("x", "y", "z")
WIDTH_NAMES = "(goal|target)?width"
LENGTH_UNITS = {"m": 1.0, "cm": 0.01, "mm": 0.001}
TIME_UNITS = {"s": 1.0, "ms": 1e-3, "us": 1e-6, "ns": 1e-9}
SPELLINGS = {
    "met(er|re)s?": "m",
    "centimet(er|re)s?": "cm",
    "millimet(er|re)s?": "mm",
    "sec(ond)?s?": "s",
    "msecs?|millis(econds?)?": "ms",
    "[µμ]s|microseconds?": "us",
    "nanosec(onds?)?|nsecs?": "ns",
}


def spell_unit(word: str) -> str:
    """`Millimeters` gives `mm`."""
    word = word.lower()
    return next((unit for form, unit in SPELLINGS.items() if re.fullmatch(form, word)), word)


def split_unit(heading: str) -> tuple[str, str]:
    """`Goal X [mm]` and `goal_x_mm` both give ("goalx", "mm")."""
    name, unit = _split(heading)
    return "".join(re.findall(r"[^\W_]+", name.lower())), unit


def strip_unit(heading: str) -> str:
    """`Goal X [mm]` gives `Goal X`."""
    return _split(heading)[0]


def _split(heading: str) -> tuple[str, str]:
    if bracketed := re.fullmatch(r"(.*\w.*?) *[(\[](?:in )?([^(\[]*)[)\]] *", heading):
        name, unit = bracketed[1], spell_unit(bracketed[2].strip())
        return (heading, "") if unit in ("x", "y", "z") or unit.isdecimal() else (name, unit)
    last = re.fullmatch(r"(.*[^\W_])[\W_]+([^\W_]+)[\W_]*", heading)
    unit = spell_unit(last[2]) if last else ""
    return (
        (last[1], unit) if last and (unit in LENGTH_UNITS or unit in TIME_UNITS) else (heading, "")
    )
