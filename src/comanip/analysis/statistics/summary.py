"""An experiment's statistics. The participant is the unit: trials are never pooled."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import pandas as pd

from comanip.analysis.figures import Figures
from comanip.analysis.statistics.comparisons import Anova, Comparison, compare_pairs, run_anova
from comanip.analysis.statistics.conditions import find_reason_to_leave_out, name_conditions
from comanip.analysis.statistics.means import (
    AVERAGED,
    CELL,
    FIGURES,
    average,
    find_missing,
)

MOST_CONDITIONS = 12  # that are compared, pair by pair
NUMBERS = [*AVERAGED, "width", "distance", "axis_error", "protocol_trial"]


class Statistics:
    """`conditions` gives their order. Otherwise the limp arm's come first, then by name."""

    def __init__(self, trials: Sequence[Figures], conditions: Sequence[str] = ()) -> None:
        reasons = find_reason_to_leave_out(trials)
        self.left_out = Counter(filter(None, reasons))
        meant = [(row, why) for row, why in zip(trials, reasons, strict=True) if why != "uncued"]
        rows = [row for row, _ in meant]
        table = pd.DataFrame(rows, columns=["trial", "participant", "strategy", "goal", *NUMBERS])
        table = table.astype(dict.fromkeys(NUMBERS, float)).assign(condition=name_conditions(rows))
        ranked = table.assign(helped=table["strategy"] != "transparent")
        self.conditions: list[str] = list(
            conditions or ranked.sort_values(["helped", "condition"])["condition"].unique()
        )
        self.participants: list[str] = list(table["participant"].unique())
        self.scored = table.loc[[not why for _, why in meant]]
        cells = pd.MultiIndex.from_product((self.participants, self.conditions), names=CELL)
        self.means = average(self.scored).reindex(cells).fillna({"trials": 0})
        self.missing = find_missing(self.scored, cells, table["protocol_trial"].notna().any())
        self.figures = [figure for figure in FIGURES if self.means[figure].notna().any()]
        self.comparisons: list[Comparison] = []
        self.anovas: list[Anova] = []
        for figure in self.figures if len(self.conditions) <= MOST_CONDITIONS else ():
            means = self.get_means(figure)
            self.comparisons += compare_pairs(figure, means)
            self.anovas += filter(None, [run_anova(figure, means)])

    def get_means(self, figure: str) -> pd.DataFrame:
        """A row for each participant, and a column for each condition."""
        return self.means[figure].unstack().reindex(columns=self.conditions)

    def list_means(self) -> list[Figures]:
        table = self.means.astype({"trials": int}).reset_index().astype(object)
        return table.where(table.notna(), None).to_dict("records")

    def list_notes(self) -> list[str]:
        """What nobody should read the statistics without knowing."""
        notes = []
        if self.left_out:
            counts = ", ".join(f"{count} {why}" for why, count in self.left_out.items())
            notes.append(f"Trials that are not scored: {counts}.")
        if self.missing:
            listed = "; ".join(map(_describe_cell, self.missing[:12]))
            more = f"; and {len(self.missing) - 12} more" if len(self.missing) > 12 else ""
            notes.append(f"No scored trial: {listed}{more}. Nothing is filled in.")
        unsettled = self.scored[self.scored["settle_time"].isna() & self.scored["hit"].notna()]
        if len(unsettled):
            counts = ", ".join(
                f"{count} in {name}" for name, count in Counter(unsettled["condition"]).items()
            )
            notes.append(f"Trials that never settle in the target have no settle time: {counts}.")
        cued = self.scored.dropna(subset="protocol_trial")
        if twice := int(cued.duplicated(["participant", "protocol_trial"]).sum()):
            notes.append(
                f"{twice} trials of the protocol are there twice for one participant, and both "
                "count: check for a bag that was given twice, or for a pilot run."
            )
        if len(self.conditions) > MOST_CONDITIONS:
            notes.append(f"Over {MOST_CONDITIONS} conditions are not compared: give fewer bags.")
        return notes

    def to_plain(self) -> dict[str, Any]:
        """For JSON."""
        return {
            "conditions": self.conditions,
            "means": self.list_means(),
            "comparisons": [asdict(comparison) for comparison in self.comparisons],
            "anovas": [asdict(anova) for anova in self.anovas],
            "missing": self.missing,
            "left_out": dict(self.left_out),
            "notes": self.list_notes(),
        }


def _describe_cell(cell: Figures) -> str:
    target = f" to {cell['goal']} at {1e3 * cell['width']:g} mm" if cell["goal"] else ""
    return f"participant {cell['participant']} in {cell['condition']}{target}"
