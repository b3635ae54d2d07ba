"""Which condition each trial belongs to, and whether it is scored."""

from collections import defaultdict
from collections.abc import Sequence

from comanip.analysis.figures import Figures


def name_conditions(trials: Sequence[Figures]) -> list[str]:
    """Each trial's condition. Task and strategy are added where its label does not settle them."""
    keys = ("task", "strategy")
    seen: dict[tuple[str, str], set[str]] = defaultdict(set)
    for trial in trials:
        for key in keys:
            seen[trial["condition"], key].add(trial[key])
    names = []
    for trial in trials:
        label = trial["condition"]
        varied = [trial[key] for key in keys if len(seen[label, key]) > 1]
        names.append(" · ".join(filter(None, (label, *varied))) or trial["strategy"] or "all")
    return names


def find_reason_to_leave_out(trials: Sequence[Figures]) -> list[str]:
    """For each trial, why it is not scored. Empty if it is."""
    cued = {trial["participant"] for trial in trials if trial["protocol_trial"]}
    cued |= {""} if cued else set()

    def judge(trial: Figures) -> str:
        if not trial["protocol_trial"] and trial["participant"] in cued:
            return "uncued"
        if trial["practice"]:
            return "practice"
        return "" if trial["status"] == "ok" else trial["status"]

    return [judge(trial) for trial in trials]
