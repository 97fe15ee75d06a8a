"""A cohort's censoring curves: overall, or among subjects with a similar score and stratum."""

import numpy as np

from ..core.cache import cached
from ..core.censoring import Censoring
from ..core.risk_sets import RiskSets, risk_sets
from ..data.arrays import Floats, Ints
from ..data.cohort import Cohort
from .score import marker_axis

# Fewer subjects than this give censoring curves that add more noise than they remove bias.
SMALLEST_STRATUM = 50


def _score_groups(weight: Floats, size: float) -> Ints:
    """Each level's group: its own if there are few, else one of about ∛n quantile groups."""
    count = max(min(round(size ** (1 / 3)), size // 10), 1)
    if len(weight) <= max(min(2 * count, size // 10), 2):
        return np.arange(len(weight))
    quantile = (np.cumsum(weight) - weight / 2) / weight.sum()
    return np.unique(np.floor(quantile * count), return_inverse=True)[1]


def _large_strata(sets: RiskSets) -> list[Ints]:
    """The rows of each. The small ones are pooled, and join the largest if they are still few."""
    parts = sorted(sets.strata.values(), key=lambda members: -sets.effective_number(members))
    count = sum(sets.effective_number(members) >= SMALLEST_STRATUM for members in parts)
    if count == len(parts):
        return parts
    rest = np.concatenate(parts[count:])
    if count and sets.effective_number(rest) < SMALLEST_STRATUM:
        return [np.append(parts[0], rest), *parts[1:count]]
    return [*parts[:count], rest]


@cached
def censoring_by_score(cohort: Cohort) -> Censoring:
    """Among subjects with a similar score, whatever their stratum."""
    sets, axis = risk_sets(cohort), marker_axis(cohort)
    return Censoring(sets, _score_groups(axis.weight, sets.effective_number())[axis.bin_of])


@cached
def censoring_model(cohort: Cohort, conditional: bool) -> Censoring:
    """One curve for everyone, or one for each group of the score in each large stratum."""
    sets, group = risk_sets(cohort), np.zeros(len(cohort.rows), dtype=int)
    if not conditional:
        return Censoring(sets, group)
    if cohort.rows.stratum is None or len(strata := _large_strata(sets)) == 1:
        return censoring_by_score(cohort)
    used = 0
    for members in strata:
        level = np.unique(marker_axis(cohort).bin_of[members], return_inverse=True)[1]
        weight = np.bincount(level, sets.weight[members]).astype(float)
        own = _score_groups(weight, sets.effective_number(members))
        group[members], used = used + own[level], used + int(own[-1]) + 1
    return Censoring(sets, group)
