"""A cause's Cox model as a cumulative hazard: a step function for each stratum, times a risk."""

import numpy as np

from ..core.cache import cached
from ..core.competing import each_competing
from ..data.arrays import Floats, running_sum
from ..data.cohort import Cohort
from .fit import coefficients_or_zeros
from .partial_likelihood import LARGEST_PREDICTOR, partial_likelihood


class CauseHazard:
    """The Cox model of a cohort's event with these coefficients, and Efron's baseline hazard.

    ``steps`` has the baseline's rise at each of ``times``, in the stratum ``stratum_of_time``.
    """

    def __init__(self, cohort: Cohort, coefficients: Floats) -> None:
        likelihood = partial_likelihood(cohort)
        sets = likelihood.sets
        self.coefficients, self._centre = coefficients, likelihood.centre
        self.times, self.steps = (
            sets.times,
            likelihood.hazard_steps(coefficients * likelihood.scale)[0],
        )
        self.stratum_of_time, self._strata = sets.stratum_of_time, sets.stratum.max() + 1

    def relative_risk(self, markers: Floats) -> Floats:
        """One for each line of markers."""
        return np.exp(np.minimum((markers - self._centre) @ self.coefficients, LARGEST_PREDICTOR))

    def cumulative(self, times: Floats, before: bool = False) -> Floats:
        """The baseline of each stratum (lines) at, or just before, each time (columns)."""
        reached = np.zeros((self._strata, len(times)))
        for number in np.unique(self.stratum_of_time):
            own = self.stratum_of_time == number
            passed = np.searchsorted(self.times[own], times, "left" if before else "right")
            reached[number] = running_sum(self.steps[own])[passed]
        return reached


@cached
def competing_hazards(cohort: Cohort) -> list[CauseHazard]:
    """One for each competing cause. Where its events are too few to fit, markers have no effect."""
    return [CauseHazard(other, coefficients_or_zeros(other)) for other in each_competing(cohort)]
