"""The marker on a scale that no increasing transformation changes."""

import numpy as np

from ..core.cache import cached
from ..data.arrays import Floats, remaining_sum, running_sum
from ..data.cohort import Cohort
from .score import marker_axis, score_kind, score_name, with_score

_QUARTILE = 0.6745


def mid_rank_scores(weight: Floats) -> Floats:
    """For sorted values of these weights, the standard normal quantiles of their mid-ranks."""
    from scipy.special import ndtri

    below, above = running_sum(weight)[:-1], remaining_sum(weight)[1:]
    # Counting from the nearer end makes a negated marker give negated scores, to the last bit.
    tail = (np.minimum(below, above) + weight / 2) / (below + above + weight)
    scores: Floats = np.copysign(ndtri(tail), below - above)
    return scores


@cached
def normal_scores(cohort: Cohort) -> Floats:
    """One for each value of ``marker_axis``."""
    return mid_rank_scores(marker_axis(cohort).weight)


def _spread(cohort: Cohort) -> float:
    """The marker's rise for each unit of normal score, between its quartiles.

    That is the standard deviation of a normal marker. The quartiles are interpolated, so that ties
    neither make it zero nor make it jump between resamples.
    """
    scores, values = normal_scores(cohort), marker_axis(cohort).values
    if len(values) == 1:
        return 1.0
    quartiles = np.clip([-_QUARTILE, _QUARTILE], scores[0], scores[-1])
    return float(np.ptp(np.interp(quartiles, scores, values)) / np.ptp(quartiles))


@cached
def _normalised_values(cohort: Cohort) -> Floats:
    return _spread(cohort) * normal_scores(cohort)


@cached
def normalised(cohort: Cohort) -> Cohort:
    """The cohort with its score made normal, at the same spread and centred on zero."""
    values = _normalised_values(cohort)[marker_axis(cohort).bin_of]
    return with_score(cohort, values, score_name(cohort), score_kind(cohort))


def to_normalised(cohort: Cohort, markers: Floats) -> Floats:
    """Where any values of the marker lie in ``normalised(cohort)``."""
    return _carried(markers, marker_axis(cohort).values, _normalised_values(cohort))


def from_normalised(cohort: Cohort, positions: Floats) -> Floats:
    """The inverse of ``to_normalised``."""
    return _carried(positions, _normalised_values(cohort), marker_axis(cohort).values)


def _carried(at: Floats, source: Floats, target: Floats) -> Floats:
    """Beyond the data distances are kept, so that a strip far outside them is empty."""
    beyond = at - np.clip(at, source[0], source[-1])
    carried: Floats = np.interp(at, source, target) + beyond
    return carried
