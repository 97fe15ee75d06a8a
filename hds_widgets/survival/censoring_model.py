"""A cohort's censoring curves: overall, or among subjects with a similar score."""

import numpy as np

from ..core.binning import Axis
from ..core.cache import cached
from ..core.censoring import Censoring
from ..core.risk_sets import risk_sets
from ..data.arrays import Ints
from ..data.cohort import Cohort
from .score import marker_axis


def stratify(axis: Axis) -> Ints:
    """Each item's group: its own value if there are few, else one of about ∛n quantile groups."""
    total = axis.weight.sum()
    count = max(min(round(total ** (1 / 3)), total // 10), 1)
    if len(axis) <= max(min(2 * count, total // 10), 2):
        return axis.bin_of
    quantile = (np.cumsum(axis.weight) - axis.weight / 2) / total
    return np.unique(np.floor(quantile * count), return_inverse=True)[1][axis.bin_of]


@cached
def censoring_model(cohort: Cohort, conditional: bool) -> Censoring:
    sets = risk_sets(cohort)
    if not conditional:
        return Censoring(sets, np.zeros(len(cohort.rows), dtype=int))
    return Censoring(sets, stratify(marker_axis(cohort)))
