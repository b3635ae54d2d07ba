"""What a lab's reach files leave unsaid."""

from typing import Literal

from pydantic import field_validator

from comanip.settings.declaration import Section, parameter


class ReachFileSettings(Section):
    """They serve every command that reads reaches, and the simulator's `sim.reaches`."""

    columns: tuple[str, ...] = parameter(
        (), "", "The headings of our columns in a reach file, each as NAME=HEADING."
    )
    marker: str = parameter("", "", "Which of a reach file's markers is the hand.")
    rate: float = parameter(
        0.0, "Hz", "The rate of a reach file's frames. 0 goes by its times.", ge=0, le=50_000
    )
    length_unit: Literal["m", "cm", "mm"] = parameter(
        "m", "", "m, cm or mm, where a reach file states none."
    )
    time_unit: Literal["s", "ms", "us", "ns"] = parameter(
        "s", "", "s, ms, us or ns, where a reach file states none."
    )

    @field_validator("columns")
    @classmethod
    def _give_each_name_one_heading(cls, columns: tuple[str, ...]) -> tuple[str, ...]:
        names = [column.partition("=")[0].strip().lower() for column in columns]
        for name, column in zip(names, columns, strict=True):
            if "=" not in column:
                raise ValueError(f"write NAME=HEADING, as in t=globalTime, not {column!r}")
            if names.count(name) > 1:
                raise ValueError(f"{name} is given twice: keep one")
        return columns
