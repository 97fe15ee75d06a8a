"""The ordinary Cox model of a cohort's markers."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..core.cache import cached, known
from ..core.strata import stratified_risk_sets
from ..data.arrays import Floats, chunks
from ..data.cohort import Cohort
from ..data.errors import FitError
from ..data.wording import say
from .newton import STEP_TOLERANCE, Solution
from .partial_likelihood import BATCH_CELLS, PartialLikelihood, partial_likelihood

# A rough fit takes one row in so many, if that leaves it about this many events.
THINNING, ROUGH_EVENTS = 8, 500
# Without a long tail, a marker stays within this many standard deviations of its mean.
USUAL_EXTENT = 8


@dataclass(frozen=True)
class CoxFit:
    """A converged Cox model. ``beta`` and the matrices refer to the standardised markers."""

    likelihood: PartialLikelihood
    beta: Floats
    inverse_information: Floats

    @cached_property
    def covariance(self) -> Floats:
        """The model's own; with sampling weights, the sandwich over subjects (Binder 1992)."""
        if not self.likelihood.is_sampled:
            return self.inverse_information
        return self.likelihood.sandwich(self.influence)

    @cached_property
    def influence(self) -> Floats:
        """The derivative of ``beta`` by each row's weight (columns)."""
        return self.inverse_information @ self.likelihood.score_residuals(self.beta)

    @property
    def coefficients(self) -> Floats:
        """Log hazard ratios in the markers' own units."""
        return self.beta / self.likelihood.scale

    @property
    def standard_errors(self) -> Floats:
        return np.sqrt(np.diag(self.covariance)) / self.likelihood.scale

    @property
    def centred_predictor(self) -> Floats:
        return self.beta @ self.likelihood.x


def coefficients_or_zeros(cohort: Cohort, start: Floats | None = None) -> Floats:
    try:
        return cox_fit(cohort, start=start).coefficients
    except FitError:
        return np.zeros(len(cohort.marker_names))


@cached
def cox_fit(cohort: Cohort, *, start: Floats | None = None) -> CoxFit:
    """The ordinary Cox model of a cohort's markers. A ``start`` nearby saves some steps."""
    return _fit(cohort, partial_likelihood(cohort), start)


def cox_predictor(cohort: Cohort) -> Floats:
    """Each row's, uncentred. Unlike ``cox_fit`` it keeps no copy of the markers."""
    fit = known(cox_fit, cohort) or _fit(cohort, PartialLikelihood.of(stratified_risk_sets(cohort)))
    return combine(cohort.rows.markers, fit.coefficients)


def _fit(cohort: Cohort, likelihood: PartialLikelihood, start: Floats | None = None) -> CoxFit:
    solution = _solve(likelihood, None if start is None else start * likelihood.scale)
    if not solution.converged[0]:
        flattest = np.abs(np.linalg.eigh(solution.information[0])[1][:, 0])
        culprit = np.argmax(flattest * (np.abs(solution.beta[0]) + 1e-6))
        error = FitError(
            f"The Cox model has no finite estimate: marker {cohort.marker_names[culprit]!r} "
            "separates the events perfectly, or does not vary among those at risk. Remove it, "
            f"merge its rare categories, or use it alone{say(' with SmoothHDS', '')}."
        )
        error.marker = int(culprit)
        raise error
    return CoxFit(likelihood, solution.beta[0], np.linalg.inv(solution.information[0]))


def _solve(likelihood: PartialLikelihood, start: Floats | None = None) -> Solution:
    """Many rows start from the fit to a few of them, which leaves two steps in place of five or more."""
    size, emphasis = len(likelihood.sets.rows), np.ones((1, len(likelihood.sets.times)))
    if start is None and len(likelihood.sets.event_rows) > THINNING * ROUGH_EVENTS:
        rough = _solve(likelihood.among(np.arange(0, size, THINNING)))
        start = rough.beta[0] if rough.converged[0] else None
    # The information is taken before the last step, and a far row's part in it moves the most.
    tolerance = STEP_TOLERANCE / np.clip(likelihood.extent.max() / USUAL_EXTENT, 1, 10)
    solution = likelihood.solve(emphasis, start, tolerance)
    # At another fit's β, an outlier that it did not see may swamp the risk sets.
    if solution.converged[0] or start is None:
        return solution
    return likelihood.solve(emphasis, None, tolerance)


def combine(markers: Floats, coefficients: Floats) -> Floats:
    """Summed column by column, so that equal markers give equal scores to the last bit."""
    total = np.zeros(len(markers))
    for part in chunks(len(markers), BATCH_CELLS // markers.shape[1]):
        for values, coefficient in zip(markers[part].T, coefficients, strict=True):
            total[part] += values * coefficient
    return total
