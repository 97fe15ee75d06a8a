"""The partial likelihood under a kernel in time, maximised exactly at each of many times."""

from dataclasses import dataclass

import numpy as np

from ...core.kernels import Kernel, within
from ...data.arrays import Bools, Floats, chunks
from ...data.cohort import Cohort
from ...data.progress import steps
from ..fit import coefficients_or_zeros
from ..partial_likelihood import BATCH_CELLS, PartialLikelihood, partial_likelihood

# Fits that are made together share the overheads, but each also sums the rows of the others' windows.
BATCH_FITS = 64
# A last Newton step that moves a predictor this little leaves an error of about 1e-6 in it. A
# covariance is taken before that step, and so needs the solver's usual tolerance.
PREDICTOR_TOLERANCE = 1e-3


@dataclass(frozen=True)
class LocalCoefficients:
    """One line a time, for the standardised markers; NaN where the fit diverged or had no event."""

    beta: Floats
    covariance: Floats
    """With weights taken as counts."""
    inverse_information: Floats
    lost: Bools
    """Where a fit failed that might succeed from another start."""


def fit_locally(
    likelihood: PartialLikelihood,
    times: Floats,
    reach: Floats,
    kernel: Kernel,
    start: Floats,
    tolerance: float = PREDICTOR_TOLERANCE,
    with_covariance: bool = False,
) -> LocalCoefficients:
    """A fit around each of the times, under a kernel of half-width ``reach``."""
    beta = np.full((len(times), len(likelihood.x)), np.nan)
    covariance, inverse = np.full((2, *beta.shape, len(likelihood.x)), np.nan)
    start, lost = np.broadcast_to(start, beta.shape), np.zeros(len(times), dtype=bool)
    first, end = within(likelihood.sets.times, times, reach)
    order = np.lexsort((end, first))
    with_events = order[first[order] < end[order]]
    size = min(BATCH_CELLS // len(likelihood.sets.rows), BATCH_FITS)
    for part in steps(chunks(len(with_events), size)):
        batch = with_events[part]
        window = likelihood.window(
            *likelihood.sets.times[[first[batch].min(), end[batch].max() - 1]]
        )
        emphasis = kernel.weights(times[batch], window.sets.times, reach[batch])
        solution = window.solve(emphasis, start[batch], tolerance)
        good = solution.converged
        beta[batch[good]], lost[batch] = solution.beta[good], ~good & ~solution.separated
        if with_covariance and good.any():
            bread = np.linalg.inv(solution.information[good])
            filling = window.evaluate(solution.beta[good], emphasis[good] ** 2)[2]
            covariance[batch[good]], inverse[batch[good]] = bread @ filling @ bread, bread
    return LocalCoefficients(beta, covariance, inverse, lost)


def overall_beta(cohort: Cohort) -> Floats:
    """The ordinary model's coefficients of the standardised markers, from which local fits start."""
    return coefficients_or_zeros(cohort) * partial_likelihood(cohort).scale


def interpolate(at: Floats, times: Floats, beta: Floats) -> Floats:
    """Coefficients at other times, from those that converged; zero if none did."""
    known = np.isfinite(beta[:, 0])
    if not known.any():
        return np.zeros((len(at), beta.shape[1]))
    return np.column_stack([np.interp(at, times[known], values) for values in beta[known].T])
