"""A cause's Cox model as a cumulative hazard: a step function for each stratum, times a risk."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..core.cache import cached
from ..core.competing import each_competing
from ..data.arrays import Floats, Ints, running_sum
from ..data.cohort import Cohort
from ..data.errors import FitError
from .fit import CoxFit, cox_fit
from .partial_likelihood import LARGEST_PREDICTOR, partial_likelihood


class CauseHazard:
    """The Cox model of a cohort's event with these coefficients, and Efron's baseline hazard.

    ``steps`` has the baseline's rise at each of ``times``, in the stratum ``stratum_of_time``.
    """

    def __init__(self, cohort: Cohort, coefficients: Floats) -> None:
        likelihood = partial_likelihood(cohort)
        sets = likelihood.sets
        self.coefficients, self._centre = coefficients, likelihood.centre
        self.times = sets.times
        self.steps, self._variance_steps, self._slope_steps = likelihood.hazard_steps(
            coefficients * likelihood.scale
        )
        self.stratum_of_time, self._strata = sets.stratum_of_time, sets.stratum.max() + 1

    def relative_risk(self, markers: Floats) -> Floats:
        """One for each line of markers."""
        return np.exp(np.minimum((markers - self._centre) @ self.coefficients, LARGEST_PREDICTOR))

    def cumulative(self, times: Floats, before: bool = False) -> Floats:
        """The baseline of each stratum (lines) at, or just before, each time (columns)."""
        return self._accumulated(self.steps, times, before)

    def _accumulated(self, steps: Floats, times: Floats, before: bool = False) -> Floats:
        reached = np.zeros((*steps.shape[:-1], self._strata, len(times)))
        for number, own in self._times_by_stratum.items():
            passed = np.searchsorted(self.times[own], times, "left" if before else "right")
            reached[..., number, :] = running_sum(steps.take(own, axis=-1))[..., passed]
        return reached

    @cached_property
    def _times_by_stratum(self) -> dict[int, Ints]:
        present = np.flatnonzero(np.bincount(self.stratum_of_time))
        return {int(number): np.flatnonzero(self.stratum_of_time == number) for number in present}


class FittedHazard(CauseHazard):
    """The hazard at the fitted coefficients, which also knows its own error.

    Where the events are too few to fit, markers have no effect, and only the baseline has an error.
    """

    def __init__(self, cohort: Cohort) -> None:
        try:
            self.fit = cox_fit(cohort)
        except FitError:
            width = len(cohort.marker_names)
            self.fit = CoxFit(partial_likelihood(cohort), np.zeros(width), np.zeros((width, width)))
        super().__init__(cohort, self.fit.coefficients)

    def gradient(self, times: Floats, sums: Floats) -> "HazardGradient":
        """That of an estimate at each time, from its derivatives by the rows' cumulative hazards.

        ``sums`` add those up by stratum and time, times the relative risk, and then also times each
        standardised marker.
        """
        # The baseline hazard falls as β rises: their covariance is negative.
        slope = self._accumulated(self._slope_steps, times)
        by_beta = (sums[1:] * self.cumulative(times) - sums[0] * slope).sum(axis=1)
        return HazardGradient(self, times, by_beta, sums[0])

    def baseline_variance(self, times: Floats) -> Floats:
        """That of ``cumulative``, with β fixed and weights taken as counts."""
        return self._accumulated(self._variance_steps, times)

    @cached_property
    def residuals(self) -> Floats:
        return self.fit.likelihood.hazard_residuals(self.fit.beta)


@dataclass
class HazardGradient:
    """How an estimate at each of ``times`` (columns) moves with β, and with each stratum's baseline."""

    hazard: FittedHazard
    times: Floats
    by_beta: Floats
    by_baseline: Floats

    def variance(self) -> Floats:
        """What the model adds to the estimate's, if there are no sampling weights."""
        covariance, baseline = self.hazard.fit.covariance, self.hazard.baseline_variance(self.times)
        variance: Floats = np.einsum("pt,pq,qt->t", self.by_beta, covariance, self.by_beta)
        return variance + (self.by_baseline**2 * baseline).sum(axis=0)

    def influence(self, subjects: Ints) -> Floats:
        """The estimate's derivative at each time (lines) by the weight of each of these subjects.

        Each has one row, from the origin.
        """
        hazard, sets = self.hazard, self.hazard.fit.likelihood.sets
        own = sets.rows.first_of_subject()[subjects]
        stratum, risk = sets.stratum[own], hazard.relative_risk(sets.rows.markers)[own]
        # Someone who is still at risk has only enlarged the risk sets so far.
        moved = hazard.baseline_variance(self.times).T.take(stratum, axis=1) * -risk
        np.copyto(moved, hazard.residuals[own], where=sets.rows.stop[own] <= self.times[:, None])
        moved *= self.by_baseline.T.take(stratum, axis=1)
        moved += self.by_beta.T @ hazard.fit.influence.take(own, axis=1)
        return moved


@cached
def competing_hazards(cohort: Cohort) -> list[FittedHazard]:
    """One for each competing cause. Where its events are too few to fit, markers have no effect."""
    return [FittedHazard(other) for other in each_competing(cohort)]
