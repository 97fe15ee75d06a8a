"""The Cox model with coefficients that change smoothly in time (Cai and Sun 2003)."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..data.arrays import Bools, Floats, chunks
from ..data.cohort import Cohort, per_cohort
from ..data.errors import FitError
from .bandwidths import Width
from .binning import Axis, time_axis
from .cox import PartialLikelihood, cox_fit, partial_likelihood
from .folds import deal_folds
from .follow_up import time_range, time_scale
from .kernels import KERNELS, Kernel
from .risk_sets import RiskSets

CV_SUBJECTS = 1000
CV_TIMES = 16


@dataclass(frozen=True)
class LocalCoefficients:
    """One line a time, for the standardised markers; NaN where the fit diverged or had no event."""

    beta: Floats
    covariance: Floats


def interpolate(at: Floats, times: Floats, beta: Floats) -> Floats:
    """Coefficients at other times, from those that converged; zero if none did."""
    known = np.isfinite(beta[:, 0])
    if not known.any():
        return np.zeros((len(at), beta.shape[1]))
    return np.column_stack([np.interp(at, times[known], values) for values in beta[known].T])


def _start(cohort: Cohort) -> Floats:
    try:
        return cox_fit(cohort).beta
    except FitError:
        return np.zeros(len(cohort.marker_names))


class LocalCox:
    """The kernel-weighted fit at every event time, and the baseline hazard that goes with it."""

    def __init__(self, cohort: Cohort, width: Width, kernel: Kernel) -> None:
        self.likelihood = partial_likelihood(cohort)
        self.axis: Axis = time_axis(cohort)
        self.width, self.kernel = width, kernel
        self.knots = self.likelihood.sets.times
        start = np.tile(_start(cohort), (len(self.knots), 1))
        self.path = interpolate(self.knots, self.knots, self._solve(self.knots, start, False).beta)

    def coefficients(self, times: Floats, with_covariance: bool) -> LocalCoefficients:
        return self._solve(times, interpolate(times, self.knots, self.path), with_covariance)

    def has_no_events(self, times: Floats) -> Bools:
        weights = self.kernel.weights(times, self.axis.values, self.axis.reach(self.width, times))
        return weights.sum(axis=1) == 0

    def _solve(self, times: Floats, start: Floats, with_covariance: bool) -> LocalCoefficients:
        likelihood = self.likelihood
        beta = np.full_like(start, np.nan)
        covariance = np.full((*start.shape, start.shape[1]), np.nan)
        for part in chunks(len(times), 120_000 // likelihood.x.size):
            reach = self.axis.reach(self.width, times[part])
            emphasis = self.kernel.weights(times[part], likelihood.sets.times, reach)
            solution = likelihood.solve(emphasis, start[part])
            good = np.flatnonzero(solution.converged)
            beta[part][good] = solution.beta[good]
            if with_covariance and len(good):
                bread = np.linalg.inv(solution.information[good])
                filling = likelihood.evaluate(solution.beta[good], emphasis[good] ** 2)[2]
                covariance[part][good] = bread @ filling @ bread
        return LocalCoefficients(beta, covariance)

    @cached_property
    def log_steps(self) -> Floats:
        """The logarithm of Breslow's baseline hazard step at each knot."""
        sets = self.likelihood.sets
        first, end = sets.span
        steps = np.log(sets.events)
        for part in chunks(len(self.knots), 500_000 // len(first)):
            risk, shift = self.likelihood.relative_risk(self.path[part])
            number = np.arange(part.start, part.stop)[:, None]
            total = (risk * ((first <= number) & (number < end))).sum(axis=1)
            steps[part] -= np.log(np.maximum(total, 1e-300)) + shift[:, 0]
        return steps

    def cumulative_hazard(self, rows: slice, times: Floats) -> Floats:
        """The integral of exp(beta(u)'x) against the baseline hazard: one line a time."""
        exponent = self.path @ self.likelihood.x[:, rows] + self.log_steps[:, None]
        steps = np.exp(np.minimum(exponent, 50, out=exponent), out=exponent)
        return (self.knots <= times[:, None]).astype(float) @ steps


def prediction_errors(cohort: Cohort, bandwidths: Floats, folds: int, kernel: Kernel) -> Floats:
    """Minus the log partial likelihood of each fold under the others' beta(t), summed (§2.2.3).

    Where a local fit fails it predicts nothing, as if beta were zero.
    """
    rows, errors = cohort.rows, np.zeros(len(bandwidths))
    fold = deal_folds(cohort, folds)[rows.subject]
    first, last = time_range(cohort)
    for number in range(folds):
        held, rest = rows.take(fold == number), rows.take(fold != number)
        cases = np.flatnonzero(held.event & (held.stop >= first) & (held.stop <= last))
        if not len(cases) or not rest.event.any():
            continue
        times = held.stop[cases]
        knots = np.unique(times)
        if len(knots) > 2 * CV_TIMES:
            knots = np.unique(
                np.append(
                    np.quantile(times, np.linspace(0, 1, CV_TIMES)),
                    np.linspace(first, last, CV_TIMES),
                )
            )
        likelihood = PartialLikelihood(RiskSets(rest))
        emphasis = kernel.weights(
            np.tile(knots, len(bandwidths)),
            likelihood.sets.times,
            np.repeat(bandwidths, len(knots)),
        )
        solution = likelihood.solve(emphasis, _start(cohort))
        paths = (solution.beta * solution.converged[:, None] / likelihood.scale).reshape(
            len(bandwidths), len(knots), -1
        )
        at_risk = (held.start < times[:, None]) & (times[:, None] <= held.stop)
        for index, path in enumerate(paths):
            predictor = interpolate(times, knots, path) @ (held.markers - likelihood.centre).T
            predictor -= predictor[np.arange(len(cases)), cases][:, None]
            rivals = np.exp(np.minimum(predictor, 600)) * at_risk
            errors[index] += held.weight[cases] @ np.log(rivals @ held.weight)
    return errors


@per_cohort
def cross_validated_bandwidth(
    cohort: Cohort, folds: int = 5, kernel: str = "epanechnikov"
) -> float:
    """The time bandwidth of the local fit with the least K-fold prediction error.

    Cohorts with many events are thinned evenly first, and the choice narrowed in proportion to
    the cube root of the thinning.
    """
    thinning = min(cohort.n_subjects // CV_SUBJECTS, cohort.n_events // 200)
    sample = cohort
    if thinning > 1:
        sample = cohort.reweighted((deal_folds(cohort, thinning, seed=0) == 0).astype(float))
    bandwidths = np.geomspace(0.08, 0.64, 7) * time_scale(cohort)
    errors = prediction_errors(sample, bandwidths, folds, KERNELS[kernel])
    best = np.flatnonzero(errors <= errors.min() + 1e-7)[-1]
    return float(bandwidths[best] / max(thinning, 1) ** (1 / 3))
