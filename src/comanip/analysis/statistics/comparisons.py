"""Tests on participants' means: a table with a row per participant and a column per condition."""

import math
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
import pandas as pd
from scipy import stats
from statsmodels.stats.anova import AnovaRM
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.power import ttest_power

ALPHA = 0.05
POWER = 0.8
MOST_PARTICIPANTS = 1000  # for which the power is worked out
LARGEST_EFFECT = 10.0  # dz; beyond it the noncentral t distribution is not computed reliably
ROUNDING = 1e-12


@dataclass(frozen=True)
class Comparison:
    """Condition `b` less `a`, over the `n` participants who have both.

    `low` and `high` bound the difference at 95 %. `p_holm` is corrected over the figure's pairs.
    `participants_needed` would find this effect with `POWER`, and `…_for_half` one half as large.
    What fewer than two participants or a difference without spread cannot give is None.
    """

    figure: str
    a: str
    b: str
    n: int
    mean_a: float | None = None
    mean_b: float | None = None
    difference: float | None = None
    low: float | None = None
    high: float | None = None
    effect_size: float | None = None  # Cohen's dz
    t: float | None = None
    p: float | None = None
    p_holm: float | None = None
    participants_needed: int | None = None
    participants_needed_for_half: int | None = None


@dataclass(frozen=True)
class Anova:
    """One-way repeated measures, over the `n` participants who have every condition.

    `p` has Greenhouse and Geisser's correction, by `epsilon`, of both degrees of freedom.
    """

    figure: str
    n: int
    f: float
    df: float
    df_error: float
    epsilon: float
    p: float
    partial_eta_squared: float


def compare_pairs(figure: str, means: pd.DataFrame) -> list[Comparison]:
    pairs = list(combinations(means.columns, 2))
    found = [_compare(figure, means[[a, b]].dropna(), ALPHA / len(pairs)) for a, b in pairs]
    tested = [index for index, pair in enumerate(found) if pair.p is not None]
    if tested:
        corrected = multipletests([found[index].p for index in tested], method="holm")[1]
        for index, p_holm in zip(tested, corrected.tolist(), strict=True):
            found[index] = replace(found[index], p_holm=p_holm)
    return found


def _compare(figure: str, pair: pd.DataFrame, alpha: float) -> Comparison:
    (a, b), (first, second) = pair.columns, pair.to_numpy().T
    if not len(pair):
        return Comparison(figure, a, b, 0)
    differences = second - first
    means = (float(values.mean()) for values in (first, second, differences))
    found = Comparison(figure, a, b, len(pair), *means)  # type: ignore[arg-type]
    if np.ptp(differences) < ROUNDING:
        return found
    test = stats.ttest_rel(second, first)
    low, high = map(float, test.confidence_interval(1 - ALPHA))
    effect = float(differences.mean() / differences.std(ddof=1))
    return replace(
        found,
        low=low,
        high=high,
        effect_size=effect,
        t=float(test.statistic),
        p=float(test.pvalue),
        participants_needed=count_participants(effect, alpha),
        participants_needed_for_half=count_participants(effect / 2, alpha),
    )


def count_participants(effect_size: float, alpha: float = ALPHA) -> int | None:
    """The fewest with whom a two-sided paired t-test has `POWER`. None if over 1,000."""
    effect = min(abs(effect_size), LARGEST_EFFECT)
    # The normal approximation asks for too few, and only by a handful.
    rough = ((stats.norm.isf(alpha / 2) + stats.norm.ppf(POWER)) / max(effect, ROUNDING)) ** 2
    for count in range(max(math.floor(0.99 * rough), 2), MOST_PARTICIPANTS + 1):
        # The far tail adds nothing at this power, and SciPy gives NaN for it.
        if ttest_power(effect, count, alpha / 2, alternative="larger") >= POWER:
            return count
    return None


def run_anova(figure: str, means: pd.DataFrame) -> Anova | None:
    """None with fewer than two whole participants, or nothing that varies between them."""
    whole = means.dropna()
    values = whole.to_numpy()
    contrasts = values - values.mean(axis=1, keepdims=True)
    if min(values.shape) < 2 or np.ptp(contrasts, axis=0).max() < ROUNDING:
        return None
    long = whole.melt(ignore_index=False).reset_index()
    table = AnovaRM(long, "value", "participant", ["condition"]).fit().anova_table
    f, df, df_error, _ = map(float, table.iloc[0])
    covariance = np.cov(contrasts.T)
    epsilon = float(np.trace(covariance) ** 2 / (df * np.sum(covariance**2)))
    p = float(stats.f.sf(f, epsilon * df, epsilon * df_error))
    return Anova(figure, len(whole), f, df, df_error, epsilon, p, f * df / (f * df + df_error))
