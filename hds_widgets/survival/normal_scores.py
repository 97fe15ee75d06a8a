"""The marker on a scale that no increasing transformation changes."""

import numpy as np

from ..data.arrays import Floats, remaining_sum, running_sum
from ..data.cohort import Cohort, per_cohort
from .binning import marker_axis


@per_cohort
def normal_scores(cohort: Cohort) -> Floats:
    """For each value of ``marker_axis``, the standard normal quantile of its weighted mid-rank."""
    from scipy.special import ndtri

    weight = marker_axis(cohort).weight
    below, above = running_sum(weight)[:-1], remaining_sum(weight)[1:]
    # Counting from the nearer end makes a negated marker give negated scores, to the last bit.
    tail = (np.minimum(below, above) + weight / 2) / (below + above + weight)
    scores: Floats = np.copysign(ndtri(tail), below - above)
    return scores
