"""The units that a table's headings may name, as in `x_mm` or `Time [ms]`."""

import re

LENGTH_UNITS = {"m": 1.0, "cm": 0.01, "mm": 0.001}
TIME_UNITS = {"s": 1.0, "ms": 1e-3, "us": 1e-6, "ns": 1e-9}
SPELLINGS = {
    "met(er|re)s?": "m",
    "centimet(er|re)s?": "cm",
    "millimet(er|re)s?": "mm",
    "sec(ond)?s?": "s",
    "msecs?|millis(econds?)?": "ms",
    "[µμ]s|microseconds?": "us",
    "nanoseconds?": "ns",
}


def split_unit(heading: str) -> tuple[str, str]:
    """`Goal X [mm]` and `goal_x_mm` both give ("goalx", "mm")."""
    words = re.findall(r"[^\W_]+", heading.lower())
    if len(words) < 2:
        return "".join(words), ""
    unit = next((u for form, u in SPELLINGS.items() if re.fullmatch(form, words[-1])), words[-1])
    if unit in LENGTH_UNITS or unit in TIME_UNITS or heading.rstrip().endswith((")", "]")):
        return "".join(words[:-1]), unit
    return "".join(words), ""
